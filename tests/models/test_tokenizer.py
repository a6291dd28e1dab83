"""pk.load_tokenizer, against the `tokenizers` package."""

import functools
import json
from pathlib import Path

import js
import numpy as np
import pytest
from pyodide.ffi import run_sync

import pykernels as pk

CASES = json.loads(Path("token_ids.json").read_text())


@functools.cache
def load(name):
    return run_sync(pk.load_tokenizer(f"{name}_tokenizer.json"))


def streamed(tokenizer, ids, **options):
    async def arriving():
        for token in ids:
            yield token

    async def collect():
        return [piece async for piece in tokenizer.stream(arriving(), **options)]

    return run_sync(collect())


@pytest.mark.parametrize("name", CASES)
def test_awkward_text(name):
    tokenizer = load(name)
    for case in CASES[name]:
        text, ids = case["text"], case["ids"]
        assert tokenizer.encode(text) == ids, text
        assert tokenizer.encode(text, add_special_tokens=False) == case["bare_ids"], text
        assert tokenizer.decode(ids) == "".join(streamed(tokenizer, ids)) == case["decoded"]
        pieces = streamed(tokenizer, ids, skip_special_tokens=False)
        assert tokenizer.decode(ids, skip_special_tokens=False) == case["spelled"]
        assert "".join(pieces) == case["spelled"]


def test_a_stream_gives_each_character_as_soon_as_it_is_whole():
    tokenizer = load("smollm2")
    ids = tokenizer.encode("a🦜𠀀 cat")
    assert len(ids) > 4
    assert streamed(tokenizer, ids) == ["a", "🦜", "𠀀", " cat"]
    assert streamed(tokenizer, ids[:2]) == ["a", "\ufffd"]


def test_ids_may_be_arrays():
    tokenizer = load("minilm")
    ids = tokenizer.encode("two cats")
    assert tokenizer.decode(np.array(ids)) == tokenizer.decode(pk.asarray(ids)) == "two cats"


@pytest.mark.parametrize(
    ("method", "argument", "error", "words"),
    [
        ("encode", ["a", "b"], TypeError, "one str, not list"),
        ("encode", "\ud83d", UnicodeEncodeError, "surrogates"),
        ("decode", [5, 30522], ValueError, "id 30522"),
        ("decode", [-1], ValueError, "id -1"),
        ("decode", [1.5], TypeError, "float"),
    ],
)
def test_bad_arguments(method, argument, error, words):
    with pytest.raises(error, match=words):
        getattr(load("minilm"), method)(argument)


@pytest.mark.parametrize("content", [b"", b"<!doctype html>", b'{"vocab_size": 5}', b"\xff\x00"])
def test_another_file_is_refused(content):
    with pytest.raises(ValueError, match=r"needs a tokenizer\.json, but this file starts with"):
        run_sync(pk.load_tokenizer(content))


def test_a_byte_order_mark_is_skipped():
    content = b"\xef\xbb\xbf" + Path("minilm_tokenizer.json").read_bytes()
    assert run_sync(pk.load_tokenizer(content)).encode("") == [101, 102]


def test_an_embedder_names_the_library(monkeypatch):
    monkeypatch.setattr(js, "pykernelsTokenizers", None)
    content = Path("minilm_tokenizer.json").read_bytes()
    library = "../../runtime/tokenizers/tokenizers.min.mjs"  # from the worker's script
    assert run_sync(pk.load_tokenizer(content, library=library)).encode("") == [101, 102]
    with pytest.raises(OSError, match=r"missing\.mjs could not be imported"):
        run_sync(pk.load_tokenizer(content, library="missing.mjs"))
