import linecache

import numpy as np
import pytest
from kernel_generator import RISKS, Generator, LockstepGenerator

import pykernels as pk

SEEDS = [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 40))]


def compiled(source, **options):
    filename, namespace = f"<generated {hash(source)}>", {"__name__": "made"}
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), namespace)
    return pk.kernel(namespace["generated"], **options)


def arguments_of(shape, seed, bits=32):
    random = np.random.default_rng(seed)
    ints, reals = random.integers(-20, 20, shape), random.integers(-30, 30, shape) / 4
    return ints.astype(f"int{bits}"), reals.astype(f"float{bits}"), seed % 7 - 3


def assert_same_as_python(kernel, arguments, source):
    for actual, expected in zip(kernel(*arguments), kernel.simulate(*arguments), strict=True):
        np.testing.assert_array_equal(actual.numpy(), expected, source, strict=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_kernel_gives_what_python_gives(seed):
    source = Generator(seed).source()
    assert_same_as_python(compiled(source), arguments_of((9, 7), seed), source)


@pytest.mark.slow
def test_a_generated_kernel_gives_what_python_gives_in_64_bits():
    source = Generator(0).source()
    assert_same_as_python(compiled(source), arguments_of((3, 5), 0, 64), source)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_kernel_in_lockstep_gives_what_python_gives(seed):
    generator, arguments = LockstepGenerator(seed), arguments_of((4, 101), seed)
    while "pk_eachLane" not in (kernel := compiled(source := generator.source())).glsl(*arguments):
        pass
    assert_same_as_python(kernel, arguments, source)


def error_of(run, arguments):
    try:
        for result in run(*arguments):
            result.tolist()
    except tuple(RISKS) as error:
        return type(error)
    return None


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 14))]
)
def test_a_generated_kernel_raises_what_python_raises(seed):
    error = list(RISKS)[seed % len(RISKS)]
    is_lockstep = seed % 2 and error is not RuntimeError  # lanes cannot share a helper's loop
    generator = (LockstepGenerator if is_lockstep else Generator)(seed, error)
    cases = [(*arguments_of((3, 4), k)[:2], 1) for k in range(8)]
    while True:  # until some of the cases raise, and some do not
        kernel = compiled(source := generator.source(), max_iterations=4000)
        expected = [error_of(kernel.simulate, case) for case in cases]
        if set(expected) == {error, None} and (
            not is_lockstep or "pk_eachLane" in kernel.glsl(*cases[0])
        ):
            break
    assert [error_of(kernel, case) for case in cases] == expected, source
    assert_same_as_python(kernel, cases[expected.index(None)], source)


@pytest.mark.slow
def test_a_long_statement_fits_the_macro_that_repeats_it():
    group = " + ".join(f"(i * i * i - {k} * i)" for k in range(2, 17))
    total = " + ".join([f"({group})"] * 12)
    source = f"""
import pykernels as pk

def generated(ints, reals, shift: int):
    i = ints[pk.index()]
    return {total}, i
"""
    assert_same_as_python(compiled(source), arguments_of((2, 8), 0), source)


@pytest.mark.parametrize("arms", [30, 100])
def test_a_long_chain_of_elifs(arms):
    chain = "el".join(f"if i == {k - 20}:\n        j = {k * k}\n    " for k in range(arms))
    source = f"""
import pykernels as pk

def generated(ints, reals, shift: int):
    i = j = ints[pk.index()]
    {chain}return i, j
"""
    assert_same_as_python(compiled(source), arguments_of((2, 8), 0), source)
