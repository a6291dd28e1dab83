"""The compiler's 64-bit types, and the tables behind their functions. tests/browser runs them."""

import runpy
from pathlib import Path

import pytest

from pykernels.compiler.lexer import mentions
from pykernels.compiler.wide import narrowed
from pykernels.errors import ShaderCompileError
from pykernels.glsl.types import WIDE_TYPES

HEADER = "#version 300 es\nprecision highp float;\nprecision highp int;"


def shader(body):
    return f"{HEADER}\nuniform float f;\nuniform int i;\nvoid main() {{\n{body}\n}}"


@pytest.mark.parametrize(
    "name", ["double_tables.py", pytest.param("special_fits.py", marks=pytest.mark.slow)]
)
def test_the_tables_are_what_their_script_derives(name):
    script = runpy.run_path(Path(__file__).parents[1] / "references" / name)
    assert script["TARGET"].read_text() == script["module_text"]()


def test_a_float_literal_beside_a_double_keeps_its_digits():
    assert "uvec2(0x9999999au, 0x3fb99999u)" in narrowed(shader("double x = double(f) * 0.1;"))


def test_only_the_arithmetic_that_is_used_is_added():
    names = set(mentions(narrowed(shader("int64_t n = int64_t(i) + 1;"))))
    assert {name for name in names if name.startswith("pk64_")} == {"pk64_add", "pk64_fromInt"}
    assert names.isdisjoint(WIDE_TYPES)


@pytest.mark.parametrize("conversion", ["int64_t n = int64_t(f);", "double x = double(i);"])
def test_common_conversions_take_no_detour(conversion):
    names = mentions(narrowed(shader(conversion)))
    assert {"pk64_round", "pk64_floatToDouble"}.isdisjoint(names)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("int64_t n = 1l; n++;", "use \\+= 1"),
        ("dvec3 v = dvec3(f); v.xy = dvec2(f);", "whole, or one fixed lane"),
        ("float x = double(f);", "double"),
        ("double x = exp(double(f));", "exp"),
        ("uint64_t n = 18446744073709551616ul;", "overflow"),
    ],
)
def test_what_wide_types_cannot_do_is_an_error(body, words):
    with pytest.raises(ShaderCompileError, match=words):
        narrowed(shader(body))


def test_a_definition_that_recurs_is_narrowed_for_each_shaders_overloads():
    twice = "double twice(double x) { return x + x; }\nuint64_t twice(uint64_t x) { return x + x; }"
    start = f"{HEADER}\nuniform float f;\n{twice}\nvoid main() {{ twice(double(f));"
    assert "twiceW0" not in narrowed(start + " }")
    assert {"twiceW0", "twiceW1"} <= set(mentions(narrowed(start + " twice(uint64_t(f)); }")))
