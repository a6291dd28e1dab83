"""Against the files of the safetensors package, which references/safetensors_files.py writes."""

import gc
import io
import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from support import assert_identical, counting, sample

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.ops.nn import quantization


@pytest.mark.parametrize(("stem", "count"), [("dtypes", 16), ("bfloat16", 3)])
def test_the_packages_files_load_bit_for_bit(stem, count):
    arrays, expected = pk.load(f"{stem}.safetensors"), np.load("safetensors.npz")
    assert len(arrays) == count
    for name, array in arrays.items():
        assert isinstance(array, pk.Array)
        assert (array.dtype, array.shape) == (expected[name].dtype, expected[name].shape)
        assert array.tobytes() == expected[name].tobytes(), name


def test_bfloat16_stays_at_its_size():
    def bytes_in_use():
        return (stats := pk.stats()).texture_bytes - stats.idle_texture_bytes

    gc.collect()
    before = bytes_in_use()
    weights = pk.load("bfloat16.safetensors")["bfloat16"]
    weights.numpy()
    assert bytes_in_use() - before == 2 * weights.size


def test_a_saved_file_is_the_one_that_the_package_writes(tmp_path):
    pk.save_safetensors(tmp_path / "ours", pk.load("dtypes.safetensors"))
    assert (tmp_path / "ours").read_bytes() == Path("dtypes.safetensors").read_bytes()
    assert list(tmp_path.iterdir()) == [tmp_path / "ours"]


def test_views_and_host_data_keep_their_values_and_order():
    data = np.arange(6, dtype=np.float32).reshape(2, 3)
    arrays = {"[" * 20: np.uint8([1, 2, 3]), "view": pk.asarray(data).T, "rate": 0.1}
    arrays |= {"fortran": data.T, "swapped": data.astype(">f4")}
    pk.save_safetensors(file := io.BytesIO(), arrays)
    loaded = pk.load(io.BytesIO(file.getvalue()))
    assert list(loaded) == list(arrays)
    for name, expected in {"view": data.T, "fortran": data.T, "swapped": data}.items():
        assert_identical(loaded[name], expected)
    assert (loaded["[" * 20].tolist(), loaded["rate"].item()) == ([1, 2, 3], 0.1)


def test_the_heap_holds_one_tensor_at_a_time(tmp_path):
    path, size = tmp_path / "large.safetensors", 2**20
    arrays = {str(number): pk.asarray(np.full(size, number, np.uint8)) for number in range(8)}
    for move, most in [(lambda: pk.save_safetensors(path, arrays), 3), (lambda: pk.load(path), 1)]:
        move()  # which imports
        tracemalloc.start()
        loaded = move()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert size <= peak < (most + 0.5) * size
    assert [np.unique(x.numpy()).tolist() for x in loaded.values()] == [[n] for n in range(8)]


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "bits"), [((509, 255), 4), ((512, 256), 8)])
def test_matrices_are_quantized_in_pieces_as_they_load(shape, bits, monkeypatch, tmp_path):
    monkeypatch.setattr(quantization, "_PIECE", 2**13)
    monkeypatch.setattr("pykernels.ops.array._BYTES_TO_WRITE_IN_PLACE", 2**15)
    w, others = sample(shape), {"bias": sample(9), "ids": sample((3, 3), np.int32)}
    pk.save_safetensors(path := tmp_path / "w", {"w": w, "none": w[:, :0], **others})
    gc.collect()
    get_device().pool.trim(0, 0)
    get_device().stats.peak_texture_bytes = before = pk.stats().texture_bytes
    loaded, held = pk.load(path, bits=bits), pk.stats()
    assert held.texture_bytes - before < (bits / 8 + 0.25) * w.size
    assert held.peak_texture_bytes - before < 0.8 * w.nbytes
    assert_identical(loaded["w"], pk.nn.quantize(w, bits, axis=-1).numpy())
    assert loaded["none"].shape == (shape[0], 0)
    for name, values in others.items():
        assert_identical(loaded[name], values)


def test_bits_are_chosen_by_name_and_checked_before_any_upload(tmp_path):
    w = sample((5, 72))
    pk.save_safetensors(path := tmp_path / "w", {"exact": w, "small": w})
    loaded = pk.load(path, bits={"small": 4}.get)
    assert_identical(loaded["exact"], w)
    assert_identical(loaded["small"], pk.nn.quantize(w, 4, axis=-1).numpy())
    with counting() as change:
        for bits in (16, {"small": 3}.get):
            with pytest.raises(ValueError, match="load: bits must be 4 or 8"):
                pk.load(path, bits=bits)
        with pytest.raises(ValueError, match="needs a safetensors file"):
            pk.load("safetensors.npz", bits=4)
    assert change.uploads == 0


def tensor(start=0, end=8, dtype="F32", shape=(2,)):
    return {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}


def file_of(header, data=bytes(8)):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def after_a_sound_one(fields, size=16):
    return file_of({"a": tensor(), "b": fields}, bytes(size))


DAMAGED = {
    "cut short, at 0 bytes": b"",
    "cut short, at 20 bytes, inside a header": file_of({"a": tensor()})[:20],
    "cut short: its header describes 16 bytes of data, not 15": after_a_sound_one(
        tensor(8, 16), 15
    ),
    "cut short: its header describes 4,294,967,304": after_a_sound_one(
        tensor(8, 8 + 2**32, shape=[2**30])
    ),
    "too long": after_a_sound_one(tensor(8, 16), 17),
    "header claims 18,446": b"\xff" * 8 + b"{}",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\n",
    "web page": b"<!DOCTYPE html><title>404</title>",
    r"not JSON \(Expecting": file_of(b'{"a":'),
    r"not JSON \('utf-8'": file_of(b'{"\xff":1}'),
    "nested more than": file_of(b'{"a":' * 100_000),
    "not a JSON object": file_of([]),
    "'a' more than once": file_of(b'{"a":1,"a":2}'),
    "'b' needs a dtype": after_a_sound_one({"shape": [2]}),
    "a shape and two offsets from 0 up": after_a_sound_one(tensor(8, 16, shape=[-1, -2])),
    "two offsets": after_a_sound_one(tensor(8.0, 16)),
    "'b' is F8_E4M3": after_a_sound_one(tensor(8, 16, "F8_E4M3", [8])),
    "limits are 8 axes": after_a_sound_one(tensor(8, 16, shape=[2] + [1] * 8)),
    "'b' has shape .0, 1099511627776": after_a_sound_one(tensor(8, 8, shape=[0, 2**40]), 8),
    "takes 4,000 bytes, but its offsets give it 8": after_a_sound_one(tensor(8, 16, shape=[1000])),
    "'b' overlaps": after_a_sound_one(tensor(4, 12), 12),
    "'b' comes after a gap": after_a_sound_one(tensor(12, 20), 20),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_cut_or_lying_file_is_refused_before_any_upload(cause, tmp_path):
    (path := tmp_path / "bad.safetensors").write_bytes(DAMAGED[cause])
    with counting() as change, pytest.raises(ValueError, match=f"bad.safetensors.*{cause}"):
        pk.load(path)
    assert change.uploads == 0


def test_any_byte_but_zero_is_true():
    file = io.BytesIO(file_of({"a": tensor(0, 3, "BOOL", [3])}, bytes([0, 1, 7])))
    assert pk.load(file)["a"].tobytes() == bytes([0, 1, 1])


@pytest.mark.parametrize(
    ("arrays", "error", "message"),
    [
        (lambda x: [x], TypeError, "dict of arrays, not a list"),
        (lambda x: {"a": x, "b": {"c": x}}, TypeError, "'b' is a dict"),
        (lambda x: {"a": x, 1: x}, TypeError, "names are strings, not 1"),
        (lambda x: {"a": np.ma.array([1, 2], mask=[0, 1])}, TypeError, "lose its mask"),
        (lambda x: {"__metadata__": x}, ValueError, "reserves"),
        (lambda x: {"a": x, "b": np.zeros(1, complex)}, TypeError, "no complex128, which 'b'"),
        (lambda x: {"a": x, "b": x[x.astype(pk.int32)]}, IndexError, "7"),
    ],
)
def test_a_failed_save_leaves_the_old_file(arrays, error, message, tmp_path):
    (path := tmp_path / "old.safetensors").write_bytes(b"old")
    with pytest.raises(error, match=message):
        pk.save_safetensors(path, arrays(pk.asarray([0.0, 7])))
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")
