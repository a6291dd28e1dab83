"""The Python time of a decoder's step at a new length, and at one that has a trace of its own.

python tests/models/references/decoders.py FOLDER --published
python serve.py run --input FOLDER/gpt2.onnx --input FOLDER/gpt2.npz benchmarks/growing_speed.py
"""

import statistics
import time

import numpy as np

import pykernels as pk

TRACED_STEPS, SETTLING_CALLS = 3, 20

model, arrays = pk.onnx.load("gpt2.onnx"), dict(np.load("gpt2.npz"))


def named(group):
    return {k.partition("/")[2]: arrays[k] for k in arrays if k.startswith(f"{group}/")}


def timed(inputs):
    start = time.perf_counter()
    logits, *cache = model(**inputs).values()
    milliseconds = 1000 * (time.perf_counter() - start)
    return milliseconds, logits.numpy(), cache


past, new, errors = named("past"), [], []
for step, expected in enumerate(named("result").values()):
    if step == TRACED_STEPS:
        before = pk.stats().compilations
    inputs = named(step) | past
    milliseconds, logits, cache = timed(inputs)
    past = dict(zip(past, cache, strict=True))
    new.append(milliseconds)
    errors.append(abs(logits - expected).max())
compiled = pk.stats().compilations - before
known = [timed(inputs)[0] for _ in range(2 * SETTLING_CALLS)][SETTLING_CALLS:]

print(pk.device_info().backend, "on", pk.device_info().renderer)
print("traced steps:", ", ".join(f"{each:.0f}" for each in new[:TRACED_STEPS]), "ms")
print(f"a new length: {statistics.median(new[TRACED_STEPS:]):.2f} ms, {compiled} shaders compiled")
print(f"a known length: {statistics.median(known):.2f} ms")
print(f"the logits are within {max(errors):.1e} of onnxruntime's")
