"""A loop over single elements draws as much at each step, whatever the size of the array."""

import dataclasses
import math

import numpy as np
import pytest
from support import assert_identical, counting

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.kernels.tuned import THREADS
from pykernels.ops import array
from pykernels.schedule.observing import observing

SHAPE = (301, 203)
ROW_OF_TEXELS = 1024


def assign(x, i):
    x[i, 2 * i] = i


def increment(x, i):
    x[i][-1] += 1


def swap(x, i):
    x[i, 0], x[-i, 5] = x[-i, 5], x[i, 0]


def through_flat(x, i):
    x.T[::-2].flat[37 * i] += x.flat[i].item()


def as_bytes(x, i):
    x.view(np.uint8)[i, 4 * i] ^= 1


def at_an_array(x, i):
    x[i, (x[0, i] % 7).astype(np.int32)] += 1


def elements_drawn(step, x, steps):
    """The most in any one draw. One that writes in place has a thread for each."""
    sizes = []

    def observe(draw, *_):
        is_in_place = draw.operations == ("WriteThroughView",)
        sizes.append(draw.launch.groups * THREADS if is_in_place else math.prod(draw.shape))
        return counting()

    with observing(observe):
        for i in steps:
            step(x, i)
        pk.eval(x)
    return max(sizes)


def check(step, x, data):
    for i in range(1, 12):
        step(x, i)
    assert elements_drawn(step, x, range(12, 20)) <= ROW_OF_TEXELS
    for i in range(1, 20):
        step(data, i)
    assert_identical(x, data)


def numbered(dtype, shape=SHAPE):
    return (np.arange(math.prod(shape)) % 251).reshape(shape).astype(dtype)


@pytest.mark.parametrize(
    ("step", "dtype"),
    [
        (swap, np.float32),
        *(
            pytest.param(*row, marks=pytest.mark.slow)
            for row in [
                (increment, np.float32),
                (through_flat, np.float32),
                (as_bytes, np.int32),
                (increment, np.int64),
                (swap, np.float64),
                (assign, np.int16),
            ]
        ),
    ],
)
def test_a_step_draws_a_row_at_most(step, dtype):
    check(step, pk.asarray(data := numbered(dtype)), data)


@pytest.mark.slow
def test_an_array_that_is_still_pending():
    check(assign, pk.zeros(SHAPE), np.zeros(SHAPE, np.float32))
    x = pk.asarray(numbered(np.float32)) * 2
    float(x[0, 0]), float(x[0, 1])
    assert elements_drawn(lambda x, i: float(x.T[i, 3]), x, range(4)) == 1


@pytest.mark.slow
def test_coordinates_on_the_gpu(monkeypatch):
    monkeypatch.setattr(array, "_BYTES_TO_WRITE_IN_PLACE", 2**15)
    check(at_an_array, pk.asarray(data := numbered(np.float32)), data)


@pytest.mark.slow
def test_an_array_in_several_layers(monkeypatch, fresh_plans):
    if (device := get_device()).info.max_buffer_bytes:
        monkeypatch.setattr(
            device, "info", dataclasses.replace(device.info, max_buffer_bytes=2**20)
        )
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=256):
        x = pk.asarray(data := numbered(np.float32, (301, 1003)))
        assert x._node.buffer.layout.layers == 2
        check(swap, x, data)


@pytest.mark.slow
def test_what_holds_an_earlier_value_keeps_it():
    x, total, copies = pk.asarray(data := numbered(np.float32)), 0, []
    for i in range(20):
        total += x[0, i]
        x[0, i] = 0
        copies += [x.copy()] * (i == 12)
    assert total.item() == data[0, :20].sum()
    data[0, :13] = 0
    assert_identical(copies[0], data)


def test_a_stencils_borders_stay_pending():
    u = pk.asarray(numbered(np.float32).ravel())
    with counting() as change:
        for _ in range(5):
            u[0], u[-1] = u[1], u[-2]
            u *= 0.5
    assert change.draws == 0
