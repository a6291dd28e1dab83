"""The classifier example, and the download that it offers."""

import json

import numpy as np
import onnx.parser
import pytest
from model_host import File, hosting
from playwright.sync_api import expect

from pykernels.host.cache import PROJECT_ROOT

from .visitor import encode, on

EXAMPLE = (PROJECT_ROOT / "webapp" / "examples" / "classify.py").read_text("utf-8")
COLOUR = np.uint8([100, 200, 50])
SCALED = (COLOUR / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
PICTURE = {"green.png": encode(np.tile(COLOUR, (30, 40, 1)))}
NAMES = {"names.txt": "\ufeffred\r\ngreen\r\nblue\r\n".encode()}

# Each gives three scores. A filter's shape is all that tells how many channels are wanted.
FILTERS = {
    3: "w = Constant<value = float[3, 3, 1, 1] {1, 0, 0, 0, 1, 0, 0, 0, 1}>()",
    1: "w = Constant<value = float[3, 1, 1, 1] {1, 2, 0}>()",
}
FIRST, LAST = "p = Identity(x)", "p = Transpose<perm = [0, 3, 1, 2]>(x)"
LOGITS, CHANCES = "y = Flatten(m)", "f = Flatten(m) y = Softmax(f)"
GREY = SCALED.mean() * np.array([1, 2, 0])
KINDS = [
    ("float[N, C, 8, 8]", FIRST, 3, CHANCES, SCALED),
    ("float[N, C, H, W]", FIRST, 1, LOGITS, GREY),
    ("float[N, H, W, C]", LAST, 3, LOGITS, SCALED),
    ("float[2, H, W, 3]", LAST, 3, CHANCES, SCALED),
    ("float[1, 8, 6, 1]", LAST, 1, LOGITS, GREY),
    ("uint8[N, 3, 8, 8]", "p = Cast<to = 1>(x)", 3, LOGITS, COLOUR.astype(float)),
]


def classifier(image, arrange=FIRST, channels=3, finish=LOGITS):
    steps = f"{FILTERS[channels]} {arrange} c = Conv(p, w) m = GlobalAveragePool(c) {finish}"
    header = '<ir_version: 10, opset_import: ["": 21]>'
    text = f"{header} colour ({image} x) => (float[N, 3] y) {{ {steps} }}"
    return {"colour.onnx": onnx.parser.parse_model(text).SerializeToString()}


def ranking(logits):
    chances = np.exp(logits) / np.exp(logits).sum()
    names = ["red", "green", "blue"]
    return " ".join(f"{chances[each]:.1%} {names[each]}" for each in np.argsort(-logits))


@on("webgl", "webgpu")
def test_a_dropped_model_classifies_a_dropped_picture(visitor):
    visitor.choose("exercises/01_map")
    assert visitor.after(visitor.give, "drop", classifier("float[N, 3, 8, 8]") | NAMES) == "done"
    expect(visitor.notice).to_contain_text("a model of x: float32[N, 3, 8, 8]")
    visitor.after(visitor.give, "drop", PICTURE)
    expect(visitor.output).to_have_text(ranking(SCALED))


@pytest.mark.slow
def test_a_models_layout_is_found_however_much_its_file_leaves_open(visitor):
    visitor.choose("classify")
    visitor.after(visitor.give, "drop", PICTURE)
    visitor.after(visitor.give, "drop", NAMES)
    for *kind, logits in KINDS:
        visitor.after(visitor.give, "drop", classifier(*kind))
        expect(visitor.output, kind[0]).to_have_text(ranking(logits))


@pytest.mark.slow
def test_a_download_waits_for_leave_and_keeps_to_its_size(visitor):
    offer = visitor.page.get_by_role("button", name="Download Notes (2.0 MB)")
    with hosting() as host:
        script = f"""files = await pk.display.offer_download("Notes", {{"{host.url}a": 2_000_000}})
print(files and files[0].stat().st_size)"""
        host.files["a"] = File(bytes(2_000_001))
        assert visitor.run(script) == "None\n"
        assert host.sent == []
        assert visitor.after(offer.click) == "failed"
        expect(visitor.output).to_contain_text("larger than the 2,000,000 bytes")
        assert visitor.run(script) == "None\n"

        host.files["a"] = File(bytes(2_000_000))
        visitor.after(offer.click)
        expect(visitor.output).to_have_text("2000000")
        bar = visitor.page.get_by_role("progressbar", name="Notes")
        expect(bar).to_have_attribute("value", "1")
        # With the file gone from memory, the browser's cache serves, and asks nothing.
        visitor.run(f"{script}\nfiles[0].unlink()")
        assert visitor.run(script) == "2000000\n"
        assert host.sent == ["a", "a"]


@pytest.mark.slow
def test_a_model_of_1000_classes_is_offered_imagenets_names(visitor):
    model = onnx.parser.parse_model(
        """<ir_version: 10, opset_import: ["": 21]> last (float[1, 1, 25, 40] x) => (float[1000] y)
        { a = Constant<value = float {0}>() b = Constant<value = float {1000}>()
          c = Constant<value = float {1}>() y = Range(a, b, c) }"""
    )
    with hosting() as host:
        names = {"id2label": {str(number): f"thing {number}" for number in range(1000)}}
        host.files["config.json"] = File(json.dumps(names).encode())
        visitor.write(EXAMPLE.replace("https://huggingface.co/{}/resolve/{}/{}", host.url + "{2}"))
        visitor.give("drop", {"last.onnx": model.SerializeToString()})
        visitor.after(visitor.press, "Run")
        expect(visitor.output).to_contain_text("63.2% class 999")
        visitor.after(visitor.press, "Download ImageNet's names (70 kB)")
        expect(visitor.output).to_contain_text("63.2% thing 999")
