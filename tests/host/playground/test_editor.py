import pytest
from playwright.sync_api import expect

from .visitor import on

BAD_GLSL = '''
class Broken(pk.Program):
    output_shape = (4,)
    user_code = """
        void main() {
          float level = 1.0;
          setOutput(level * missing);
        }
    """
pk.run_program(Broken(), [])
'''


def test_completion_and_signatures(visitor):
    visitor.write("import pykernels as pk\n")
    visitor.page.keyboard.type("pk.nn.local_re")
    visitor.page.get_by_role("option", name="local_response_norm").click()
    visitor.page.keyboard.type("(")
    expect(visitor.page.locator(".hint code")).to_contain_text("depth_radius=5, bias=1.0")
    expect(visitor.editor.locator(".keyword").first).to_have_text("import")


@pytest.mark.parametrize(
    ("code", "line", "message"),
    [
        ("x = 1\nx = = 2\ny = 3", "x = = 2", "SyntaxError"),
        ("def f():\n    pk.ones(2) + pk.ones(3)\nf()", "pk.ones(2) + pk.ones(3)", "broadcast"),
        (BAD_GLSL, "setOutput(level * missing);", "undeclared identifier"),
        ("# a\u2028b\fc\nx = 1 // 0", "x = 1 // 0", "x = 1 // 0"),
        ("def f(now):\n    1 / (2 - now.index)\npk.animate(f)", "1 / (2 - now.index)", "by zero"),
    ],
    ids=["syntax", "call", "glsl", "pasted separators", "later frame"],
)
@on("webgl", "webgpu")
def test_an_error_is_marked_on_its_line(visitor, code, line, message):
    assert message in visitor.run(code, "failed")
    expect(visitor.editor.locator(".faulty")).to_have_text(line)
    visitor.editor.press("a")
    expect(visitor.editor.locator(".faulty")).to_have_count(0)


@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "x = pk.zeros(4)\nwhile True: x = x + 1",
        "import asyncio\nwhile True: await asyncio.sleep(0.01)",
    ],
    ids=["python", "arrays", "awaiting"],
)
def test_stop_interrupts_an_endless_loop(visitor, loop):
    visitor.run(f"np._survivor = 7\nprint('begun')\n{loop}", "running")
    expect(visitor.output).to_contain_text("begun")
    visitor.press("Stop")
    expect(visitor.status).to_have_text("Stopped")
    assert visitor.run("print(pk.sum(pk.ones(np._survivor)).item())") == "7.0\n"


def test_a_flood_of_prints_is_cut_off(visitor):
    output = visitor.run("for n in range(200_000): print(n)")
    assert output.startswith("0\n1\n")
    assert "cut off" in output[-100:]
    assert len(output) < 20_000


def test_text_stays_text(visitor):
    markup = "<img src=x onerror=alert(1)>"
    code = "pk.show([1, 2], title=m); pk.menu(m, [m]); print(m); raise ValueError(m)"
    assert visitor.run(f"m = {markup!r}\n{code}", "failed").count(markup) == 2
    visitor.give("drop", {f"{markup}.png": b"not a picture"})
    expect(visitor.notice).to_contain_text(markup)
    expect(visitor.figures.locator("strong")).to_have_text(markup)
    expect(visitor.page.locator("img[src=x]")).to_have_count(0)


@pytest.mark.slow
@on("webgl", "webgpu", "hardware")
def test_a_lost_context_restarts_the_animation_and_keeps_the_code(visitor):
    code = (
        "from pykernels.backends.current import get_device\n"
        "x = pk.asarray(np.full((2, 2), 9, np.uint8))\n"
        "def frame(now):\n"
        "    if now.index == 2 and not hasattr(np, '_was_lost'):\n"
        "        np._was_lost = True\n"
        "        get_device().loop.lose()\n"
        "    return x\n"
        "pk.animate(frame, frames=5)"
    )
    visitor.run(code)
    expect(visitor.notice).to_contain_text("GPU")
    expect(visitor.editor).to_contain_text("np._was_lost = True")
    assert (visitor.pixels()[..., :3] == 9).all()


@on("webgl", "webgpu")
def test_a_context_lost_between_runs_goes_unnoticed(visitor):
    visitor.run(
        "from pyodide.ffi.wrappers import set_timeout\n"
        "from pykernels.backends.current import get_device\n"
        "lose = get_device().loop.lose\n"
        "pk.show(pk.ones((2, 2), pk.uint8))\n"
        "set_timeout(lambda: (lose(), print('lost')), 500)"
    )
    expect(visitor.output).to_contain_text("lost")
    visitor.point_at(0.5, 0.5)
    visitor.press("Save .npy")
    expect(visitor.figures).to_contain_text("Run the code again")
    assert visitor.run("print(pk.arange(3).tolist())") == "[0, 1, 2]\n"
