"""The founding kernels on a photograph: it lights up where a colour differs from a nearby one.

python serve.py run --input photo.npy --output out webapp/examples/photo_pipeline.py photo.npy
"""

import sys

import numpy as np

import pykernels as pk


def stylize(photo):
    """From (height, width, 3) bytes to (height, width, 3) bytes."""
    padded = pk.pad(photo, ((1, 1), (1, 1), (0, 0)), mode="reflect") / 255
    colours = pk.nn.local_response_norm(padded, depth_radius=2, bias=0.05, alpha=1.0, beta=0.5)
    change = (colours[2:, 2:] - colours[:-2, :-2]) ** 2
    level = pk.log(pk.clip(change, 1e-4, 1e-1))
    return (255 * (level - np.log(1e-4)) / np.log(1e3) + 0.5).astype(pk.uint8)


if __name__ == "__main__":
    result = stylize(pk.asarray(np.load(sys.argv[1])))
    for draw in pk.explain(result).draws:
        print(draw.shape, ", ".join(draw.operations))
    np.save("stylized.npy", result.numpy())
