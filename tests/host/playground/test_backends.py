"""Choosing a back end, and what can come in between while a read on WebGPU is suspended."""

import contextlib

import numpy as np
import pytest
from disguises import NO_JSPI, NO_WEBGL, NO_WEBGPU, SOFTWARE_ADAPTER
from playwright.sync_api import expect

from pykernels.host.server import serving

from .visitor import IMPORTS, disguised, encode, on

BACKEND = "print(pk.device_info().backend, pk.flags.BACKEND)"
READS = {
    "script": "while True: pk.ones(2).sum().item()",
    "frame": "def f(now):\n    while now.index: pk.ones(2).sum().item()\npk.animate(f)",
    "asyncio.run": "async def f():\n    while True: pk.ones(2).sum().item()\nasyncio.run(f())",
}


@pytest.fixture
def servers():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def arrive(servers, newcomer):  # in this order, so that no server stops while its page is loading
    """Brings a visitor whose browser wears a disguise."""
    return lambda disguise, backend=None: newcomer().arrive(
        servers.enter_context(serving(disguised(disguise))), backend
    )


def stop_a_loop(visitor, code, loop):
    visitor.run(f"{code}\nprint('begun')\n{loop}", "animating" if "animate" in loop else "running")
    expect(visitor.output).to_contain_text("begun")
    visitor.page.wait_for_timeout(300)  # until the loop is under way
    visitor.press("Stop")
    expect(visitor.status).to_have_text("Stopped")
    expect(visitor.output).to_have_text("begun")


@pytest.mark.slow
def test_switching_is_remembered_and_loses_nothing(arrive):
    visitor = arrive(SOFTWARE_ADAPTER)
    visitor.expect_backend("WebGL2", "WebGPU adapter is a software one")
    visitor.give("drop", {"given.txt": b"given"})
    code = (
        "log = open('log', 'a'); log.write(pk.device_info().backend)\n"
        "print(open('given.txt').read(), pk.picture(max_side=4).shape,"
        " pk.slider('n', 1, 9, step=1), repr(open('log').read()))\n"
    )
    visitor.run(code + BACKEND)
    visitor.after(visitor.give, "drop", {"photo.png": encode(np.zeros((2, 3, 3), np.uint8))})
    visitor.after(visitor.page.get_by_role("slider", name="n").fill, "7")
    visitor.write(f"{IMPORTS}# not run yet")

    assert visitor.after(visitor.switch_to, "WebGPU") == "done"
    expect(visitor.output).to_have_text(f"given (2, 3, 3) 7 '{'webgl' * 3}' webgpu webgpu")
    visitor.expect_backend("WebGPU", "it was asked for")
    expect(visitor.editor).to_contain_text("# not run yet")
    visitor.page.reload()
    expect(visitor.page.locator("#backends [value=webgpu]")).to_be_checked()


@on("hardware")
def test_the_automatic_choice_is_webgpu_on_hardware(visitor):
    visitor.expect_backend("WebGPU", "it is the fastest here")
    assert visitor.run(BACKEND) == "webgpu auto\n"


@on("webgpu")
def test_flags_are_reset_between_runs_except_the_back_end(visitor):
    visitor.run("pk.flags.WEBGL_PACK_CLIP = False")
    assert visitor.run(f"print(pk.flags.WEBGL_PACK_CLIP)\n{BACKEND}") == "True\nwebgpu webgpu\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("disguise", "choice", "taken", "reason"),
    [
        pytest.param(NO_WEBGPU, "webgpu", "WebGL2", "no WebGPU", id="no WebGPU"),
        pytest.param(NO_JSPI, "webgpu", "WebGL2", "no JSPI", id="no JSPI"),
    ],
)
def test_a_missing_back_end_gives_way_with_a_notice(arrive, disguise, choice, taken, reason):
    visitor = arrive(disguise, choice)
    expect(visitor.notice).to_contain_text(reason)
    visitor.expect_backend(taken, reason)
    assert visitor.run("pk.show(pk.eye(2))\nprint(pk.arange(3).tolist())") == "[0, 1, 2]\n"


@pytest.mark.slow
def test_without_webgl2_even_a_software_adapter_is_taken(arrive):
    visitor = arrive(NO_WEBGL + SOFTWARE_ADAPTER)
    visitor.expect_backend("WebGPU", "no WebGL2")
    assert visitor.run("print(pk.arange(3).tolist())") == "[0, 1, 2]\n"


@pytest.mark.slow
def test_webgpu_that_does_not_come_back_gives_way(arrive):
    visitor = arrive("", "webgpu")
    visitor.run(
        "from pyodide.code import run_js\n"
        "from pykernels.backends.current import get_device\n"
        "run_js('navigator.gpu.requestAdapter = async () => null')\n"
        "get_device().loop.lose()",
        "failed",
    )
    visitor.page.context.route(
        "**/webapp/worker.js",
        lambda route: route.fulfill(
            response=(response := route.fetch()), body=NO_WEBGPU + response.text()
        ),
    )
    assert visitor.run("print(pk.device_info().backend)") == "webgl\n"
    expect(visitor.notice).to_contain_text("Running on WebGL2")


@on("webgpu")
@pytest.mark.parametrize("where", READS)
def test_stop_ends_a_loop_of_reads_with_no_interrupt_or_restart(visitor, where):
    """As on a host without COOP and COEP headers."""
    code = "import asyncio, signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"
    stop_a_loop(visitor, code, READS[where])


@on("webgpu")
def test_stop_interrupts_a_busy_loop_after_a_read(visitor):
    stop_a_loop(visitor, "np._survivor = pk.ones(2).sum().item()", "while True: pass")
    assert visitor.run("print(np._survivor)") == "2.0\n"


@on("webgpu")
def test_a_new_run_gets_nothing_from_a_frame_that_was_reading(visitor):
    code = (
        "def frame(now):\n"
        "    while now.index:\n"
        "        pk.show(pk.full((2, 2), 1, pk.uint8), title='old')\n"
        "        print('old')\n"
        "pk.animate(frame)"
    )
    visitor.run(code, "animating")
    expect(visitor.output).to_contain_text("old")
    new = "import time\ntime.sleep(0.2)\npk.show(pk.full((2, 2), 2, pk.uint8))\nprint('new')"
    assert visitor.run(new) == "new\n"
    expect(visitor.figures).to_have_count(1)
    assert visitor.pixels()[0, 0, 0] == 2


@on("webgpu")
def test_animations_that_read_keep_their_own_figures(visitor):
    code = (
        "def frame(level):\n"
        "    for offset in (0, 1):\n"
        "        pk.show(pk.full((1, 1), pk.asarray(level + offset).item(), 'u1'))\n"
        "pk.animate(lambda now: frame(10), frames=9)\n"
        "pk.animate(lambda now: frame(20), frames=9)\n"
        "for _ in range(30): pk.ones(2).sum().item()\n"
        "pk.show(pk.full((1, 1), 30, pk.uint8))"
    )
    visitor.run(code)
    expect(visitor.figures).to_have_count(5)
    assert [visitor.pixels(n)[0, 0, 0] for n in range(5)] == [10, 11, 20, 21, 30]


@on("webgpu")
def test_a_control_lets_a_script_that_is_reading_finish(visitor):
    code = (
        "import os\n"
        "if (n := pk.slider('n', 1, 9, step=1)) == 5:\n"
        "    while not os.path.exists('go.txt'): pk.ones(2).sum().item()\n"
        "    np._finished = n\n"
        "print(np._finished, n)"
    )
    visitor.run(code, "running")
    visitor.page.get_by_role("slider", name="n").fill("7")
    visitor.page.wait_for_timeout(200)  # far longer than a change takes to arrive
    visitor.give("drop", {"go.txt": b"go"})
    expect(visitor.output).to_have_text("5 7")
