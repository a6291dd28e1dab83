"""Chat with SmolLM2-135M-Instruct, a small Llama, written in plain pykernels.

    python serve.py run examples/chat.py [--4-bit] [QUESTION ...]

Or drop this file on the playground, and edit QUESTIONS. It downloads 270 MB.
"""

import asyncio
import json
import sys
from pathlib import Path

import numpy as np

import pykernels as pk

QUESTIONS = ["What is a GPU good for?", "Say that in one sentence."]
REPOSITORY = "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/"
SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
OPENING = f"<|im_start|>system\n{SYSTEM}"
TURN = "<|im_end|>\n<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"
LONGEST_REPLY = 256  # tokens


def rotate(x, cos, sin):
    """Turns the pairs of features that lie half a head apart."""
    return x * cos + pk.roll(x, x.shape[-1] // 2, axis=-1) * sin


class Llama:
    """No shape depends on the position, so pk.jit traces `feed` and `step` once each."""

    def __init__(self, config, weights, context=1024, chunk=32):
        if config.get("rope_scaling") or len(weights) != 9 * config["num_hidden_layers"] + 2:
            raise ValueError("this Llama has tied embeddings, no biases and no scaled positions")
        self.config, self.weights, self.context, self.chunk = config, weights, context, chunk
        size = config["hidden_size"] // config["num_attention_heads"]
        rates = config["rope_theta"] ** -(np.arange(0, size, 2) / size)
        self.rates = pk.asarray(np.concatenate([-rates, rates]), pk.float32)
        shape = (context, config["num_key_value_heads"], size)
        layers = range(config["num_hidden_layers"])
        self.cache = [(pk.zeros(shape), pk.zeros(shape)) for _ in layers]
        self.feed, self.step = pk.jit(self.feed), pk.jit(self.step)

    def linear(self, name, x):
        return x @ self.weights[f"model.{name}.weight"].T

    def norm(self, name, x):
        squares = (x * x).mean(-1, keepdims=True) + self.config["rms_norm_eps"]
        return x / pk.sqrt(squares) * self.weights[f"model.{name}.weight"]

    def attend(self, name, x, keys, values, positions, turn, is_visible):
        _, groups, size = keys.shape
        q, k, v = (self.linear(f"{name}.{c}_proj", x).reshape(len(x), -1, size) for c in "qkv")
        keys[positions], values[positions] = rotate(k, *turn), v
        # The heads of a group share their keys and values.
        q = rotate(q, *turn).reshape(len(x), groups, -1, size).transpose(1, 2, 0, 3)
        k, v = (each.transpose(1, 0, 2)[:, None] for each in (keys, values))
        heard = pk.nn.attention(q, k, v, is_visible)
        return self.linear(f"{name}.o_proj", heard.transpose(2, 0, 1, 3).reshape(x.shape))

    def think(self, name, x):
        gate, up = self.linear(f"{name}.gate_proj", x), self.linear(f"{name}.up_proj", x)
        return self.linear(f"{name}.down_proj", pk.nn.silu(gate) * up)

    def forward(self, cache, tokens, positions):
        """The tokens' last hidden states. Their keys and values are written into the cache."""
        angles = positions[:, None, None] * self.rates
        turn = pk.cos(angles), pk.sin(angles)
        is_visible = pk.arange(self.context) <= positions[:, None]
        x = self.weights["model.embed_tokens.weight"][tokens]
        for number, (keys, values) in enumerate(cache):
            layer = f"layers.{number}"
            h = self.norm(f"{layer}.input_layernorm", x)
            x = x + self.attend(f"{layer}.self_attn", h, keys, values, positions, turn, is_visible)
            x = x + self.think(f"{layer}.mlp", self.norm(f"{layer}.post_attention_layernorm", x))
        return self.norm("norm", x)

    def feed(self, cache, tokens, positions):
        self.forward(cache, tokens, positions)

    def step(self, cache, token, position):
        logits = self.linear("embed_tokens", self.forward(cache, token, position))
        return logits.argmax(-1), position + 1, logits

    def start(self, ids):
        """Fills the cache from a prompt, and gives its last token and that token's position."""
        if not 0 < len(ids) <= self.context:
            raise ValueError(f"the cache holds 1 to {self.context} tokens, not {len(ids)}")
        # What the padding leaves in the cache is overwritten before any token can see it.
        padded = np.pad(ids, (0, self.chunk))
        for first in range(0, len(ids) - 1, self.chunk):
            positions = np.arange(first, min(first + self.chunk, self.context))
            self.feed(self.cache, pk.asarray(padded[positions]), pk.asarray(positions))
        return pk.asarray(ids[-1:]), pk.asarray([len(ids) - 1])

    async def generate(self, ids, count):
        """Yields the likeliest tokens, until the reply ends or the cache is full."""
        token, position, _ = self.step(self.cache, *self.start(ids))
        for left in reversed(range(min(count, self.context + 1 - len(ids)))):
            read = asyncio.ensure_future(token.numpy_async())
            await asyncio.sleep(0)  # queues the read ahead of the next step, which hides its wait
            if left:
                token, position, _ = self.step(self.cache, token, position)
            chosen = (await read).item()
            if chosen == self.config["eos_token_id"]:
                return
            yield chosen


async def find(name):
    """A copy that was dropped on the page, or given by --input, spares the download."""
    dots = 0

    def progress(received, total):
        nonlocal dots
        if received > dots * 10e6:
            print(".", end="", flush=True)
            dots += 1

    is_here = Path(name).is_file()
    return Path(name) if is_here else await pk.fetch(REPOSITORY + name, progress=progress)


async def chat(model, tokenizer, questions):
    history = OPENING
    for question in questions:
        print(f"\n\n> {question}\n")
        history += TURN.format(question)
        tokens = model.generate(tokenizer.encode(history), LONGEST_REPLY)
        async for piece in tokenizer.stream(tokens):
            print(piece, end="", flush=True)
            history += piece
    print()


if __name__ == "__main__":
    bits = 4 if pk.toggle("4-bit weights", "--4-bit" in sys.argv) else None
    print(f"Loading SmolLM2 in {bits or 16} bits", end="", flush=True)
    config = json.loads((await find("config.json")).read_text())
    tokenizer = await pk.load_tokenizer(await find("tokenizer.json"))
    model = Llama(config, pk.load(await find("model.safetensors"), bits=bits))
    await chat(model, tokenizer, [word for word in sys.argv[1:] if word != "--4-bit"] or QUESTIONS)
