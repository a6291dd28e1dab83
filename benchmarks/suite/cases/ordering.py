"""Sorting, searching, counting and scattering."""

import numpy as np

import pykernels as pk

from ..case import IS_SOFTWARE, Case, label, normal
from .movement import first_of, in_both

MILLION = 10**6
# TensorFlow.js's scatter takes outputs times updates, which is minutes without a GPU.
UPDATES = 10_000 if IS_SOFTWARE else 100_000
SORTED_ROWS = (128 if IS_SOFTWARE else 1024, 1024)


def integers(limit, shape, seed=0):
    return np.random.default_rng(seed).integers(0, limit, shape, np.int32)


def noise(shape):
    return normal(shape)()[0]


def top_k_case(shape, k):
    """TensorFlow.js would hand short rows to the CPU, which is slower."""
    return Case(
        f"Top {k} of {label(shape)}",
        normal(shape),
        lambda x: first_of(pk.top_k(x, k)),
        f"""x => {{
            tf.env().set("TOPK_LAST_DIM_CPU_HANDOFF_SIZE_THRESHOLD", 0);
            tf.env().set("TOPK_K_CPU_HANDOFF_THRESHOLD", {k});
            return tf.topk(x, {k}).values;
        }}""",
        lambda x: np.sort(np.partition(x, -k)[..., -k:])[..., ::-1],
        jax=f"x => jax.lax.topK(x, {k})",
    )


def sort_case(size):
    name = f"Sort {size}"
    return in_both(name, normal(size), lambda xp, x: xp.sort(x), None, jax="x => np.sort(x)")


def histogram_case(size, bins):
    return in_both(
        f"Histogram of {size} in {bins} bins",
        lambda: [np.random.default_rng(0).random(size, np.float32)],
        lambda xp, x: xp.histogram(x, bins, (0, 1))[0],
        f"x => tf.bincount(tf.cast(tf.mul(x, {bins}), 'int32'), tf.zeros([0]), {bins})",
    )


def add_at(indices, updates):
    totals = np.zeros(len(updates), np.float32)
    np.add.at(totals, indices[:, 0], updates)
    return totals


def kernel_case(title, kernel, names, inputs, attrs, tfjs, numpy=None):
    def compute(*arrays):
        results = pk.run_kernel(kernel, dict(zip(names, arrays, strict=True)), attrs)
        return first_of(results) if isinstance(results, list) else results

    return Case(f"{kernel} {title}", inputs, compute, f"({', '.join(names)}) => {tfjs}", numpy)


def scatter_add_case(size):
    return kernel_case(
        f"add of {size} into {size}",
        "ScatterNd",
        ("indices", "updates"),
        lambda: [integers(size, (size, 1)), noise((size,))],
        {"shape": [size]},
        f"tf.scatterND(indices, updates, [{size}])",
        add_at,
    )


def bincount_case(kernel, shape, size, is_weighted):
    return kernel_case(
        f"{label(shape)} into {size}{', weighted' * is_weighted}",
        kernel,
        ("x", "weights"),
        lambda: [integers(size, shape), noise(shape if is_weighted else (0,))],
        {"size": size},
        f"tf.{kernel[0].lower()}{kernel[1:]}(x, weights, {size})",
        lambda x, weights: [
            np.bincount(row, weights if is_weighted else None, size) for row in np.atleast_2d(x)
        ],
    )


def segment_case(kernel):
    return kernel_case(
        "16384x64 into 1024",
        kernel,
        ("data", "indices", "segmentIds"),
        lambda: [noise((16384, 64)), integers(16384, 16384), np.sort(integers(1024, 16384))],
        {},
        f"tf.sparse.s{kernel[1:]}(data, indices, segmentIds)",
    )


def distinct(limit, count):
    return np.random.default_rng(0).permutation(limit)[:count, None].astype(np.int32)


CASES = [
    top_k_case((MILLION,), 10),
    top_k_case((1000, 1023), 5),
    top_k_case((8 if IS_SOFTWARE else 32, 32000), 50),
    sort_case(MILLION),
    in_both(
        f"Sort {label(SORTED_ROWS)}",
        normal(SORTED_ROWS),
        lambda xp, x: xp.sort(x),
        """x => {
            tf.env().set("TOPK_LAST_DIM_CPU_HANDOFF_SIZE_THRESHOLD", 0);
            tf.env().set("TOPK_K_CPU_HANDOFF_THRESHOLD", 1024);
            return tf.reverse(tf.topk(x, 1024).values, 1);
        }""",
        jax="x => np.sort(x)",
    ),
    in_both(
        f"SearchSorted {MILLION} in 4096",
        lambda: [np.sort(noise((4096,))), noise((MILLION,))],
        lambda xp, a, v: xp.searchsorted(a, v),
        "(a, v) => tf.searchSorted(a, v)",
    ),
    scatter_add_case(UPDATES),
    kernel_case(
        "64 rows of 1024x1024",
        "TensorScatterUpdate",
        ("tensor", "indices", "updates"),
        lambda: [noise((1024, 1024)), distinct(1024, 64), noise((64, 1024))],
        {},
        "tf.tensorScatterUpdate(tensor, indices, updates)",
    ),
    kernel_case(
        f"100 into {MILLION}",
        "SparseToDense",
        ("sparseIndices", "sparseValues", "defaultValue"),
        lambda: [distinct(MILLION, 100), noise((100,)), np.zeros((), np.float32)],
        {"outputShape": [MILLION]},
        f"tf.sparseToDense(sparseIndices, sparseValues, [{MILLION}], defaultValue)",
    ),
    kernel_case(
        "16384x64 into 32",
        "UnsortedSegmentSum",
        ("x", "segmentIds"),
        lambda: [noise((16384, 64)), integers(32, 16384)],
        {"numSegments": 32},
        "tf.unsortedSegmentSum(x, segmentIds, 32)",
    ),
    segment_case("SparseSegmentSum"),
    segment_case("SparseSegmentMean"),
    bincount_case("Bincount", (MILLION,), 256, False),
    bincount_case("Bincount", (MILLION,), 256, True),
    bincount_case("DenseBincount", (100 if IS_SOFTWARE else 1000, 1000), 100, False),
    kernel_case(
        f"1000 among {MILLION}",
        "Unique",
        ("x",),
        lambda: [integers(1000, MILLION)],
        {},
        "tf.unique(x).values",
    ),
]
