import io

import numpy as np
import pytest
from playwright.sync_api import expect

from .visitor import decode, on

MAGENTA = [255, 0, 255, 255]


def save_picture(visitor):
    """The saved pixels, and how many of the page's show each of the array's, across."""
    canvas = visitor.figures.locator("canvas")
    zoom = canvas.evaluate("canvas => Math.round(canvas.clientWidth / canvas.width)")
    return decode(visitor.download("Save PNG")), zoom


@on("webgl", "webgpu", "hardware")
def test_an_image_is_drawn_exactly_with_no_read_back(visitor):
    image = np.arange(5 * 7 * 3, dtype=np.uint8).reshape(5, 7, 3) * 2
    code = (
        "x = pk.asarray(np.arange(105, dtype=np.uint8).reshape(5, 7, 3) * 2)\n"
        "before = pk.stats().downloads\n"
        "pk.show(x)\n"
        "print(pk.stats().downloads - before)"
    )
    assert visitor.run(code) == "0\n"
    np.testing.assert_array_equal(visitor.pixels()[..., :3], image)
    saved, zoom = save_picture(visitor)
    np.testing.assert_array_equal(saved[..., :3], image.repeat(zoom, 0).repeat(zoom, 1))
    np.testing.assert_array_equal(np.load(io.BytesIO(visitor.download("Save .npy"))), image)


@on("webgl", "webgpu")
def test_a_heat_map_has_a_colour_bar_values_on_hover_and_magenta_for_nan(visitor):
    visitor.run("pk.show([[-2.5, np.nan], [np.inf, 4]])")
    lowest, highest = [0x44, 0x01, 0x54, 255], [0xFD, 0xE7, 0x25, 255]
    assert visitor.pixels().tolist() == [[lowest, MAGENTA], [highest, highest]]
    expect(visitor.page.get_by_role("img", name="Colours from -2.5 to 4")).to_be_visible()
    visitor.point_at(0.75, 0.25)
    expect(visitor.figures).to_contain_text("[0, 1] = NaN")
    visitor.figures.locator("canvas").press("ArrowLeft")
    expect(visitor.figures).to_contain_text("[0, 0] = -2.5")

    saved, zoom = save_picture(visitor)
    cells, legend = np.split(saved, [2 * zoom])
    np.testing.assert_array_equal(cells, visitor.pixels().repeat(zoom, 0).repeat(zoom, 1))
    np.testing.assert_allclose(legend[10, [0, -1]], [lowest, highest], atol=3)
    assert legend[20:, :30, 3].any() and legend[20:, -30:, 3].any()  # the numbers at its ends


def test_a_plot_follows_its_values(visitor):
    visitor.run("pk.show({'rising': np.arange(101.0)})")
    pixels = visitor.pixels()
    rows, columns = np.nonzero((pixels == [0x3D, 0x8B, 0xFD, 255]).all(-1)[46:])
    assert np.corrcoef(rows, columns)[0, 1] < -0.99
    visitor.point_at(0.99, 0.5)
    expect(visitor.figures).to_contain_text("rising[100] = 100")
    np.testing.assert_allclose(save_picture(visitor)[0][..., 3], pixels[..., 3], atol=1)


def test_a_flood_of_figures_keeps_the_latest(visitor):
    visitor.run("for n in range(250): pk.show(np.full((1, 1), n, np.uint8))")
    expect(visitor.figures).to_have_count(24)
    assert [visitor.pixels(n)[0, 0, 0] for n in (0, 23)] == [226, 249]


@on("webgl", "webgpu", "hardware")
def test_controls_change_an_animation_and_compile_nothing(visitor):
    code = (
        "x, counts, shown = pk.ones((2, 2, 3)), [], []\n"
        "def frame(now):\n"
        "    gain = pk.slider('gain', 0, 1, 1) * pk.menu('part', {'all': 1, 'half': 0.5})\n"
        "    pk.show(x * gain + 0.2 * (lift := pk.toggle('lift')))\n"
        "    counts.append(pk.stats().compilations)\n"
        "    if lift and not shown: shown.append(print(counts[-1] - counts[0], 'compiled'))\n"
        "    if now.pointer.down and now.time > 0 and now.rate > 0:\n"
        "        print(f'{now.pointer.x:.1f} {now.pointer.y:.1f}')\n"
        "pk.animate(frame)"
    )
    visitor.run(code, "animating")
    visitor.page.get_by_role("slider", name="gain").fill("0.8")
    visitor.page.get_by_role("combobox", name="part").select_option("half")
    visitor.page.get_by_role("switch", name="lift").check()
    expect(visitor.output).to_have_text("0 compiled")
    visitor.point_at(0.2, 0.7)
    expect(visitor.figures).to_contain_text("[1, 0] = 0.6, 0.6, 0.6")
    visitor.page.mouse.down()
    expect(visitor.output).to_contain_text("0.2 0.7")
    visitor.page.mouse.up()
    expect(visitor.page.locator(".pk-rate")).to_contain_text("fps")
    assert (visitor.pixels()[..., :3] == 153).all()


def test_a_control_outside_an_animation_runs_the_script_again(visitor):
    assert visitor.run("print(pk.slider('count', 1, 9, step=1))") == "5\n"
    visitor.page.get_by_role("slider", name="count").press("ArrowRight")
    expect(visitor.output).to_have_text("6")


@pytest.mark.slow
def test_ten_thousand_frames_leave_memory_level(newcomer, url):
    visitor = newcomer()
    visitor.page.add_init_script(  # a screen that refreshes as fast as it is asked to
        """window.requestAnimationFrame = (callback) =>
             void scheduler.postTask(() => callback(performance.now()))"""
    )
    code = (
        "import gc, sys, pyodide_js\n"
        "x = pk.zeros((8, 8))\n"
        "def frame(now):\n"
        "    global x\n"
        "    x = x + pk.slider('rise', 0, 1)\n"
        "    pk.show(x, vmin=0, vmax=5000)\n"
        "    if now.index in (1000, 9999):\n"
        "        gc.collect()\n"
        "        stats, heap = pk.stats(), pyodide_js._module.HEAP8.length\n"
        "        print(stats.textures, stats.programs, heap, sys.getallocatedblocks())\n"
        "pk.animate(frame, frames=10_000)"
    )
    visitor.page.set_default_timeout(600_000)
    early, late = np.loadtxt(visitor.arrive(url).run(code).splitlines(), int)
    assert late[0] <= early[0]  # the pool frees what has long been idle
    assert late[1:3].tolist() == early[1:3].tolist()
    assert late[3] - early[3] < 1000  # far less than one block for each frame


@on("webgl", "webgpu")
def test_a_saved_picture_keeps_its_translucent_colours(visitor):
    image = [[[200, 100, 50, alpha] for alpha in (0, 3, 128, 255)]]
    visitor.run(f"pk.show(np.uint8({image}))")
    saved, zoom = save_picture(visitor)
    np.testing.assert_array_equal(saved, np.uint8(image).repeat(zoom, 0).repeat(zoom, 1))
