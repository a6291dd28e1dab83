"""Times examples/chat.py on random weights of SmolLM2-135M's shapes. It downloads nothing.

python serve.py run --input examples/chat.py benchmarks/chat_speed.py [--bits 16] [--profile]
"""

import argparse
import gc
import json
import math
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from pyodide.code import eval_code_async

import pykernels as pk
from pykernels.backends.current import get_device

WIDTH, INNER, HEADS, GROUPS, WORDS = 576, 1536, 9, 3, 49152
LAYER = {
    "input_layernorm": (WIDTH,),
    "self_attn.q_proj": (WIDTH, WIDTH),
    "self_attn.k_proj": (WIDTH // HEADS * GROUPS, WIDTH),
    "self_attn.v_proj": (WIDTH // HEADS * GROUPS, WIDTH),
    "self_attn.o_proj": (WIDTH, WIDTH),
    "post_attention_layernorm": (WIDTH,),
    "mlp.gate_proj": (INNER, WIDTH),
    "mlp.up_proj": (INNER, WIDTH),
    "mlp.down_proj": (WIDTH, INNER),
}


def write_weights(file, layers):
    """In bfloat16, as the published file is."""
    shapes = {"embed_tokens": (WORDS, WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.{n}.{name}": shape for n in range(layers) for name, shape in LAYER.items()}
    header, end = {}, 0
    for name, shape in shapes.items():
        offsets = end, (end := end + 2 * math.prod(shape))
        header[f"model.{name}.weight"] = {"dtype": "BF16", "shape": shape, "data_offsets": offsets}
    text = json.dumps(header).encode()
    normal = np.random.default_rng(0).normal(0, 0.05, 1_000_003).astype(np.float32)
    block = (normal.view(np.uint32) >> 16).astype(np.uint16).tobytes()
    with file.open("wb") as stream:
        stream.truncate(8 + len(text) + end)
        stream.write(len(text).to_bytes(8, "little") + text)
        for start in range(0, end, len(block)):
            stream.write(block[: end - start])


def start_afresh():
    """Forget the last model's memory, and its peak."""
    gc.collect()
    device = get_device()
    device.pool.trim(0, 0)
    device.stats.peak_texture_bytes = device.stats.texture_bytes


async def arrivals(model, prompt, count):
    """The seconds until each token."""
    start = time.perf_counter()
    return [time.perf_counter() - start async for _ in model.generate(prompt, count)]


def print_profile(model):
    inputs = model.step(model.cache, *model.start([1]))[:2]
    with pk.profile() as profile:
        model.step(model.cache, *inputs)
    counts, times = Counter(), Counter()
    for draw in profile.draws:
        name = f"{', '.join(draw.operations)} {draw.shape}"
        counts[name] += 1
        times[name] += draw.milliseconds
    for name, milliseconds in times.most_common():
        print(f"{milliseconds:9.3f} ms {counts[name]:4} x {name}")


async def measure(file, bits):
    config = {
        "hidden_size": WIDTH,
        "num_attention_heads": HEADS,
        "num_key_value_heads": GROUPS,
        "num_hidden_layers": options.layers,
        "rms_norm_eps": 1e-5,
        "rope_theta": 100_000,
        "eos_token_id": None,
    }
    prompt, start = list(range(options.prompt)), time.perf_counter()
    model = chat["Llama"](config, pk.load(file, bits=None if bits == 16 else bits))
    await arrivals(model, prompt[:2], 3)
    ready = time.perf_counter() - start
    first, *later = await arrivals(model, prompt, options.tokens)
    held = pk.stats()

    inputs = model.step(model.cache, *model.start([1]))[:2]
    inputs[0].numpy()
    draws, start = pk.stats().draws, time.perf_counter()
    token, *_ = model.step(model.cache, *inputs)
    call, draws = time.perf_counter() - start, pk.stats().draws - draws
    token.numpy()
    print(
        f"{bits} bits: {len(later) / (later[-1] - first):.1f} tokens a second\n"
        f"  GPU memory peaks at {held.peak_texture_bytes / 1e6:.1f} MB, with loading, and ends at "
        f"{held.texture_bytes / 1e6:.1f} MB, {held.idle_texture_bytes / 1e6:.1f} of them idle\n"
        f"  a step is {draws} draws, and its call takes {call * 1e3:.2f} ms\n"
        f"  a prompt of {len(prompt)} tokens takes {first * 1e3:.0f} ms\n"
        f"  from the file to the first tokens takes {ready:.1f} s"
    )
    if options.profile:
        print_profile(model)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--bits", type=int, nargs="+", default=[16, 4])
parser.add_argument("--layers", type=int, default=30)
parser.add_argument("--prompt", type=int, default=896, help="its tokens")
parser.add_argument("--tokens", type=int, default=128, help="to generate")
parser.add_argument("--profile", action="store_true", help="list the draws of a step")
options = parser.parse_args()

await eval_code_async(Path("chat.py").read_text(), chat := {"__name__": "chat"}, filename="chat.py")
print(f"{pk.device_info().backend} on {pk.device_info().renderer}")
with tempfile.TemporaryDirectory() as folder:
    write_weights(file := Path(folder, "model.safetensors"), options.layers)
    for bits in options.bits:
        start_afresh()
        await measure(file, bits)
