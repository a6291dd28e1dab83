"""Photo pipeline: five kernels light up the edges between colours.

Drop or paste a picture of your own.
"""

import math

import pykernels as pk


def stylize(photo):
    """From (height, width, 3) bytes to (height, width, 3) bytes."""
    padded = pk.pad(photo, ((1, 1), (1, 1), (0, 0)), mode="reflect") / 255
    colours = pk.nn.local_response_norm(
        padded, depth_radius=2, bias=0.05, alpha=1.0, beta=0.5
    )
    change = (colours[2:, 2:] - colours[:-2, :-2]) ** 2
    level = pk.log(1e4 * pk.clip(change, 1e-4, 1e-1)) / math.log(1e3)
    return (255 * level + 0.5).astype(pk.uint8)


photo = pk.picture()
pk.show(stylize(photo), title="Edges")
pk.show(photo, title="Original")
