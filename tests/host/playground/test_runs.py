"""A run owes nothing to the one before, and says truly how it ended."""

import pytest
from playwright.sync_api import expect

from .visitor import on

pytestmark = pytest.mark.slow

DESCRIBE = """
import asyncio, builtins, decimal, gc, logging, math, os, random, sys, time, warnings
await asyncio.sleep(0.01)
print(sys.path, sys.argv)
print(os.getcwd(), os.environ.get("LEFT"), sys.stdin.read(), gc.isenabled())
print(sys.getrecursionlimit(), sys.gettrace(), decimal.getcontext().prec, warnings.filters)
print(np.geterr(), np.get_printoptions(), np.pi, math.tau, hasattr(np, "left"), abs(-1))
print(pk.sin.__name__, pk.nn.relu.__name__, pk.Array.__add__.__name__, pk.flags.DEFAULT_FLOAT)
print(hasattr(builtins, "left"), time.sleep.__name__, logging.root.handlers, logging.root.level)
print("Left" in pk.kernel_names(), file=sys.stderr, flush=True)
"""
LITTER = """
import asyncio, builtins, decimal, gc, io, logging, math, os, random, sys, time, warnings
import colorsys
async def chatter():
    while True: await asyncio.sleep(0); sys.stderr.write("a task")
def again(loop, stream):
    stream.write("a callback"); loop.call_soon(again, loop, stream)
asyncio.ensure_future(asyncio.wait_for(chatter(), 99))
again(asyncio.get_running_loop(), type(sys.stdout)(sys.stdout._output, "stdout"))
await asyncio.sleep(0)
os.chdir("/tmp"); sys.path.append("left"); sys.argv.append("left"); os.environ["LEFT"] = "1"
gc.disable(); sys.settrace(lambda *_: None); decimal.getcontext().prec = 3
warnings.simplefilter("error"); np.seterr(all="raise"); np.set_printoptions(precision=1)
logging.basicConfig(level=logging.DEBUG)
pk.register_kernel("Left", "webgl", print); pk.flags.DEFAULT_FLOAT = pk.float64
np.pi = math.tau = np.left = builtins.left = colorsys.ONE_THIRD = 3
pk.sin = pk.nn.relu = pk.Array.__add__ = time.sleep = len
sys.stdin.close(); sys.stdout.close(); sys.stdout = sys.stderr = io.StringIO()
sys.setrecursionlimit(60)
builtins.print = builtins.abs = builtins.len = builtins.isinstance = None
"""
ENDLESS = """
import sys
@pk.kernel(max_iterations=10)
def endless(x):
    y, x_ = pk.index()
    n = 0.0
    while x[y, x_] > 0:
        n += 1
    return n
spoilt = lambda: endless(pk.ones((2, 2)))
show = lambda: pk.show(spoilt(), vmin=0, vmax=1)
"""


def test_a_script_leaves_nothing_behind(visitor):
    as_new = visitor.run(DESCRIBE)
    visitor.run(LITTER)
    assert visitor.run(DESCRIBE) == as_new
    assert visitor.run("import colorsys\nprint(colorsys.ONE_THIRD)") == f"{1 / 3}\n"
    visitor.run(f"{LITTER}1 / 0", "failed")
    expect(visitor.output).to_contain_text("ZeroDivisionError")
    assert visitor.run(DESCRIBE) == as_new


def test_a_seed_lasts_for_one_run(visitor):
    seed = "import random\nrandom.seed(1); np.random.seed(1); pk.random.seed(1)\n"
    draw = "import random\nprint(random.random(), np.random.rand(), pk.random.get_state()[1])"
    seeded = visitor.run(seed + draw).split()
    visitor.run(seed)
    assert set(visitor.run(draw).split()).isdisjoint(seeded)


def test_another_script_starts_unpaused_and_with_its_own_values(visitor):
    code = "pk.slider('swirl', 0, 1.5, 0.7)\npk.animate(lambda now: None)"
    swirl = visitor.page.get_by_role("slider", name="swirl")
    visitor.run(code, "animating")
    visitor.after(swirl.fill, "0.25")
    visitor.press("Pause")
    visitor.choose("silk")
    expect(swirl).to_have_value("0.7")
    expect(visitor.page.get_by_role("button", name="Pause")).to_be_visible()


@on("webgpu")
def test_a_fault_that_is_never_read_still_fails_the_run(visitor):
    for ending in (
        "show()",
        "show(); sys.exit()",
        "pk.eval(spoilt())",
        "pk.animate(lambda now: show(), frames=1)",
        "pk.animate(lambda now: show()).cancel()",
    ):
        assert "max_iterations" in visitor.run(ENDLESS + ending, "failed"), ending
    visitor.run(f"{ENDLESS}pk.eval(x := spoilt())\ntry: x.numpy()\nexcept RuntimeError: pass")
