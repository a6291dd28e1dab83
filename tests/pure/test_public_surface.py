"""The public names are a promise: public_api.txt may gain lines, and its lines may only widen."""

import inspect
from pathlib import Path

import array_api_strict
import coverage_table
import numpy as np
import pytest
import reference
import surface

import pykernels as pk

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"


def test_names_and_signatures_are_those_pinned():
    found = [f"{entry.path}{entry.signature}" for entry in surface.all_entries()]
    assert found == (HERE / "public_api.txt").read_text().splitlines()


def test_every_public_function_has_a_docstring():
    bare = [
        entry.path
        for entry in surface.all_entries()
        if entry.is_ours and not inspect.getdoc(entry.value) and "Array." not in entry.path
    ]
    assert not bare


@pytest.mark.parametrize(
    ("name", "writer"), [("api.md", reference), ("coverage.md", coverage_table)]
)
def test_generated_pages_are_current(name, writer):
    assert (DOCS / name).read_text(encoding="utf-8") == writer.page(), "run python docs/generate"


def test_the_catalogue_has_tensorflow_js_kernels():
    assert pk.kernel_names() == sorted((HERE / "kernel_names.txt").read_text().split())


def test_the_array_api_functions_take_the_standards_keywords():
    missing = {}
    for name in coverage_table.array_api_functions():
        ours = inspect.signature(getattr(pk, name)).parameters
        missing[name] = [
            keyword
            for keyword, parameter in inspect.signature(
                getattr(array_api_strict, name)
            ).parameters.items()
            if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD)
            and keyword not in ours
        ]
    assert {name: keywords for name, keywords in missing.items() if keywords} == {}


def test_out_and_where_are_taken_wherever_numpy_takes_them():
    """And `out` at the same place, unless a program could already pass something else there."""
    differing = set()
    for ours, theirs in [(pk, np), (pk.fft, np.fft), (pk.linalg, np.linalg)]:
        for name in set(ours.__all__) & set(theirs.__all__):
            function, model = getattr(ours, name), getattr(theirs, name)
            if not inspect.isfunction(function) or getattr(function, "nout", 1) > 1:
                continue
            if name == "fromstring":  # NumPy's has no signature
                continue
            taken, wanted = (list(inspect.signature(f).parameters) for f in (function, model))
            assert {"out", "where"} & set(wanted) <= set(taken), name
            out = inspect.signature(model).parameters.get("out")
            if out and out.kind != out.KEYWORD_ONLY and taken.index("out") != wanted.index("out"):
                differing.add(name)
    assert differing == {"choose"}
