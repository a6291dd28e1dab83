"""Fusion and GLSL writing, which need no browser."""

import dataclasses
from types import SimpleNamespace

import pytest

import pykernels as pk
from pykernels.backends.info import DeviceInfo
from pykernels.backends.layout import Layout, choose_layout
from pykernels.dtypes import FLOAT32
from pykernels.graph.node import holding
from pykernels.schedule.outline import outline
from pykernels.schedule.structure import describe

SMALLEST_DEVICE = DeviceInfo("the least that WebGL2 allows", 2048, 256, 16, 224, 4, False)


def stored(*shape):
    """An array that the scheduler takes to be in a texture."""
    return pk.Array(holding(SimpleNamespace(layout=Layout(256, 1, 1)), shape, FLOAT32))


def outlined(array, **limits):
    return outline(*describe([array._node]), dataclasses.replace(SMALLEST_DEVICE, **limits), None)


def draws(array, **limits):
    return [step.draw for step in outlined(array, **limits).steps]


def test_plain_cpython_says_how_to_get_a_gpu():
    with pytest.raises(pk.WebGLUnavailableError, match=r"serve\.py run"):
        pk.asarray([1.0, 2.0])


def test_groups_split_at_the_sampler_limit():
    samplers = [len(d.compiled.source.samplers) for d in draws(sum(stored(4) for _ in range(40)))]
    assert samplers == [16, 16, 10]


def test_groups_split_at_the_uniform_limit():
    x = stored(4)
    for step in range(50):
        x = x * (step + 0.5)
    counts = [len(d.compiled.source.varying) for d in draws(x, max_uniform_vectors=20)]
    assert sum(counts) == 50
    assert max(counts) < 20


def test_a_computed_value_that_is_read_through_several_maps_is_stored():
    y = pk.exp(stored(100))
    assert [d.operations for d in draws(y[1:] - y[:-1])] == [("exp",), ("view", "view", "subtract")]


def test_a_shader_holds_only_the_helpers_that_it_calls():
    (draw,) = draws(pk.log(stored(4)))
    assert "safeLog" in draw.compiled.source.text
    assert "safeExp" not in draw.compiled.source.text


def test_scalars_and_shapes_are_no_part_of_the_source():
    def source(rows, columns, gain):
        (draw,) = draws(pk.pad(stored(rows, columns), 2, "reflect") * gain)
        return draw.compiled.source.text

    assert source(5, 7, 2.0) == source(30, 11, -0.5)


@pytest.mark.parametrize("size", [1, 1025, 4 * 256 * 2048 + 1, 4 * 2048**2 + 1, 2**28])
def test_a_layout_holds_its_array_within_the_device_limits(size):
    layout = choose_layout(size, FLOAT32, SMALLEST_DEVICE, None)
    assert size <= 4 * layout.layer_texels * layout.layers < 1.01 * size + 4
    assert max(layout.columns, layout.rows) <= 2048
