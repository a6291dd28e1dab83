"""Loading ONNX files, sound and otherwise."""

import pickle
import random
import tracemalloc
from pathlib import Path

import js
import numpy as np
import pytest
from pyodide.ffi import run_sync, to_js

import pykernels as pk

CONTENT = pickle.loads(Path("onnx_models.pickle").read_bytes())
FILES = CONTENT["files"]
SOUND = CONTENT["models"]["encoder"][0]
WEIGHTS = [1, -2, 0.5, 3]
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a21\nsize 12345\n"


def saved(folder, content):
    (path := folder / "model.onnx").write_bytes(content)
    return path


@pytest.mark.parametrize("kind", ["floats", "doubles", "halves", "bfloats"])
def test_weights_may_be_listed_rather_than_raw(kind):
    assert pk.onnx.load(memoryview(FILES[f"listed_{kind}"]))()["y"].tolist() == WEIGHTS


def test_one_error_lists_all_that_is_unsupported():
    with pytest.raises(pk.onnx.UnsupportedModelError) as caught:
        pk.onnx.load(FILES["unsupported"])
    for part in (
        "Unique (2 times)",
        "com.example.Magic",
        "Col2Im",
        "com.microsoft.Attention with do_rotary=1",
        "com.microsoft.MultiHeadAttention with 9 inputs",
        "Relu with the attribute slope",
        "Pad with mode='mirror'",
        "Add with 1 inputs",
        "string tensors",
        "float8 tensors",
    ):
        assert part in str(caught.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (LFS_POINTER, "Git LFS pointer"),
        (b"\n<!DOCTYPE html><html>Not found</html>", "web page"),
        (b"PK\x03\x04archive/data.pkl", "zip archive"),
        (SOUND[:500], "500 bytes is cut short"),
        (FILES["future"], "opset 999"),
        (FILES["cycle"], "Add node 'a' reads 'y' before it is made"),
        (FILES["recursion"], "the function F calls itself"),
        (FILES["bad_constant"], "corrupt: the Reshape node 'y' fails"),
        (FILES["huge_constant"], "ConstantOfShape node 'y' fails.*limit"),
        (FILES["claims_too_much"], "needs 2,147,483,648 bytes, but it has 16"),
        (FILES["claims_the_impossible"], "claims the shape"),
        (FILES["negative_size"], "claims the shape"),
        (FILES["external_length"], "needs 16 bytes, but it has 1,000,000,000,000"),
        (FILES["external_offset"], "its offset is '-8'"),
        (FILES["external"], "load it by its path"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause_and_allocates_nothing(content, cause):
    pk.onnx.load(SOUND)  # so that imports are not counted
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=cause):
            pk.onnx.load(content)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


def test_a_file_cut_anywhere_is_refused():
    for length in [*range(1, len(SOUND), 23), *range(len(SOUND) - 8, len(SOUND))]:
        with pytest.raises(ValueError, match="cut short"):
            pk.onnx.load(SOUND[:length])


@pytest.mark.parametrize("trials", [60, pytest.param(1500, marks=pytest.mark.slow)])
def test_a_damaged_file_loads_or_is_a_value_error(trials):
    chance, refused = random.Random(trials), 0
    for _ in range(trials):
        content = bytearray(chance.choice(list(CONTENT["models"].values()))[0])
        content[chance.randrange(min(len(content), 600))] ^= 1 << chance.randrange(8)
        try:
            pk.onnx.load(content)
        except ValueError:
            refused += 1
    assert refused > trials / 2


def test_external_data(tmp_path):
    path, data = saved(tmp_path, FILES["external"]), tmp_path / "data" / "weights #1.bin"
    with pytest.raises(ValueError, match=r"weights #1\.bin' is missing"):
        pk.onnx.load(path)
    data.parent.mkdir()
    for content, cause in ((bytes(20), "cut short: it has 20 bytes"), (LFS_POINTER, "LFS pointer")):
        data.write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            pk.onnx.load(path)
    np.float32([9, 9, *WEIGHTS, 9]).tofile(data)
    assert pk.onnx.load(str(path))()["y"].tolist() == WEIGHTS


@pytest.mark.parametrize("location", CONTENT["outside"])
def test_external_data_stays_in_the_folder(tmp_path, location):
    (tmp_path / "secret.bin").write_bytes(bytes(16))
    (tmp_path / "model" / "a").mkdir(parents=True)
    with pytest.raises(ValueError, match="not a file inside the model's folder"):
        pk.onnx.load(saved(tmp_path / "model", CONTENT["outside"][location]))


def test_external_data_cannot_leave_by_a_link(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "weights #1.bin").write_bytes(bytes(24))
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "data").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(ValueError, match="links outside"):
        pk.onnx.load(saved(tmp_path / "model", FILES["external"]))


def test_what_is_not_a_file():
    with pytest.raises(TypeError, match="a path or bytes, not int"):
        pk.onnx.load(3)
    with pytest.raises(FileNotFoundError):
        pk.onnx.load("absent.onnx")
    with pytest.raises(ValueError, match="load_url"):
        pk.onnx.load(f"{js.location.origin}/model.onnx")


def test_load_url_reports_progress():
    content, reports = FILES["listed_floats"], []
    url = js.URL.createObjectURL(js.Blob.new(to_js([content])))
    model = run_sync(pk.onnx.load_url(url, progress=lambda *counts: reports.append(counts)))
    assert model()["y"].tolist() == WEIGHTS
    assert reports[-1] == (len(content), len(content))
    js.URL.revokeObjectURL(url)
    with pytest.raises(OSError, match="could not be downloaded"):
        run_sync(pk.onnx.load_url(url))
    with pytest.raises(OSError, match=r"absent\.onnx answered 404"):
        run_sync(pk.onnx.load_url("absent.onnx"))
