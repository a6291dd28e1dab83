import dataclasses
import operator
from typing import NamedTuple

import numpy as np
import pytest

import pykernels as pk


class Pair(NamedTuple):
    left: object
    right: object


@dataclasses.dataclass
class Layer:
    weight: object
    bias: object = None


def nest(a, b, c):
    return {"layers": [Layer(a), ()], 7: Pair(b, (c, {}))}


def test_map_and_leaves():
    assert pk.tree.leaves(nest(1, 2, "c")) == [1, 2, "c"]
    reordered = dict(reversed(nest(10, 20, 30).items()))
    assert pk.tree.map(operator.add, nest(1, 2, 3), reordered) == nest(11, 22, 33)
    assert (pk.tree.map(str, 1), pk.tree.leaves(None)) == ("1", [])
    with pytest.raises(ValueError, match="a list of 1 where a sequence of 2 belongs"):
        pk.tree.map(operator.add, [1, 2], [1])
    with pytest.raises(ValueError, match="a value where the first has None"):
        pk.tree.map(operator.add, Layer(1), Layer(1, 2))


def test_jit_watches_what_a_mapped_function_reads():
    settings = {"scale": 2}
    scaled = pk.jit(lambda tree: pk.tree.map(lambda x: x * settings["scale"], tree))
    x = [pk.ones(3)]
    assert [scaled(x)[0].tolist() for _ in range(2)] == [[2, 2, 2]] * 2
    assert scaled.why_not_replayed() is None
    settings["scale"] = 3
    assert scaled(x)[0].tolist() == [3, 3, 3]


def test_names_lead_there_and_back(tmp_path):
    named = pk.tree.to_dict(nest(pk.asarray([1.0, 2]), 2**40, 0.1))
    assert list(named) == ["layers.0.weight", "7.left", "7.right.0"]
    pk.save_safetensors(tmp_path / "nest", named)
    for arrays in (named, pk.load(tmp_path / "nest")):
        restored = pk.tree.from_dict(nest(pk.zeros(2), 0, 0), arrays)
        restored["layers"][0].weight = restored["layers"][0].weight.tolist()
        assert repr(restored) == repr(nest([1.0, 2.0], 2**40, 0.1))
    with pytest.raises(ValueError, match=r"both be called 'a\.b'"):
        pk.tree.to_dict({"a.b": 1, "a": {"b": 2}})


def test_a_restored_scalar_promotes_as_it_did():
    like = [pk.zeros(1, pk.float64)[0], pk.zeros((), pk.float64)]
    restored = pk.tree.from_dict(like, {"0": np.array(0.1), "1": np.array(0.1)})
    for before, after in zip(like, restored, strict=True):
        assert (after * pk.ones(2)).dtype == (before * pk.ones(2)).dtype
    restored[1][...] = 1
    with pytest.raises(TypeError, match="scalar"):
        restored[0][...] = 1


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"v": np.zeros(2, np.float32)}, "arrays lack 'w'; the nest has no place for 'v'"),
        (dict.fromkeys("wabcdefg"), "no place for 'a', 'b', 'c', 'd', 'e' and 2 more"),
        ({"w": np.zeros(3, np.float32)}, r"'w' is float32 of shape \(3,\), but .* shape \(2,\)"),
        ({"w": np.zeros(2)}, "'w' is float64 .* has float32"),
    ],
)
def test_arrays_of_another_model_are_refused(arrays, message):
    with pytest.raises(ValueError, match=message):
        pk.tree.from_dict({"w": pk.zeros(2)}, arrays)
