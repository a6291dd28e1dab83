"""Products, factorizations, transforms, layers and images beyond 32 bits, and in fewer."""

import image_references
import numpy as np
import pytest
import window_oracle
from support import reference_lrn, sample

import pykernels as pk

f2, f4, f8, c16 = np.float16, np.float32, np.float64, np.complex128
slow = pytest.mark.slow
each_double = pytest.mark.parametrize("dtype", [f8, pytest.param(c16, marks=slow)])
TURN = np.array([[1.313, 0.717, -2.1003], [-0.811, 1.219, 2.2007]])


def assert_same(actual, expected, tolerance=0.0):
    """Of the very dtype. The tolerance is relative to the largest element."""
    expected = np.asarray(expected)
    if tolerance:
        margin = tolerance * np.abs(expected).max()
        np.testing.assert_allclose(actual.numpy(), expected, 0, margin, strict=True)
    else:
        np.testing.assert_array_equal(actual.numpy(), expected, strict=True)


def assert_precise(actual, expected):
    assert_same(actual, expected, 1e-14)


def assert_rounded_once(actual, exact):
    """Within half a unit of float16, and the little that float32 adds."""
    assert actual.dtype == f2
    np.testing.assert_allclose(actual.numpy().astype(f8), exact, 2**-11, 2e-6 * np.abs(exact).max())


def assert_slopes(function, reference, *arrays):
    """Each gradient along a direction, against differences of the fourth order in NumPy."""
    weights = sample(np.shape(reference(*arrays)), reference(*arrays).dtype, 7)
    places = tuple(range(len(arrays)))
    gradients = pk.grad(lambda *xs: pk.real(function(*xs) * weights).sum(), places)(
        *map(pk.asarray, arrays)
    )
    for place, gradient in enumerate(gradients):
        direction = sample(gradient.shape, arrays[place].dtype, 8)

        def at(step, place=place, direction=direction):
            moved = (x + step * direction if k == place else x for k, x in enumerate(arrays))
            return (reference(*moved) * weights).real.sum()

        slope = (8 * (at(1e-4) - at(-1e-4)) - at(2e-4) + at(-2e-4)) / 12e-4
        assert gradient.dtype == direction.dtype
        assert np.vdot(gradient.numpy(), direction).real == pytest.approx(slope, rel=1e-9)


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int64, np.uint64])
def test_integer_products_wrap_at_their_own_width(dtype):
    a, b = sample((2, 5, 7), dtype), sample((7, 6), dtype, 1)
    assert_same(pk.matmul(a, b), a @ b)
    assert_same(pk.convolve(a[0, 0], b[0]), np.convolve(a[0, 0], b[0]))


def test_small_integers_multiply_in_32_bits_only_while_they_fit():
    small, large = np.int64([[1, -2], [3, 4]]), np.int64([[2**30, 2**30], [1, 2**30]])
    for result in (pk.matmul(small, small), pk.convolve(small[0], small[1])):
        assert "pk64_multiply" not in "".join(draw.glsl for draw in pk.explain(result).draws)
    assert_same(pk.matmul(large, large), large @ large)
    assert_same(pk.convolve(large[0], large[1]), np.convolve(large[0], large[1]))


@each_double
def test_products_in_either_order(dtype):
    a, b = sample((2, 1, 5, 7), dtype), sample((3, 7, 6), dtype, 1)
    assert_precise(pk.matmul(a, b), a @ b)
    assert_precise(pk.asarray(a.mT.copy()).mT @ pk.asarray(b.mT.copy()).mT, a @ b)


@slow
def test_long_sums_of_doubles():
    a, b = sample((3, 2500), f8), sample((2500, 2), f8, 1)
    assert_precise(pk.matmul(a, b), a @ b)
    assert_precise(pk.correlate(a[0], a[1, :9], "full"), np.correlate(a[0], a[1, :9], "full"))


def test_numbers_and_lists_keep_their_digits_beside_doubles():
    x, tenths = np.eye(2), [0.1, 0.7]
    for result in (pk.matmul(x, tenths), pk.dot(0.1, np.array([1.0, 7])), pk.inner(tenths, x)):
        assert_precise(result, tenths)
    assert pk.dot(0.1, f4(x)).dtype == pk.einsum(",i", 0.1, f4(tenths)).dtype == f4


def written(write):
    write(x := pk.zeros(2, f8))
    return x


@slow
@pytest.mark.parametrize(
    "call",
    [
        lambda tenths, zeros: pk.where(zeros + tenths == tenths, tenths, zeros),
        lambda tenths, zeros: pk.where(pk.asarray([2**24 + 1]) == [2.0**24 + 1], tenths, zeros),
        lambda tenths, zeros: pk.choose([1, 1], [zeros, tenths]),
        lambda tenths, zeros: pk.block([zeros, *tenths])[2:],
        lambda tenths, zeros: pk.array([zeros, tenths])[1],
        lambda tenths, zeros: pk.clip(tenths, zeros, 1),
        lambda tenths, zeros: pk.linalg.outer(zeros + 1, tenths)[0],
        lambda tenths, zeros: pk.average([tenths, tenths], 0, zeros + 1),
        lambda tenths, zeros: pk.trapezoid([tenths, tenths], np.array([0.0, 1]), axis=0),
        lambda tenths, zeros: pk.quantile(tenths, np.array([0.0, 1])),
        lambda tenths, zeros: pk.histogram(np.array([0.0, 1]), 2, weights=tenths)[0],
        lambda tenths, zeros: written(lambda x: pk.copyto(x, tenths)),
        lambda tenths, zeros: written(lambda x: pk.add.at(x, [0, 1], tenths)),
        lambda tenths, zeros: pk.hstack(tenths, dtype=f8),
        lambda tenths, zeros: pk.trace([[tenths]], dtype=f8),
        *(
            lambda tenths, zeros, total=total: total([tenths], axis=0, dtype=f8).reshape(2)
            for total in (
                *(pk.sum, pk.prod, pk.mean, pk.cumsum, pk.cumprod, pk.cumulative_sum),
                *(pk.nansum, pk.nanmean, pk.maximum.reduce),
            )
        ),
        lambda tenths, zeros: pk.nanstd([tenths, [-0.1, -0.7]], 0, f8),
    ],
)
def test_no_function_rounds_a_list_before_it_meets_doubles(call):
    assert_precise(call([0.1, 0.7], pk.zeros(2, f8)), [0.1, 0.7])


def test_a_number_among_choices_takes_the_arrays_dtype():
    assert pk.choose([0, 1], [np.uint8([1, 2]), 9]).dtype == np.uint8


@slow
def test_float16_rounds_once():
    a, b = sample((4, 300), f2), sample((300, 4), f2, 1)
    x, y = f8(a), f8(b)
    assert_rounded_once(pk.matmul(a, b), x @ y)
    assert_rounded_once(pk.vecdot(a, b.T), np.vecdot(x, y.T))
    assert_rounded_once(pk.einsum("ij,jk,kl", a, b, b[:4]), x @ y @ y[:4])
    assert_rounded_once(pk.linalg.inv(b[:4]), np.linalg.inv(y[:4]))
    assert_rounded_once(pk.fft.irfft(a[0, :9]), np.fft.irfft(x[0, :9]))
    standard = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
    assert_rounded_once(pk.nn.layer_norm(a, a[0], a[1]), standard * x[0] + x[1])
    assert_rounded_once(pk.nn.conv1d(a[None], b[None], b[0]), (x @ y + y[0])[None])
    blurred = image_references.gaussian_blur(x[None, ..., None], (1, 1), (4, 4), "reflect")
    assert_rounded_once(pk.image.gaussian_blur(a, 1), blurred[0, ..., 0])


@slow
@each_double
def test_factorizations(dtype):
    a, b = sample((2, 5, 5), dtype), sample((2, 5, 3), dtype, 1)
    positive = a @ a.conj().mT + np.eye(5)
    assert_same(pk.linalg.solve(a, b), np.linalg.solve(a, b), 1e-13)
    assert_same(pk.linalg.det(a), np.linalg.det(a), 1e-13)
    assert_precise(pk.linalg.cholesky(positive), np.linalg.cholesky(positive))
    for actual, expected in zip(pk.linalg.qr(b), np.linalg.qr(b), strict=True):
        assert_precise(actual, expected)


@slow
def test_doubles_have_their_whole_range_and_all_their_digits():
    assert_precise(pk.linalg.det(np.diag([1e300, 1e300, 1e-300, -1e-290])), -1e10)
    assert_precise(pk.linalg.slogdet(np.diag([1e300, 1e300])).logabsdet, 600 * np.log(10))
    assert_same(pk.linalg.det(np.array([[1, 1], [1, 1 + 2.0**-45]])), 2.0**-45)
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        pk.linalg.inv(np.array([[0.1, 0.7], [0.1, 0.7]]))
    steep = np.array([[1, 2], [1e-20, 3], [0, 1]]) * [1e250, 1e-250]
    q, r = map(np.asarray, pk.linalg.qr(steep))
    np.testing.assert_allclose(q @ r, steep, 1e-14, 0)


@slow
def test_decompositions_keep_the_precision_of_their_data():
    a = sample((4, 3), f8)
    assert_precise(pk.linalg.svdvals(a), np.linalg.svdvals(a))
    assert_precise(pk.linalg.lstsq(a, [0.1, 2, 3, 4])[0], np.linalg.lstsq(a, [0.1, 2, 3, 4])[0])
    for given, real in [(f2, f2), (f4, f4), (np.complex64, f4), (c16, f8), (np.int8, f4)]:
        x = a.astype(given)
        assert pk.linalg.svd(x).S.dtype == pk.linalg.eigvalsh(x[:3]).dtype == real
        assert pk.linalg.pinv(x).real.dtype == pk.linalg.lstsq(x, x)[3].dtype == real
        assert_same(pk.linalg.matrix_rank(x), np.int64(3))


@pytest.mark.parametrize("length", [1024, *(pytest.param(n, marks=slow) for n in (90, 67))])
def test_transforms(length):
    z = sample((2, length, 3), c16)
    assert_same(pk.fft.fft(z, axis=1), np.fft.fft(z, axis=1), 1e-15)
    if length == 90:
        assert_same(pk.fft.rfft(z.real, axis=1), np.fft.rfft(z.real, axis=1), 1e-15)
        assert_same(pk.fft.irfft(z, length, 1), np.fft.irfft(z, length, 1), 1e-15)


def test_transforms_at_the_edges_of_doubles():
    z = sample((1, 64), c16)
    for power in (-1000, -925, -920, 975, 1000):
        scale = 2.0**power
        assert_same(pk.asarray(pk.fft.fft(z * scale).numpy() / scale), np.fft.fft(z), 1e-15)
    spikes = np.zeros((4, 64), c16)
    spikes[:, 0] = 1e20 + 1j, np.inf, 5e-324, 0
    np.testing.assert_array_equal(pk.fft.fft(spikes).numpy(), spikes[:, :1].repeat(64, 1))
    z[0, 5] = np.nan
    assert np.isnan(pk.fft.fft(z).numpy()).all()


def test_a_large_mean_does_not_drown_the_other_frequencies():
    noise = np.round(sample(256, f8) * 2**20)
    assert_same(pk.fft.fft(noise + 2.0**40)[1:], np.fft.fft(noise)[1:], 1e-15)


def test_frequencies_take_a_dtype():
    assert_same(pk.fft.fftfreq(9, 0.3, dtype=f8), np.fft.fftfreq(9, 0.3))
    assert_rounded_once(pk.fft.rfftfreq(5000, dtype=f2), np.fft.rfftfreq(5000))
    with pytest.raises(TypeError, match="a real float, not int32"):
        pk.fft.fftfreq(4, dtype=np.int32)


@slow
def test_convolutions_and_pools():
    x, filters, bias = sample((2, 6, 5, 6), f8), sample((3, 2, 3, 4), f8, 1), [0.1, 0.2, 0.3, 0.4]
    how = {"groups": 2, "stride": 2, "padding": 1}
    expected = window_oracle.convolve(x, filters, **how)
    assert_precise(pk.nn.conv2d(x, filters, bias, **how), expected + bias)
    expected = window_oracle.convolve_transposed(x, filters, **how)
    assert_precise(pk.nn.conv_transpose2d(x, filters, **how), expected)
    deep, weights = sample((1, 4, 150), f4), sample((3, 150, 2), f8, 1)
    assert_precise(pk.nn.conv1d(deep, weights), window_oracle.convolve(deep, weights))
    assert_same(pk.nn.max_pool(x, 2), window_oracle.max_pool(x, 2))
    assert_precise(pk.nn.avg_pool(x[..., :3], 2), window_oracle.avg_pool(x[..., :3], 2))


@pytest.mark.parametrize("dtype", [np.int8, np.int64, pytest.param(np.uint64, marks=slow)])
def test_integers_pool_exactly(dtype):
    x = sample((1, 4, 4), dtype)
    padded = np.pad(x, [(0, 0), (2, 2), (0, 0)], constant_values=np.iinfo(dtype).min)
    assert_same(pk.nn.max_pool(x, 2, padding=2), padded.reshape(1, 4, 2, 4).max(2))


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def layer_norm(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


@slow
def test_layers():
    x = sample((4, 6), f8)
    assert_precise(pk.nn.layer_norm(x), layer_norm(x))
    assert_precise(pk.nn.batch_norm(x, 0.1, x * x), (x - 0.1) / np.sqrt(x * x + 1e-5))
    assert_precise(pk.nn.local_response_norm(x, 2, 1, 0.1, 0.7), reference_lrn(x, 2, 1, 0.1, 0.7))
    assert_precise(pk.nn.log_softmax(np.array([0, -200.0]))[0], -np.exp(-200))
    labels = pk.asarray([1, -100, 0, 5])
    expected = -np.log(softmax(x))[[0, 2, 3], [1, 0, 5]].mean()
    assert_precise(pk.nn.cross_entropy(x, labels), expected)
    mask = np.where(np.tri(4), 0.1, -np.inf)
    assert_precise(pk.nn.attention(x, x, x, mask), softmax(x @ x.T / 6**0.5 + mask) @ x)


@slow
def test_images():
    x, image, reference = sample((1, 5, 6, 3), f8), pk.image, image_references
    assert_precise(image.resize(x, (7, 4)), reference.resize(x, (7, 4), "bilinear", "edges"))
    warped = reference.warp(x, TURN, (5, 6), "bilinear", "reflect")
    # The reference adds a margin to each place, which costs it two digits.
    assert_same(image.affine_warp(x, TURN, mode="reflect"), warped, 1e-13)
    boxes = [[0.11, 0.23, 0.77, 1.21]]
    crops = reference.crop_and_resize(x, boxes, [0], (3, 4), "bilinear", 0.1)
    assert_same(image.crop_and_resize(x, boxes, (3, 4), fill=0.1), crops, 1e-13)
    blurred = reference.gaussian_blur(x, (0.6, 0.6), (2, 2), "reflect")
    assert_precise(image.gaussian_blur(x, 0.6), blurred)
    whole = sample((3, 5, 3), np.int64)
    assert_same(image.resize(whole, (6, 5), "nearest"), whole.repeat(2, 0))
    assert_same(image.affine_warp(whole, np.eye(2, 3), method="nearest"), whole)


@pytest.mark.parametrize("default", [f4, f8])
def test_nothing_widens_float32(default):
    x = pk.asarray(sample((4, 4)))
    with pk.flags.override(DEFAULT_FLOAT=default):
        adam = pk.optim.Adam()
        results = [
            *pk.linalg.qr(x),
            pk.linalg.inv(x),
            pk.linalg.norm(x, 0, 1),
            pk.nn.attention(x, x, x, x > 0, scale=f8(0.5)),
            pk.nn.batch_norm(x, 0, 1.0),
            pk.nn.cross_entropy(x, pk.arange(4)),
            pk.image.affine_warp(x, TURN, fill=f8(1)),
            pk.image.filter2d(x, TURN),
            pk.image.gaussian_blur(x, x[0, 0] ** 2, radius=2),
            adam.update(x, x, adam.init(x))[0],
        ]
        for place, result in enumerate(results):
            assert result.dtype == f4, place
            assert not any("pk64_round" in draw.glsl for draw in pk.explain(result).draws), place


def pooled(pool, x):
    return pool.max_pool(x, 2) + pool.avg_pool(x, 2)


SLOPES = {
    "matmul": (pk.matmul, np.matmul, c16, (3, 4), (4, 2)),
    "solve": (pk.linalg.solve, np.linalg.solve, f8, (3, 3), (3, 2)),
    "det": (pk.linalg.det, np.linalg.det, f8, (3, 3)),
    "rfft": (pk.fft.rfft, np.fft.rfft, f8, (2, 16)),
    "conv": (pk.nn.conv1d, window_oracle.convolve, f8, (2, 6, 3), (2, 3, 5)),
    "pools": (lambda x: pooled(pk.nn, x), lambda x: pooled(window_oracle, x), f8, (1, 6, 4)),
    "norms": (
        lambda x: pk.nn.softmax(pk.nn.layer_norm(x)),
        lambda x: softmax(layer_norm(x)),
        f8,
        (2, 5),
    ),
    "resize": (
        lambda x: pk.image.resize(x, (4, 5)),
        lambda x: image_references.resize(x, (4, 5), "bilinear", "edges"),
        f8,
        (1, 3, 3, 4),
    ),
    "warp": (
        lambda x, m: pk.image.affine_warp(x, m, mode="wrap"),
        lambda x, m: image_references.warp(x, m, (3, 3), "bilinear", "wrap"),
        f8,
        (1, 3, 3, 2),
        (2, 3),
    ),
    "filter": (
        pk.image.filter2d,
        lambda x, kernel: image_references.correlate(x, kernel, "reflect"),
        f8,
        (1, 3, 4, 1),
        (2, 2),
    ),
}


@slow
@pytest.mark.parametrize("name", SLOPES)
def test_gradients(name):
    function, reference, dtype, *shapes = SLOPES[name]
    assert_slopes(function, reference, *(sample(each, dtype, k) for k, each in enumerate(shapes)))


@slow
@pytest.mark.parametrize(("dtype", "shape"), [(f8, ()), (f2, (3,))])
def test_adam_keeps_each_parameters_dtype(dtype, shape):
    adam, start, gradient = pk.optim.Adam(0.1), sample(shape, dtype), sample(shape, dtype, 1) / 999
    stepped, _ = adam.update(pk.asarray(start), pk.asarray(gradient), adam.init(pk.asarray(start)))
    expected = start - 0.1 * f8(gradient) / (abs(f8(gradient)) + 1e-8)
    (assert_rounded_once if dtype is f2 else assert_precise)(stepped, expected)
