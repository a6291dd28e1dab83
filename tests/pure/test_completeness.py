"""An operation is in all of its places: its rules, its kernel, its public name and its test row."""

import importlib
import pkgutil
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import surface

import pykernels as pk
from pykernels import primitives
from pykernels.kernels import build
from pykernels.kernels.elementwise import SNIPPETS
from pykernels.ops import elementwise
from pykernels.primitives.core import Primitive
from pykernels.primitives.elementwise import Elementwise

HERE = Path(__file__).parent


def primitives_in(value):
    if isinstance(value, dict | tuple | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from primitives_in(item)
    elif isinstance(found := getattr(value, "primitive", value), Primitive):
        yield found


def all_primitives():
    names = [module.name for module in pkgutil.iter_modules(primitives.__path__)]
    modules = [importlib.import_module(f"pykernels.primitives.{name}") for name in names]
    values = [value for m in modules for name, value in vars(m).items() if name[:2] != "__"]
    return list(dict.fromkeys(primitives_in(values)))


@pytest.mark.parametrize("operation", all_primitives(), ids=lambda each: each.name)
def test_every_primitive_can_be_lowered(operation):
    if operation not in build._rules:
        build._load_family(operation)
    if isinstance(operation, Elementwise):
        assert SNIPPETS[operation].keys() == operation.results.keys()
    else:
        assert operation in build._rules


def test_every_primitive_has_a_batching_rule():
    """Those that take no input from an example are never mapped."""
    unmapped = {"example", "staged", "samples", "literal", "diagonals"}
    unmapped |= {"integer_sequence", "float_sequence"}
    unmapped |= {"cuda_launch", "cuda_output"}  # a launch refuses examples
    assert {each.name for each in all_primitives() if each.batching is None} == unmapped


def elementwise_functions():
    """What the modules define that a star brings into a package's names."""
    activations = [getattr(pk.nn, name) for name in pk.nn.__all__]
    activations = [each for each in activations if each.__module__.endswith(".activations")]
    return [*(getattr(elementwise, name) for name in elementwise.__all__), *activations]


def test_no_star_import_hides_a_public_function():
    for function in elementwise_functions():
        assert function.__module__.startswith(("pykernels.ops.elementwise.", "pykernels.ops.nn."))
    assert all(getattr(pk.nn, name).__name__ == name for name in pk.nn.__all__)


def test_every_elementwise_function_has_one_row(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(HERE.parent), *sys.path])
    rows = importlib.import_module("gradients.families.elementwise").OPS
    tested = sorted(op.function_in(pk).__name__ for op in rows)
    assert tested == sorted(function.__name__ for function in set(elementwise_functions()))


def test_two_names_for_one_ufunc_are_one_function():
    first = {}
    for name in elementwise.__all__:
        ours = getattr(pk, name)
        assert first.setdefault(getattr(np, name, name), ours) is ours, name


def test_the_special_functions_are_those_that_their_page_lists():
    page = (HERE.parents[1] / "docs" / "signal.md").read_text("utf-8").partition("## pk.special")[2]
    rows = "".join(line for line in page.splitlines() if line.startswith("|"))
    assert sorted(re.findall(r"`(\w+)`", rows)) == pk.special.__all__
    assert pk.special.psi is pk.special.digamma


def test_generating_pins_new_names_and_leaves_the_others():
    lines = surface.with_new_names("").splitlines()
    changed = [re.sub(r"^exp\(.*", "exp(x)", line) for line in lines] + ["gone(x)"]
    fewer = [line for line in changed if not line.startswith("nn.relu(")]
    assert surface.with_new_names("\n".join(fewer)).splitlines() == changed


def test_compat_and_onnx_never_hold_a_node():
    """The import contract cannot see a node that comes out of an Array."""
    root = Path(pk.__file__).parent
    for file in [*root.glob("compat/**/*.py"), *root.glob("onnx/**/*.py")]:
        assert not re.findall(r"\._node\b|\._latest\b|\bto_node\b|\bArray\(", file.read_text()), (
            file
        )
