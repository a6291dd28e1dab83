"""Compares examples/chat.py with what references/llama.py wrote. As a script, it checks SmolLM2.

python tests/models/references/llama.py .cache --published
python serve.py run --input .cache/llama --input examples/chat.py tests/models/check_chat.py
"""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from pyodide.code import eval_code_async
from pyodide.ffi import run_sync

import pykernels as pk

FOLDER = Path("llama").absolute()
SOURCE = Path("chat.py").read_text()
CONFIG = json.loads((FOLDER / "config.json").read_text())
EXPECTED = dict(np.load(FOLDER / "expected.npz"))
PROMPT, TOKENS = EXPECTED["prompt"].tolist(), EXPECTED["tokens"].tolist()

run_sync(eval_code_async(SOURCE, names := {"__name__": "chat"}, filename="chat.py"))
example = SimpleNamespace(**names)


def load(bits=None, **sizes):
    return example.Llama(CONFIG, pk.load(FOLDER / "model.safetensors", bits=bits), **sizes)


def generate(model, prompt, count):
    async def collect():
        return [token async for token in model.generate(prompt, count)]

    return run_sync(collect())


def greedy_logits(model, prompt, count):
    (token, position), rows = model.start(prompt), []
    for _ in range(count):
        token, position, logits = model.step(model.cache, token, position)
        rows.append(logits.numpy())
    return np.concatenate(rows)


if __name__ == "__main__":
    logits = greedy_logits(load(), PROMPT, len(TOKENS))
    error, peak = abs(logits - EXPECTED["logits"]).max(), pk.stats().peak_texture_bytes
    print(f"{pk.device_info().backend}: logits within {error:.1e}, in {peak / 1e6:.1f} MB")
    tokenizer = run_sync(pk.load_tokenizer(FOLDER / "tokenizer.json"))
    print(tokenizer.decode(logits.argmax(1)))
    assert tokenizer.encode(example.OPENING + example.TURN.format(EXPECTED["question"])) == PROMPT
    assert logits.argmax(1).tolist() == TOKENS
    assert error < 1e-2
    assert peak <= 330e6
