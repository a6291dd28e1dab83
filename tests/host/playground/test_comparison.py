"""Check against NumPy. The gallery's tests run it on each example."""

import re

import pytest
from playwright.sync_api import expect

from .visitor import IMPORTS, on

pytestmark = pytest.mark.slow

RANDOM = """
import random
from pykernels.random import default_rng
count = random.randint(5, 50) + random.Random().randint(1, 9)
pk.show(np.random.rand(count) + np.random.default_rng().random(count))
pk.show(pk.random.rand(count) + default_rng().random(count))
"""
WRITTEN_IN_NUMPY = """
from pykernels import nn
x = pk.asarray(np.linspace(-7, 7, 8, dtype="f4"))
pk.show(nn.relu6(x) + nn.leaky_relu(x) + nn.silu(x) + nn.softplus(x) + 9 * nn.softmax(x))
for mode in ("clip", "wrap"):
    pk.add_at(x, pk.asarray([-1, 9, 9]), 1.0, mode=mode)
x = pk.fori_loop(1, 3, lambda i, x: x + i, x)
pk.show(pk.while_loop(lambda x: x[0] < 0, lambda x: x + 2, x))
"""


def check(visitor, code):
    visitor.write(IMPORTS + code)
    visitor.after(visitor.page.locator("#compare").click)
    return visitor.notice.text_content()


@on("webgpu")
def test_both_sides_get_the_same_random_numbers_and_are_timed(visitor):
    found = check(visitor, RANDOM)
    assert re.fullmatch(r"Matches NumPy: .* ms against .* ms for the whole script\.", found)


def test_what_stands_in_for_pykernels_own_functions_agrees_with_them(visitor):
    assert check(visitor, WRITTEN_IN_NUMPY).startswith("Matches NumPy:")


def test_a_difference_is_found_in_a_later_frame_and_in_a_sample(visitor):
    begun = "x = pk.ones(3)\nfault = lambda x: not isinstance(x, np.ndarray | np.generic)\n"
    found = check(visitor, f"{begun}pk.animate(lambda now: x + now.index * fault(x), frames=2)")
    assert found.startswith("Differs from NumPy: 3 of 6 values differ")
    found = check(visitor, f"{begun}pk.show(pk.vmap(lambda each: each + fault(each))(x))")
    assert found.startswith("Differs from NumPy: 3 values differ")


def test_the_gpu_is_timed_as_it_runs_with_its_traces_replayed(visitor):
    code = (
        "step, x = pk.jit(lambda x: pk.sin(x)), pk.linspace(0, 1, 3)\n"
        "def frame(now):\n"
        "    pk.show(step(x))\n"
        "    assert isinstance(x, np.ndarray) or not (now.index and step.why_not_replayed())\n"
        "pk.animate(frame, frames=2)"
    )
    assert re.fullmatch(r"Matches NumPy: .* against .* for a frame\.", check(visitor, code))


def test_no_verdict_is_given_on_what_was_not_compared(visitor):
    for code, reason in {
        "print(pk.ones(3))": "passes nothing to pk.show",
        "pk.show(np.ones(3))": "computes nothing on the GPU",
        "import sys\npk.show(pk.sin(sys.modules['pykernels'].ones(3).numpy()))": "cannot stand in",
        "pk.show(pk.ones(3) + pk.ones((6000, 6000))[0, :3])": "array of 36,000,000 elements",
        "open('log', 'a')": "adds to a file",
        "1 / 0": "fails on the GPU. ZeroDivisionError",
    }.items():
        assert reason in check(visitor, code)
    visitor.keep({"runs": b"0"})
    code = "n = int(open('runs').read())\nopen('runs', 'w').write(str(n + 1))\npk.show(pk.eye(2))"
    assert "rewrites runs" in check(visitor, code)
    assert visitor.download_file("runs") == b"1"  # from the usual run that follows
    code = code.replace("open('runs', 'w')", "open('new', 'w')")
    assert "rewrites runs" in check(visitor, f"import os\n{code}\nos.replace('new', 'runs')")
    assert visitor.download_file("runs") == b"2"


@on("webgpu")
def test_stop_ends_a_check(visitor):
    visitor.write(f"{IMPORTS}pk.show(x := pk.ones(3))\nwhile isinstance(x, np.ndarray): x = x + 1")
    visitor.after(visitor.page.locator("#compare").click, states=["running"])
    visitor.after(visitor.press, "Stop", states=["stopped"])
    expect(visitor.notice).to_be_hidden()


def test_an_exercise_has_its_own_check_instead(visitor):
    visitor.choose("exercises/01_map")
    visitor.press("Why no NumPy check?")
    expect(visitor.notice).to_contain_text("Run checks an exercise's answer")
