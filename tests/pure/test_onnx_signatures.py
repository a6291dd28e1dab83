"""Each operator takes every input and attribute that any opset from 7 on defines for it."""

import re
from pathlib import Path

import onnx
import pytest

from pykernels.onnx.operators import OPERATORS
from pykernels.onnx.reader import NEWEST_OPSET

REFUSED = {"Constant": {"sparse_value", "value_string", "value_strings"}}


def test_the_newest_opset_is_known():
    assert onnx.defs.onnx_opset_version() == NEWEST_OPSET


@pytest.mark.parametrize("name", OPERATORS)
def test_signature_covers_each_opset(name):
    operator = OPERATORS[name]
    for opset in range(7, NEWEST_OPSET + 1):
        if onnx.defs.has(name, opset) and not (s := onnx.defs.get_schema(name, opset)).deprecated:
            assert opset >= operator.since
            attributes = {*s.attributes, *operator.supplied} - REFUSED.get(name, set())
            operator.signature.bind(*s.inputs, **dict.fromkeys(attributes))


@pytest.mark.parametrize("domain", sorted({name.rpartition(".")[0] for name in OPERATORS}))
def test_the_docs_list_the_operators(domain):
    page = (Path(__file__).parents[2] / "docs" / "models.md").read_text("utf-8")
    listed = page.partition(f"<!-- {domain or 'standard'} operators -->")[2].partition(".")[0]
    names = (name.rpartition(".") for name in sorted(OPERATORS))
    assert re.findall(r"\w+", listed) == [name for own, _, name in names if own == domain]
