"""Translating and simulating need no browser."""

import linecache
import math
import random

import numpy as np
import pytest

import pykernels as pk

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


def test_the_glsl_maps_to_python_lines_and_has_only_the_helpers_that_it_calls():
    def wave(a):
        return math.sin(a[pk.index()])

    glsl = pk.kernel(wave).glsl(DATA)
    (line,) = (n for n, text in enumerate(glsl.split("\n"), 1) if "= safeSin(" in text)
    assert glsl.line_map[line] == (__file__, wave.__code__.co_firstlineno + 1)
    assert "safeExp" not in glsl
