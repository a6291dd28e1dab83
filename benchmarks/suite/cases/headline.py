"""The cases that have a target of their own, at sizes where the GPU's time is what counts."""

from dataclasses import replace

import pykernels as pk

from ..case import IS_WEBGPU, aiming, sized
from . import first_call, founding, multiples, networks, ordering, reductions, windows
from .linalg import attention, factorization, product, qr, square
from .movement import transpose_case
from .signal import fourier_case

SMALL, MEDIUM, LARGE = sized((1024, 2048, 4096), (32, 64, 128))
SQUARE, MILLION = (LARGE, LARGE), SMALL * SMALL
BATCH, SIDE, CHANNELS = sized((8, 56, 64), (1, 8, 8))
# (input, window, outputs, stride): 3x3, 1x1, depthwise, and a stem.
LAYERS = [
    ((BATCH, SIDE, SIDE, CHANNELS), 3, CHANNELS, 1),
    ((BATCH, SIDE, SIDE, CHANNELS), 1, 4 * CHANNELS, 1),
    ((4 * BATCH, SIDE, SIDE, 2 * CHANNELS), 3, None, 1),
    ((BATCH, 4 * SIDE, 4 * SIDE, 3), 7, CHANNELS, 2),
]
clip, add, _ = founding.matrix_cases(SQUARE)
lrn, mirror_pad, _ = founding.image_cases(sized((16, 128, 128, 64), (1, 16, 16, 16)))
CHECKED = [
    factorization("solve", (SMALL, SMALL), (SMALL,)),
    factorization("inv", (SMALL, SMALL)),
    factorization("cholesky", (SMALL, SMALL)),
]
# A plain call waits for the GPU, to raise at once as NumPy does. A product never waits.
JITTED = [
    replace(c, name=f"{c.name}, jit", pykernels=pk.jit(c.pykernels), jax=None) for c in CHECKED
]
FACTORIZATIONS = [*CHECKED, *JITTED, qr((SMALL, SMALL))]
PRODUCT = replace(product(*square(SMALL)), name="a product of that size")

CASES = [
    *aiming(1.5, first_call.COLD),
    *aiming(1.3, product(*square(SMALL)), product(*square(MEDIUM))),
    *aiming(1.3, product(*square(LARGE)), least_of_limit=0.6),
    *aiming(1.3, product((SMALL - 24, SMALL - 1), (SMALL - 1, SMALL - 23))),
    *aiming(
        1.2,
        product((SMALL // 32, LARGE), SQUARE),
        product((SMALL // 16, 4 * LARGE), (4 * LARGE, SMALL // 16)),
        product(*[sized((256, 128, 128), (4, 16, 16))] * 2),
        product((1, LARGE), SQUARE),
        product(SQUARE, (LARGE, 1)),
    ),
    *aiming(1.5, *(windows.layer(*layer) for layer in LAYERS)),
    *aiming(1.5, *(windows.gradient(of, *x) for x in LAYERS for of in ("input", "filter"))),
    *aiming(1.3, clip, add, lrn, mirror_pad, enough_of_limit=0.8),
    *aiming(
        1.5,
        *(reductions.reduction_case(n, SQUARE, a) for n in ("sum", "argMax") for a in (0, 1, None)),
        reductions.softmax_case(SQUARE),
        reductions.layer_norm_case(SQUARE),
    ),
    *aiming(3, transpose_case(SQUARE), *(reductions.cumsum_case(SQUARE, a) for a in (0, 1))),
    *aiming(
        2,
        ordering.sort_case(MILLION),
        ordering.top_k_case((MILLION,), 10),
        ordering.top_k_case((SMALL // 16, 8 * LARGE), 50),
        # On WebGL, TensorFlow.js's work is outputs times updates.
        ordering.scatter_add_case(MILLION if IS_WEBGPU else MILLION // 16),
        ordering.histogram_case(4 * MILLION, 256),
        fourier_case("fft", (SMALL // 4, LARGE)),
        attention(*sized((12, 1024, 64), (2, 64, 64))),
        *networks.CASES,
    ),
    *aiming(1, *FACTORIZATIONS, yardstick=PRODUCT, most_multiple=20),
    *aiming(1, *multiples.CASES),
]
