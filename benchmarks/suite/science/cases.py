"""The cases, each written once: `xp` is pykernels in the page, and NumPy with SciPy on the host."""

import functools
import time

import numpy as np

SIDE = 2048
_SAMPLES = 16


def _uniform(*shape, seed=0):
    return np.random.default_rng(seed).random(shape, np.float32)


def gaussian_filter(xp):
    return functools.partial(xp.ndimage.gaussian_filter, xp.asarray(_uniform(SIDE, SIDE)), 3)


def median_filter(xp):
    return functools.partial(xp.ndimage.median_filter, xp.asarray(_uniform(SIDE, SIDE)), 5)


def label(xp):
    """Ragged blobs, from noise at three scales."""
    layers = (_uniform(SIDE // k, SIDE // k, seed=k).repeat(k, 0).repeat(k, 1) for k in (1, 4, 32))
    return functools.partial(xp.ndimage.label, xp.asarray(sum(layers) > 1.6))


def distance_transform(xp):
    """One pixel in a thousand is background."""
    mask = xp.asarray(_uniform(SIDE, SIDE) > 0.001)
    return functools.partial(xp.ndimage.distance_transform_edt, mask)


def sosfilt(xp):
    """With float32 coefficients, or SciPy would convert the signal to doubles."""
    sos = xp.signal.butter(8, 0.2, output="sos").astype(np.float32)
    return functools.partial(xp.signal.sosfilt, sos, xp.asarray(_uniform(2**20) - 0.5))


def sparse_product(xp):
    """Each row has an entry at random in each tenth of its columns."""
    size, each = 500_000, 10
    part = size // each
    columns = np.random.default_rng(1).integers(0, part, (size, each), np.int32)
    columns += np.arange(0, size, part, dtype=np.int32)
    starts = np.arange(0, size * each + 1, each, dtype=np.int32)
    matrix = xp.sparse.csr_array((_uniform(size * each), columns.ravel(), starts), (size, size))
    vector = xp.asarray(_uniform(size, seed=2))
    return lambda: matrix @ vector


def eigh(xp):
    halves = _uniform(1000, 32, 32) - 0.5
    return functools.partial(xp.linalg.eigh, xp.asarray(halves + halves.mT))


def svd(xp):
    """The singular values come first, since the first result is the one that is checked."""
    matrix = xp.asarray(_uniform(1024, 1024) - 0.5)

    def call():
        u, s, vh = xp.linalg.svd(matrix)
        return s, u, vh

    return call


# Each makes its inputs, and gives the call to time.
AGAINST_NATIVE = {
    "gaussian_filter 2048x2048, sigma 3": gaussian_filter,
    "median_filter 2048x2048, size 5": median_filter,
    "label 2048x2048": label,
    "distance_transform_edt 2048x2048": distance_transform,
    "sosfilt 2^20, order 8": sosfilt,
    "CSR product, 5 million entries": sparse_product,
    "eigh 1000x32x32": eigh,
}
AGAINST_PYODIDE = {"svd 1024x1024": svd}


def results_of(call):
    results = call()
    return list(results) if isinstance(results, tuple) else [results]


def checksum(results):
    """Of the first result: its mean size, its root mean square, and some of its elements."""
    values = np.asarray(results[0]).astype(np.float64).ravel()
    spread = values[np.linspace(0, values.size - 1, _SAMPLES).astype(int)]
    return [float(f"{x:.7g}") for x in (abs(values).mean(), (values**2).mean() ** 0.5, *spread)]


def record(make, xp, repeats):
    """A case's best time on the CPU, and its checksum."""
    call, seconds = make(xp), []
    for _ in range(repeats):
        start = time.perf_counter()
        results = results_of(call)
        seconds.append(time.perf_counter() - start)
    return {"ms": float(f"{1e3 * min(seconds):.4g}"), "checksum": checksum(results)}
