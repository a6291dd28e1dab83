"""Translating and simulating need no browser."""

import linecache
import math
import random

import numpy as np
import pytest

import pykernels as pk
from pykernels.custom.translator import statements as translator

DATA = np.float32([1, 2, 3])
LOOKUP = {1: 2}


def with_a_dict(a):
    return LOOKUP[1]


def with_a_string(a):
    größe = a[0]
    return größe + "cm"


def recursive(a):
    return recursive(a) + 1


def writing_to_an_input(a):
    a[0] = 1


def with_a_slice(a):
    return a[1:]


def with_a_float_index(a):
    return a[pk.index() / 2]


def with_a_whole_array(a):
    return a * 2


def with_numpy(a):
    return np.arctan(a[0])


def with_random(a):
    return random.random()


def with_a_comprehension(a):
    return sum([x for x in a])  # noqa: C416


def with_a_growing_list(a):
    values = []
    values.append(1)


def with_a_shared_list(a):
    values = [0, 1]
    alias = values
    return alias[0]


def with_a_missing_return(a):  # noqa: RET503
    if a[0] > 0:
        return 1


def through_a_helper(a):
    return with_a_slice(a)


@pytest.mark.parametrize(
    ("function", "marked", "advice"),
    [
        (with_a_dict, "LOOKUP", "use a tuple or an array"),
        (with_a_string, '"cm"', "use an int"),
        (recursive, "recursive(a)", "write a loop"),
        (writing_to_an_input, "a[0]", "return the value instead"),
        (with_a_slice, "1:", "loop over a range"),
        (with_a_float_index, "a[pk.index() / 2]", "divide with //"),
        (with_a_whole_array, "a * 2", "index every axis"),
        (with_numpy, "np.arctan(a[0])", "use math.atan"),
        (with_random, "random.random()", "pk.rand"),
        (with_a_comprehension, "[x for x in a]", "write a for loop"),
        (with_a_growing_list, "[]", r"\[0.0\] \* 8"),
        (with_a_shared_list, "alias = values", r"list\(...\)"),
        (
            with_a_missing_return,
            "def with_a_missing_return(a):  # noqa: RET503",
            "end with a return",
        ),
        (through_a_helper, "1:", "loop over a range"),
    ],
)
def test_what_is_outside_the_language_is_marked_and_advised_on(function, marked, advice):
    with pytest.raises(pk.KernelError, match=advice) as caught:
        pk.kernel(function).glsl(DATA)
    *_, code, caret = str(caught.value).split("\n")
    assert code[caret.index("^") : len(caret)] == marked
    assert caught.value.filename == __file__


def test_a_function_without_source_is_refused():
    with pytest.raises(pk.KernelError, match="cannot be found"):
        pk.kernel(eval("lambda a: a[0]"))


def test_an_edit_to_an_annotation_alone_takes_effect(monkeypatch):
    for annotation, dtype in (("int", np.int32), ("float", np.float32)):
        lines = [f"def same(n: {annotation}):\n", "    return n\n"]
        monkeypatch.setitem(linecache.cache, "edited.py", (0, None, lines, "edited.py"))
        exec(compile("".join(lines), "edited.py", "exec"), namespace := {})
        assert pk.kernel(namespace["same"]).simulate(3, shape=1).dtype == dtype


def test_vectors_of_different_sizes_differ():
    assert pk.vec2(1, 2) == pk.vec3(1, 2, 3).xy != pk.vec3(1, 2, 3)


def test_simulate_prints_and_checks_indices(capsys):
    @pk.kernel
    def step(a):
        i = pk.index()
        print(i)
        return a[i + 1] - a[i]

    assert step.simulate(DATA, shape=2).tolist() == [1, 1]
    assert capsys.readouterr().out == "0\n1\n"
    with pytest.raises(IndexError) as caught:
        step.simulate(DATA)
    assert "the element (2,)" in caught.value.__notes__[0]


@pytest.mark.parametrize("function", [lambda n: n * n // 3, lambda n: n < n * n])
def test_simulate_reports_an_int_that_outgrows_the_gpu(function):
    with pytest.raises(OverflowError, match="32 bits"):
        pk.kernel(function).simulate(100_000, shape=1)


@pytest.mark.parametrize("form", ["glsl", "wgsl"])
@pytest.mark.parametrize("shape", [(2, 3), (2, 4)])  # the second runs in lockstep
def test_a_shader_maps_to_python_lines_and_has_only_the_helpers_that_it_calls(form, shape):
    def halved(x):
        return math.tanh(x) * 0.5

    def wave(a):
        x = a[pk.index()]
        if x > 0:
            x = math.sin(x)
        return halved(x)

    shader = getattr(pk.kernel(wave), form)(np.zeros(shape, np.float32))
    assert ("gatherA_in" in shader) == (shape[1] == 4)
    assert ("@compute" in shader) == (form == "wgsl")
    for call, function, offset in ((" safeTanh(x_", halved, 1), ("= safeSin(", wave, 3)):
        places = {
            shader.line_map[n] for n, text in enumerate(shader.split("\n"), 1) if call in text
        }
        assert places == {(__file__, function.__code__.co_firstlineno + offset)}
    assert "safeLog" not in shader


def nested(monkeypatch, depth, leaf, calls):
    """A kernel whose helpers each call the one before twice."""
    lines = ["def f0(x, n):\n", f"    return {leaf}\n"]
    for k in range(depth):
        lines += [f"def f{k + 1}(x, n):\n", f"    return {calls.replace('f', f'f{k}')}\n"]
    lines += ["def top(a):\n", f"    return f{depth}(a[pk.index()], 1)\n"]
    file = f"nested{hash(tuple(lines))}.py"
    monkeypatch.setitem(linecache.cache, file, (0, None, lines, file))
    exec(compile("".join(lines), file, "exec"), namespace := {"pk": pk, "math": math})
    return pk.kernel(namespace["top"])


@pytest.fixture
def statements(monkeypatch):
    """Those that have been translated."""
    written, write = [], translator._write
    monkeypatch.setattr(translator, "_write", lambda *given: (written.append(1), write(*given)))
    return written


def test_nested_helpers_are_not_repeated_for_each_call_or_lane(monkeypatch, statements):
    glsl = nested(monkeypatch, 10, "x * 0.5", "f(x, n) + f(x + 1, n)").glsl(DATA)
    assert len(statements) == 22  # each helper for a sum, and for a plain number
    assert "pk_eachLane" not in glsl


def test_helpers_that_a_driver_would_multiply_are_refused_at_once(monkeypatch, statements):
    kernel = nested(monkeypatch, 40, "math.sin(x)", "f(x, n) + f(x + 1, n)")
    with pytest.raises(pk.KernelError, match=r"f8 is too large.* the limit is 50,000") as caught:
        kernel.glsl(DATA)
    assert caught.value.text.startswith("def f8")
    assert len(statements) == 50


def test_helpers_that_constants_would_multiply_are_refused(monkeypatch, statements):
    kernel = nested(monkeypatch, 25, "x + n", "f(x, 2 * n) + f(x, 2 * n + 1)")
    with pytest.raises(pk.KernelError, match="more than 500 times"):
        kernel.glsl(DATA)
    assert len(statements) < 1100
