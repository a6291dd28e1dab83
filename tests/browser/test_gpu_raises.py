"""Faults that only the GPU sees are raised by the reads that depend on them."""

import asyncio
import gc
import sys

import numpy as np
import pytest
from support import assert_identical, textures_in_use

import pykernels as pk

A, f4, i4 = pk.asarray, np.float32, np.int32


def computed(values, dtype=None):
    """Values that the host has never seen."""
    return A(values, dtype) * A(np.ones(np.shape(values), np.int32)).astype(A(values, dtype).dtype)


def test_an_index_out_of_range_names_the_operation_and_the_line():
    taken, line = A(f4([10, 20, 30]))[A(i4([1, 50])) + 0], sys._getframe().f_lineno
    wanted = rf'indexing: index 50 .* axis 0 with size 3 \(from ".*raises.py", line {line}\)'
    for _ in range(2):
        with pytest.raises(IndexError, match=wanted):
            (taken * 2).sum().item()
    with pytest.raises(IndexError, match=wanted):
        taken.numpy()


def test_an_awaited_read_raises_too():
    x = A(f4([10, 20, 30]))
    assert asyncio.run(x[computed([2, -3])].numpy_async()).tolist() == [30, 10]
    with pytest.raises(IndexError, match="index -4 "):
        asyncio.run(x[computed([2, -4])].numpy_async())


def test_unaffected_arrays_stay_usable():
    x, places = A(f4([10, 20, 30])), computed([1, 3])
    good, bad = x[places - 1], x[places]
    pk.eval(good, bad)
    with pytest.raises(IndexError, match="index 3 "):
        (good + bad).numpy()
    assert_identical(good, f4([10, 30]))
    assert_identical(places, i4([1, 3]))
    assert_identical(x[places % 3], f4([20, 10]))


@pytest.mark.parametrize("wrong", [None, 0, 150])
@pytest.mark.parametrize("evaluates", [False, True])
def test_a_loop_that_never_reads_keeps_its_faults_in_bounded_memory(wrong, evaluates):
    x, total, place = A(f4([1, 2, 3])), pk.zeros(1), A(i4([1]))
    gc.collect()
    before = textures_in_use()
    for step in range(300):
        total = total + x[place + (9 if step == wrong else 0)]
        if evaluates:
            pk.eval(total)
    assert textures_in_use() < before + 20
    if wrong is None:
        assert total.item() == 600
    else:
        with pytest.raises(IndexError, match="index 10 "):
            total.item()
