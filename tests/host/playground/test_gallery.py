import re
import textwrap

import numpy as np
import onnx.parser
import pytest
from playwright.sync_api import expect
from skimage import data

from pykernels.host.cache import PROJECT_ROOT
from pykernels.host.playground import list_examples

from .visitor import encode, on

EXAMPLES = PROJECT_ROOT / "webapp" / "examples"
IDS = [example["id"] for example in list_examples()]
QUICK = [("webgpu", id) for id in ("glsl_kernel", "life", "tour/5_lrn")]
SOLUTIONS = {
    "01_map": "return x[i] + 10",
    "02_zip": "return max(a[i], b[i])",
    "03_reverse": "return x[x.shape[0] - 1 - i]",
    "04_outer": "return a[row] * b[column]",
    "05_transpose": "return x[column, row]",
    "06_stencil": "return (x[max(i - 1, 0)] + x[i] + x[min(i + 1, x.shape[0] - 1)]) / 3",
    "07_row_sums": "total = 0.0\nfor k in range(x.shape[1]): total += x[row, k]\nreturn total",
    "08_histogram": "n = 0\nfor k in range(values.shape[0]): n += values[k] == own\nreturn n",
    "09_softmax": (
        "top, total = -math.inf, 0.0\n"
        "for k in range(x.shape[1]): top = max(top, x[row, k])\n"
        "for k in range(x.shape[1]): total += math.exp(x[row, k] - top)\n"
        "return math.exp(x[row, column] - top) / total"
    ),
    "10_matmul": "t = 0.0\nfor k in range(a.shape[1]): t += a[row, k] * b[k, column]\nreturn t",
}
ON_THREADS = {
    "01_threads": "out[i] = a[i] ** 2",
    "02_guards": "if i < a.size: out[i] = a[-1 - i]",
    "03_grids": "if row < a.size and column < b.size: out[row, column] = abs(a[row] - b[column])",
    "04_strides": "for i in range(first, a.size, cuda.gridsize(1)): out[i] = 2 * a[i]",
    "05_shared_memory": (
        "if own < 3: window[own + 8] = a[i + 8]\n"
        "cuda.syncthreads()\n"
        "out[i] = window[own] + window[own + 1] + window[own + 2] + window[own + 3]"
    ),
    "06_race": "seen = ring[(own + 1) % 8]; cuda.syncthreads(); ring[own] = seen",
    "07_reduction": (
        "for gap in (4, 2, 1):\n"
        "    cuda.syncthreads()\n"
        "    if own < gap: best[own] = max(best[own], best[own + gap])"
    ),
    "08_scan": (
        "for gap in (1, 2, 4, 8):\n"
        "    cuda.syncthreads(); earlier = totals[own - gap] if own >= gap else 0\n"
        "    cuda.syncthreads(); totals[own] += earlier"
    ),
    "09_atomics": "cuda.atomic.add(out, value, 1)",
    "10_tiled_matmul": (
        "cuda.syncthreads()\n"
        "for k in range(TILE): total += left[y, k] * right[k, x]\n"
        "cuda.syncthreads()"
    ),
}


def is_a_picture(pixels):
    is_nan = (pixels == [255, 0, 255, 255]).all(-1)
    return len(np.unique(pixels.view(np.uint32))) > 2 and is_nan.mean() < 0.3


@on("webgl", "webgpu")
def test_a_dropped_photograph_opens_in_the_photo_pipeline(visitor, assert_stylized):
    visitor.choose("exercises/01_map")
    visitor.after(visitor.give, "drop", {"cat.png": encode(data.chelsea())})
    assert_stylized(visitor.pixels()[..., :3], data.chelsea())


@on("webgl", "webgpu")
def test_a_dropped_model_classifies_a_dropped_picture(visitor):
    model = onnx.parser.parse_model(
        """<ir_version: 10, opset_import: ["": 21]>
        mean_colour (float[N, 3, 8, 8] x) => (float[N, 3, 1, 1] y) { y = GlobalAveragePool(x) }"""
    )
    visitor.choose("exercises/01_map")
    files = {"colour.onnx": model.SerializeToString(), "names.txt": b"red\ngreen\nblue"}
    assert visitor.after(visitor.give, "drop", files) == "done"
    expect(visitor.notice).to_contain_text("a model of x: float32[N, 3, 8, 8]")
    colour = np.uint8([100, 200, 50])
    visitor.after(visitor.give, "drop", {"green.png": encode(np.tile(colour, (30, 40, 1)))})
    powers = np.exp((colour - [123.7, 116.3, 103.5]) / [58.4, 57.1, 57.4])
    red, green, blue = powers / powers.sum()
    expect(visitor.output).to_have_text(f"{green:.1%} green {red:.1%} red {blue:.1%} blue")


@pytest.mark.parametrize(
    ("visitor", "example"),
    [
        pytest.param(kind, id, marks=() if (kind, id) in QUICK else pytest.mark.slow)
        for kind in ("webgl", "webgpu")
        for id in IDS
        if not id.startswith(("exercises/", "threads/"))
    ],
    indirect=["visitor"],
)
def test_an_example_draws_a_picture(visitor, example):
    state = visitor.choose(example)
    assert state != "failed", visitor.output.text_content()
    if state == "animating":
        if example == "photo_filters":
            visitor.page.get_by_role("combobox", name="filter").select_option("sketch")
        canvas = visitor.figures.locator("canvas").first
        before = canvas.evaluate("canvas => canvas.toDataURL()")
        visitor.page.wait_for_function(
            "([canvas, before]) => canvas.toDataURL() !== before",
            arg=[canvas.element_handle(), before],
            polling=200,
        )
        visitor.press("Stop")
        assert visitor.wait_for("stopped", "failed") == "stopped"
    assert is_a_picture(visitor.pixels())


@pytest.mark.slow
@pytest.mark.parametrize("example", ["silk", "life", "reaction_diffusion", "tour/5_lrn"])
@on("webgl", "webgpu")
def test_an_example_matches_numpy(visitor, example):
    visitor.write((EXAMPLES / f"{example}.py").read_text("utf-8").replace("= 512", "= 64"))
    visitor.after(visitor.press, "Check against NumPy")
    expect(visitor.notice).to_contain_text("Matches NumPy")


@pytest.mark.slow
@pytest.mark.parametrize("exercise", [id for id in IDS if id.startswith("exercises/")])
@on("webgl", "webgpu")
def test_an_exercise_accepts_only_a_solution(visitor, exercise):
    code = (EXAMPLES / f"{exercise}.py").read_text("utf-8")
    solution = SOLUTIONS[exercise.removeprefix("exercises/")].replace("\n", "\n    ")
    assert visitor.run(code).startswith("Not yet")
    assert visitor.run(re.sub("return .* # your code here", solution, code)) == "Solved!\n"


@pytest.mark.slow
@on("webgl", "webgpu")
def test_the_exercises_on_threads_accept_only_solutions(visitor):
    assert [f"threads/{name}" for name in ON_THREADS] == [id for id in IDS if "threads/" in id]
    for name, solution in ON_THREADS.items():
        code = (EXAMPLES / "threads" / f"{name}.py").read_text("utf-8")
        gap = re.search("^( +).*  # your code here", code, re.MULTILINE)
        assert visitor.run(code).startswith("Not yet"), name
        assert visitor.run(code.replace(gap[0], textwrap.indent(solution, gap[1]))) == "Solved!\n"
        assert is_a_picture(visitor.pixels())


@pytest.mark.slow
@on("webgl")
def test_the_slime_mould_says_what_it_needs(visitor):
    visitor.choose("slime")
    expect(visitor.output).to_contain_text("needs WebGPU")
    visitor.press("Stop")
    visitor.wait_for("stopped")


@pytest.mark.slow
@on("webgl", "webgpu")
def test_the_manuals_example(visitor):
    manual = (PROJECT_ROOT / "docs" / "playground.md").read_text("utf-8")
    visitor.run(re.search("```python\n(.*?)```", manual, re.DOTALL)[1], "animating")
    expect(visitor.figures).to_have_count(3)
    assert all(is_a_picture(visitor.pixels(figure)) for figure in range(3))
