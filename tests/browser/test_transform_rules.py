"""vmap against a loop, and jvp against vjp, for the rows of tests/gradients and some others.

Every row is mapped. Compiling is slow, so the rows that are computed are those that bring a new
batching rule into play, and a seeded share of the element-wise ones.
"""

import importlib
import pkgutil
import zlib

import numpy as np
import pytest
from gradients import families
from gradients.case import Case, differentiated, loss, noise

import pykernels as pk
from pykernels.primitives import tape
from pykernels.primitives.elementwise import Elementwise

pytestmark = pytest.mark.slow

EXAMPLES = 3
FAMILIES = {
    name: rows
    for _, name, _ in pkgutil.iter_modules(families.__path__)
    if (rows := importlib.import_module(f"gradients.families.{name}").CASES)
}


def integers(shape, high, seed=0):
    return np.random.default_rng(seed).integers(0, high, shape).astype(np.int32)


def written_at(xp, x, places, values):
    x = x.copy()
    x[places] = values
    xp.add_at(x, places, values)
    return x


def masked(xp, x):
    x = x.copy()
    x[x > 0] *= 2
    return x


def attention(xp, q, k, v, mask):
    return xp.nn.attention(q, k, v, mask > 0)


def unpacked(xp, weights, x):
    return x @ xp.nn.quantize(weights, bits=4)


def kernel_of_tensorflow(name, *inputs, **attributes):
    return lambda xp, *arrays: xp.run_kernel(
        name, dict(zip(inputs, arrays, strict=True)), attributes
    )


WITHOUT_GRADIENTS = [
    Case("positions", lambda xp, x: (xp.argmax(x), xp.argsort(x), xp.argmin(x, 0) * 3), [(3, 5)]),
    Case("searchsorted", lambda xp, a, v: xp.searchsorted(xp.sort(a), v), [(7,), (2, 3)]),
    Case("histogram", lambda xp, x: xp.histogram(x, 4), [(19,)]),
    Case("quantile", lambda xp, x, q: xp.quantile(x, q, axis=1), [(2, 7), np.float32([0.2, 0.7])]),
    Case("indices", written_at, [(5, 2), np.int32([4, -1, 0, 2]), (4, 2)]),
    Case("mask", masked, [(2, 5)]),
    Case("bits", lambda xp, x: (x.view(xp.uint8), x.view(xp.int32) >> 3), [(3,)]),
    Case("fill", lambda xp, x, fill: xp.pad(x, 2, constant_values=fill), [(2, 3), ()]),
    Case("attention", attention, [(2, 3, 4), (2, 5, 4), (2, 5, 4), (3, 5)]),
    Case("quantize", unpacked, [(3, 3), (2, 3)]),
    Case(
        "one_hot",
        kernel_of_tensorflow("OneHot", "indices", depth=4, onValue=2, offValue=1, dtype="float32"),
        [integers((3,), 4)],
    ),
    Case(
        "local response",
        kernel_of_tensorflow("LRN", "x", depthRadius=1, bias=1, alpha=1, beta=0.5),
        [(1, 2, 1, 5)],
    ),
    Case("label", lambda xp, x: xp.ndimage.label(x)[0], [integers((4, 5), 2)]),
    Case("distances", lambda xp, x: xp.ndimage.distance_transform_edt(x), [integers((4, 5), 3)]),
    Case("int64", lambda xp, a: xp.cumsum(a.astype(xp.int64) << 31), [integers((5,), 9)]),
    Case(
        "winners",
        kernel_of_tensorflow(
            "MaxPoolWithArgmax", "x", filterSize=2, strides=2, pad="valid", includeBatchInIndex=True
        ),
        [(2, 4, 4, 3)],
    ),
    Case(
        "dilation",
        kernel_of_tensorflow("Dilation2D", "x", "filter", strides=1, pad="same", dilations=1),
        [(2, 4, 4, 3), (2, 2, 3)],
    ),
]


def as_list(results):
    return list(results) if isinstance(results, tuple | list) else [results]


def assert_close(actual, expected, tolerance):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind not in "fc":
        return np.testing.assert_array_equal(actual, expected)
    margin = tolerance * np.abs(expected[np.isfinite(expected)]).max(initial=0)
    return np.testing.assert_allclose(actual, expected, 0, margin)


def examples_of(array):
    """Each keeps to the row's domain: floats shrink a little, and indices change places."""
    if array.dtype.kind in "fc":
        return [np.asarray(array * (1 - k / 16), array.dtype) for k in range(EXAMPLES)]
    return [np.roll(array, k, -1) if array.ndim else array for k in range(EXAMPLES)]


def against_a_loop(function, arrays, seed, tolerance):
    """It maps the function, and gives the comparison. The seed chooses the arguments and axes."""
    random = np.random.default_rng(seed)
    choice = random.integers(1, 2 ** len(arrays))
    axes = [
        int(random.integers(x.ndim + 1)) if choice >> k & 1 else None for k, x in enumerate(arrays)
    ]
    columns = [
        [x] * EXAMPLES if a is None else examples_of(x) for x, a in zip(arrays, axes, strict=True)
    ]
    wholes = [c[0] if a is None else np.stack(c, a) for c, a in zip(columns, axes, strict=True)]
    mapped = as_list(pk.vmap(function, tuple(axes))(*map(pk.asarray, wholes)))

    def compare():
        looped = [as_list(function(*map(pk.asarray, row))) for row in zip(*columns, strict=True)]
        for actual, *expected in zip(mapped, *looped, strict=True):
            assert_close(actual.numpy(), np.stack([x.numpy() for x in expected]), tolerance)

    return compare


def compare_with_vjp(case, arrays):
    """For any u and v, u . (J v) is (J* u) . v."""
    places = differentiated(arrays)

    def function(*chosen):
        given = dict(zip(places, chosen, strict=True))
        return as_list(case.call(pk, *(given.get(k, pk.asarray(x)) for k, x in enumerate(arrays))))

    def like(x, seed):
        values = noise(x.shape, seed) + (
            1j * noise(x.shape, seed + 1) if x.dtype.kind == "c" else 0
        )
        return np.asarray(values, x.dtype)

    def products(a, b):
        return np.concatenate(
            [np.ravel(np.conj(x) * y.numpy()).real for x, y in zip(a, b, strict=True)]
        )

    primals = [pk.asarray(arrays[k]) for k in places]
    values, pullback = pk.vjp(function, *primals)
    u, v = ([like(x, 7 + 2 * k) for k, x in enumerate(each)] for each in (values, primals))
    _, tangents = pk.jvp(function, primals, v)
    assert [(x.shape, x.dtype) for x in tangents] == [(x.shape, x.dtype) for x in values]
    forwards, backwards = products(u, tangents), products(v, pullback(u))
    assert abs(forwards.sum() - backwards.sum()) <= case.tolerance * np.abs(backwards).sum()


def with_gradients(case):
    """Mapping a gradient too reaches the primitives that only rules use."""

    def total(*inputs):
        return loss(pk, results := case.call(pk, *inputs)), results

    def function(*inputs):
        gradients, results = pk.grad(total, differentiated(inputs), has_aux=True)(*inputs)
        return [*as_list(results), *gradients]

    return function


@pytest.fixture(scope="module")
def rules_used():
    """Element-wise primitives all share one rule, and count as one."""
    used, batched = set(), tape.for_every_example

    def noting(batch, node):
        used.add(Elementwise if isinstance(node.operation, Elementwise) else node.operation)
        return batched(batch, node)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tape, "for_every_example", noting)
        yield used


@pytest.mark.parametrize("family", FAMILIES)
def test_the_rows_of_a_family(family, rules_used):
    for case in FAMILIES[family]:
        arrays, seed, known = case.arrays(), zlib.crc32(case.name.encode()), len(rules_used)
        try:
            with_loop = against_a_loop(with_gradients(case), arrays, seed, case.tolerance)
            if len(rules_used) > known or (family == "elementwise" and not seed % 8):
                with_loop()
                compare_with_vjp(case, arrays)
        except Exception as error:
            error.add_note(f"in the row {case.name!r}")
            raise
    assert rules_used


@pytest.mark.parametrize("case", WITHOUT_GRADIENTS, ids=lambda case: case.name)
def test_primitives_without_gradients(case):
    for seed in range(min(len(case.inputs), 2)):
        against_a_loop(lambda *inputs: case.call(pk, *inputs), case.arrays(), seed, 1e-5)()
