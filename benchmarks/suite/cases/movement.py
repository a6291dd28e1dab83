"""Slices, joins, gathers and the other kernels that move about a million elements."""

import numpy as np

import pykernels as pk

from ..case import Case, label, normal
from ..onnx_models import operator

IMAGES = (4, 64, 64, 64)
BLOCKS, NO_PADDING = [2, 2], [[0, 0], [0, 0]]


def with_indices(shape, index_shape, limit):
    """Inputs: noise, and random indices below a limit."""
    random = np.random.default_rng
    return lambda: [*normal(shape)(), random(1).integers(0, limit, index_shape, np.int32)]


def in_both(name, inputs, compute, tfjs, **peers):
    """A case for `compute(xp, *arrays)`, which runs under pykernels and under NumPy."""
    return Case(name, inputs, lambda *x: compute(pk, *x), tfjs, lambda *x: compute(np, *x), **peers)


def first_of(results):
    pk.eval(*results)
    return results[0]


def transpose_case(shape):
    return in_both(
        f"Transpose {label(shape)}",
        normal(shape),
        lambda xp, x: x.T.copy(),
        "x => tf.transpose(x)",
        jax="x => x.transpose()",
        onnx=operator("Transpose"),
    )


def matrix_cases(shape):
    size, one, two = label(shape), normal(shape), normal(shape, shape)
    rows, columns = shape
    return [
        transpose_case(shape),
        in_both(
            f"Slice {size}",
            one,
            lambda xp, x: x[1:, 1:].copy(),
            "x => tf.slice(x, [1, 1], [-1, -1])",
        ),
        in_both(
            f"Concat 2 of {size} by columns",
            two,
            lambda xp, a, b: xp.concatenate([a, b], 1),
            "(a, b) => tf.concat([a, b], 1)",
        ),
        in_both(f"Pad {size}", one, lambda xp, x: xp.pad(x, 2), "x => tf.pad(x, [[2, 2], [2, 2]])"),
        in_both(
            f"Gather rows of {size}",
            with_indices(shape, rows, rows),
            lambda xp, x, i: xp.take(x, i, 0),
            "(x, i) => tf.gather(x, i)",
        ),
        in_both(
            f"Gather columns of {size}",
            with_indices(shape, columns, columns),
            lambda xp, x, i: xp.take(x, i, 1),
            "(x, i) => tf.gather(x, i, 1)",
        ),
    ]


def kernel_case(kernel, attrs, tfjs):
    def compute(x):
        return pk.run_kernel(kernel, {"x": x}, attrs)

    return Case(f"{kernel} {label(IMAGES)}", normal(IMAGES), compute, f"x => {tfjs}")


CASES = [
    *matrix_cases((1024, 1024)),
    *matrix_cases((1000, 1023)),
    in_both(
        f"Transpose {label(IMAGES)} to channels first",
        normal(IMAGES),
        lambda xp, x: x.transpose(0, 3, 1, 2).copy(),
        "x => tf.transpose(x, [0, 3, 1, 2])",
    ),
    in_both(
        "Strided slice 2048x2048",
        normal((2048, 2048)),
        lambda xp, x: x[::2, ::2].copy(),
        "x => tf.stridedSlice(x, [0, 0], [2048, 2048], [2, 2])",
    ),
    in_both(
        "Reverse 1024x1024",
        normal((1024, 1024)),
        lambda xp, x: x[::-1, ::-1].copy(),
        "x => tf.reverse(x)",
    ),
    in_both(
        "Tile 256x256 by 4x4",
        normal((256, 256)),
        lambda xp, x: xp.tile(x, (4, 4)),
        "x => tf.tile(x, [4, 4])",
    ),
    in_both("Diag 1024", normal((1024,)), lambda xp, x: xp.diag(x), "x => tf.diag(x)"),
    in_both(
        "Pack 4 of 512x512 as channels",
        normal(*[(512, 512)] * 4),
        lambda xp, *planes: xp.stack(planes, 2),
        "(...planes) => tf.stack(planes, 2)",
    ),
    Case(
        "Unpack 512x512x4 by channels",
        normal((512, 512, 4)),
        lambda x: first_of(pk.unstack(x, axis=2)),
        "x => tf.unstack(x, 2)[0]",
    ),
    Case(
        "Split 1024x1024 in 2 by columns",
        normal((1024, 1024)),
        lambda x: first_of(pk.split(x, 2, 1)),
        "x => tf.split(x, 2, 1)[0]",
    ),
    Case(
        "GatherNd 1000000 of 1024x1024",
        with_indices((1024, 1024), (10**6, 2), 1024),
        lambda x, i: pk.run_kernel("GatherNd", {"params": x, "indices": i}),
        "(x, i) => tf.gatherND(x, i)",
        lambda x, i: x[i[:, 0], i[:, 1]],
    ),
    kernel_case("DepthToSpace", {"blockSize": 2}, "tf.depthToSpace(x, 2)"),
    kernel_case(
        "SpaceToBatchND",
        {"blockShape": BLOCKS, "paddings": NO_PADDING},
        f"tf.spaceToBatchND(x, {BLOCKS}, {NO_PADDING})",
    ),
    kernel_case(
        "BatchToSpaceND",
        {"blockShape": BLOCKS, "crops": NO_PADDING},
        f"tf.batchToSpaceND(x, {BLOCKS}, {NO_PADDING})",
    ),
]
