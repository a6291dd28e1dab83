"""Results with no axes are immutable, arrays with none are not, and no store is lost."""

import io

import numpy as np
import pytest

import pykernels as pk
from pykernels.ops import elementwise, reduction

MAKERS = [
    "x.sum()",
    "x[1]",
    "x[1].copy()",
    "x[1].astype(xp.float32)",
    "x[1] * 2",
    "x @ x",
    "xp.dot(x, x)",
    "xp.linalg.norm(x)",
    "xp.zeros(())[()]",
    "xp.zeros(()) + 1",
    "x[1, ...]",
    "x[1, ...].copy()",
    "xp.zeros(())",
    "xp.zeros(()).astype(xp.float32)",
    "xp.full((), 2.0)",
    "xp.ones_like(x[1])",
    "xp.asarray(2.0)",
    "xp.asarray(x.sum())",
    "xp.array(x.sum())",
    "xp.copy(x[1])",
]


def increment(value):
    value += 1
    return value


def incremented(xp, maker, call=increment):
    kept = eval(maker, {"xp": xp, "x": xp.asarray([1.0, 2.0, 2.0])})
    return float(call(kept)), float(kept)


@pytest.mark.parametrize(
    "call",
    [increment, pk.jit(increment), lambda value: pk.value_and_grad(increment)(value)[0]],
    ids=["plain", "jit", "grad"],
)
def test_an_alias_sees_an_augmented_assignment_only_where_numpys_does(call):
    for maker in MAKERS:
        assert incremented(pk, maker, call) == incremented(np, maker), maker


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
def test_every_function_that_gives_a_scalar_in_numpy_does_here(dtype):
    mutable, tried = [], 0
    for name in (*elementwise.__all__, *reduction.__all__):
        for data in (np.ones((), dtype), np.ones(3, dtype)):
            for count in (1, 2):
                try:
                    theirs = getattr(np, name)(*[data.copy()] * count)
                    ours = getattr(pk, name)(*[pk.asarray(data)] * count)
                except (AttributeError, TypeError, ValueError, IndexError):
                    continue
                if isinstance(theirs, np.generic) and isinstance(ours, pk.Array):
                    tried += 1
                    mutable += [name] * (not ours._is_scalar)
    assert tried > 100
    assert mutable == []


def test_a_running_total_keeps_its_history_and_its_gradient():
    def totals(x):
        total, history = 0, []
        for _ in range(3):
            total += x.sum()
            history.append(total)
        return history

    assert [float(each) for each in totals(pk.ones(3))] == [3, 6, 9]
    assert [float(each) for each in pk.jit(totals)(pk.ones(3))] == [3, 6, 9]
    assert pk.grad(lambda x: totals(x)[0])(pk.ones(3)).tolist() == [1, 1, 1]


def test_a_scalar_changes_its_dtype_and_shape_in_an_augmented_assignment():
    total = pk.asarray([1, 2]).sum()
    total /= 2
    assert total.item() == 1.5
    total += pk.ones(2)
    assert total.tolist() == [2.5, 2.5]


def test_a_scalar_refuses_writes_and_its_views_are_copies():
    total = pk.ones(3).sum()
    for write in (lambda: total.fill(1), lambda: pk.add(1.0, 2.0, out=total)):
        with pytest.raises(TypeError, match=r"pk\.array"):
            write()
    row = pk.atleast_1d(total)
    row += 1
    assert (total.item(), row.tolist()) == (3, [4])


def test_jit_returns_an_array_with_no_axes_as_one():
    result = pk.jit(pk.array)(pk.ones(3).sum())
    assert increment(result) is result


@pytest.mark.parametrize("key", [0, slice(None), [0], np.array([True])], ids=str)
@pytest.mark.parametrize(
    ("dtype", "value", "error"),
    [
        (np.int32, 1e10, OverflowError),
        (np.int32, [np.inf], OverflowError),
        (np.int32, np.nan, ValueError),
        (np.float32, 1j, TypeError),
    ],
)
def test_a_store_that_numpy_refuses_raises(key, dtype, value, error):
    x = pk.ones(1, dtype)
    with pytest.raises(error):
        x[key] = value
    assert x.tolist() == [1]


def test_only_a_copy_that_was_asked_for_can_be_written():
    x = pk.ones(2)
    with pytest.raises(ValueError, match="read-only"):
        np.asarray(x)[0] = 5
    for copy in (x.numpy(), np.array(x), np.array(x, np.float64)):
        copy[0] = 5
    assert x.tolist() == [1, 1]


def test_nothing_is_saved_that_cannot_be_loaded():
    file, x = io.BytesIO(), pk.ones(2)
    with pytest.raises(TypeError, match="'layer' is a dict"):
        pk.savez(file, x, layer={"w": x})
    with pytest.raises(TypeError, match="dict"):
        pk.save(file, {"w": x})
    assert file.getvalue() == b""
