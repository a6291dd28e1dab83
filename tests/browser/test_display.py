import asyncio

import js
import numpy as np
import pytest
from pyodide.ffi import run_sync

import pykernels as pk
from pykernels.display import stages
from pykernels.display.showing import _raster
from pykernels.display.stages.base import Stage


def drawn(x, **options):
    canvas = js.OffscreenCanvas.new(1, 1)
    pk.show(x, canvas, **options)
    pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
    return np.asarray(pixels.to_memoryview()).reshape(canvas.height, canvas.width, 4)


@pytest.fixture(autouse=True)
def a_stage_with_no_page(monkeypatch):
    monkeypatch.setattr(stages, "_stage", Stage())


@pytest.mark.parametrize("limit", [None, 16])
@pytest.mark.parametrize("shape", [(1, 1), (33, 47), (33, 47, 1), (33, 47, 3)])
def test_bytes_are_drawn_exactly(shape, limit):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=limit):
        assert (drawn(image)[..., :3] == np.atleast_3d(image)).all()


@pytest.mark.parametrize(
    ("x", "options", "expected"),
    [
        ([[[-1, 0.2, 9]]], {}, [0, 51, 255, 255]),
        ([[[0, 51, 999]]], {}, [0, 51, 255, 255]),
        ([[[1.0, 0, 0, 0.2]]], {}, [255, 0, 0, 51]),
        ([[[0, np.nan, 0]]], {}, [255, 0, 255, 255]),
        ([[True]], {}, [255, 255, 255, 255]),
        ([[np.nan]], {}, [255, 0, 255, 255]),
        ([[7.0]], {"cmap": "gray"}, [128, 128, 128, 255]),
        ([[0, -3e38, 3e38]], {"cmap": "gray"}, [128, 128, 128, 255]),
        ([[1.0]], {"cmap": "gray", "vmin": 0, "vmax": 8}, [32, 32, 32, 255]),
        ([[1.0]], {"cmap": "gray", "vmin": 8, "vmax": 0}, [223, 223, 223, 255]),
    ],
)
def test_how_values_become_colours(x, options, expected):
    assert drawn(x, **options)[0, 0].tolist() == expected


@pytest.mark.parametrize("dtype", ["i1", "i2", "u2", "i8", "u8", "f2", "f8"])
def test_a_heat_map_takes_any_dtype(dtype):
    x = np.array([[0, 1, 2], [3, 4, 5]], dtype)
    assert drawn(x, cmap="gray", vmin=0, vmax=5)[..., 0].tolist() == (51 * x.astype(int)).tolist()


STEPS = np.array([[0, 1, 5]], np.int64)
CLOSE = [1 + STEPS * 2.0**-52, STEPS - 2**62, (STEPS + 2**30).astype(np.int32), STEPS * 1e300]


@pytest.mark.parametrize(
    "x", [CLOSE[0], *(pytest.param(x, marks=pytest.mark.slow) for x in CLOSE[1:])]
)
def test_what_float32_cannot_tell_apart_is_shown(x):
    assert drawn(x, cmap="gray")[0, :, 0].tolist() == [0, 51, 255]
    figure = _raster(pk.asarray(x), None, None, None)
    assert figure.legend.low != figure.legend.high
    assert x.dtype.type(figure.probe(0.5, 0).split(" = ")[1]) == x[0, 1]
    is_line = (drawn(x[0]) == [0x3D, 0x8B, 0xFD, 255]).all(-1)
    assert is_line.any(1).mean() > 0.6


@pytest.mark.parametrize(
    "line",
    [np.array([-1.7e308, 1.7e308]), [3], [np.nan] * 2, [-np.inf, 1], [True, False], [-3e38, 3e38]],
)
def test_an_odd_line_is_plotted(line):
    assert drawn(line)[..., 3].any()


def test_a_long_plot_keeps_a_spike():
    line = np.zeros(200_000)
    line[123_457] = 1
    is_line = (drawn(line) == [0x3D, 0x8B, 0xFD, 255]).all(-1)
    assert is_line.any(1).mean() > 0.6


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pk.show(1.0), ValueError, r"not \(\)"),
        (lambda: pk.show(pk.ones((3, 8, 8))), ValueError, r"not \(3, 8, 8\)"),
        (lambda: pk.show(pk.ones((0, 8))), ValueError, "nothing to draw"),
        (lambda: pk.show([1j]), TypeError, "complex"),
        (lambda: pk.show(["a"]), TypeError, "numbers"),
        (lambda: pk.show([[1]], cmap="jet"), ValueError, "viridis"),
        (lambda: pk.show([1], cmap="gray"), ValueError, "line plot"),
        (lambda: pk.show([[1]], vmin=np.nan), ValueError, "finite"),
        (lambda: pk.show([[1]], "a title"), TypeError, "canvas"),
        (lambda: pk.show([1]), RuntimeError, "pk.display.connect"),
        (lambda: pk.slider("a", 1, 1), ValueError, "below high"),
        (lambda: pk.slider("a", 0, 1, 2), ValueError, "not between"),
        (lambda: pk.menu("a", []), ValueError, "no options"),
        (lambda: pk.toggle(True), TypeError, "name first"),
        (lambda: pk.animate(3), TypeError, "function"),
        (lambda: pk.animate(print, frames=0), ValueError, "at least 1"),
        (lambda: pk.picture(max_side=0), ValueError, "at least 1"),
        (lambda: pk.jit(pk.show)(pk.ones(2)), pk.TracedValueError, "show it outside"),
        (lambda: pk.jit(lambda: pk.toggle("a"))(), pk.TracedValueError, "call it outside"),
    ],
)
def test_bad_input_is_explained(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_slider_starts_midway():
    assert [pk.slider("a", 0, 1), pk.slider("b", 0, 1, step=0.1)] == [0.5, 0.5]


def test_an_animation_counts_its_frames_and_can_be_cancelled():
    seen = []
    run_sync(pk.animate(seen.append, frames=3))
    assert [frame.index for frame in seen] == [0, 1, 2]
    assert seen[2].time == pytest.approx(seen[1].delta + seen[2].delta)
    pk.animate(seen.append).cancel()
    run_sync(asyncio.sleep(0.1))
    assert len(seen) == 4


def rows_at(place):
    return pk.ones((2, 2, 3))[pk.asarray([place])]


@pytest.mark.parametrize("frames", [None, 3])
def test_a_fault_stops_an_animation(frames):
    canvas = js.OffscreenCanvas.new(1, 1)
    animation = pk.animate(lambda now: pk.show(rows_at(now.index), canvas), frames=frames)
    with pytest.raises(IndexError, match=r"index \d+ is out of bounds"):
        run_sync(asyncio.wait_for(animation, 60))


def test_a_fault_behind_a_picture_is_reported(capsys):
    drawn(rows_at(1))
    run_sync(stages.current_stage().finish())
    drawn(rows_at(2))
    with pytest.raises(IndexError):
        run_sync(stages.current_stage().finish())
    assert "index 2 is out of bounds" in capsys.readouterr().err


def test_a_picture_in_a_fitted_texture_is_drawn_in_order():
    @pk.kernel
    def rising():
        y, x = pk.index()
        total = 0
        while total < (x + 3 * y) % 20:
            total += 1
        return total

    picture = rising(shape=(40, 203)).astype(pk.uint8)
    y, x = np.indices(picture.shape)
    np.testing.assert_array_equal(drawn(picture)[..., 0], (x + 3 * y) % 20)
