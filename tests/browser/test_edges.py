"""Formulas at their edges: the sweep of tests/gradients, and then conventions and limits."""

import numpy as np
import pytest
from gradients.families.edges import EDGES
from numpy import inf, nan
from support import assert_identical, assert_matches, reference_lrn, sample

import pykernels as pk
from pykernels.onnx.operators import OPERATORS

QUICK = ("norm of order 2", "nn.sigmoid")
HUGE = float(np.finfo(np.float32).max)
FLUSHED = 1e-35  # a factor of a smaller result may be subnormal


@pytest.fixture(autouse=True)
def shared_shaders(request):
    """The long tests are unfused, so that a few small shaders serve them all."""
    with pk.flags.override(FUSION=not request.node.get_closest_marker("slow")):
        yield


def f4(values):
    return pk.asarray(values, pk.float32)


def assert_close(actual, expected):
    assert_matches(actual, expected, atol=0)


def slopes(function, *arguments):
    places = tuple(range(len(arguments)))
    return pk.stack(pk.grad(lambda *xs: function(*xs).sum(), places)(*map(f4, arguments)))


@pytest.mark.parametrize(
    "edge",
    [
        pytest.param(edge, id=edge.name, marks=[] if edge.name in QUICK else pytest.mark.slow)
        for edge in EDGES
    ],
)
def test_sweep(edge):
    x = pk.asarray(edge.rows())

    def values(x):
        return edge.call(pk, x).reshape(len(x), -1)

    def gradient(x):
        return pk.grad(lambda x: (values(x) * edge.weights(values(x).shape[1])).sum())(x)

    def curvature(x):
        columns = edge.curved_columns()
        return pk.hstack([pk.grad(lambda x, k=k: gradient(x)[:, k].sum())(x) for k in columns])

    with np.load("gradients-edges.npz") as references:
        for order in edge.orders:
            actual = np.clip((values, gradient, curvature)[order](x).numpy(), -HUGE, HUGE)
            exact = np.clip(references[f"{edge.name}/{order}"], -HUGE, HUGE)
            sizes = abs(exact) if edge.is_relative_to_each else abs(exact).max(1, keepdims=True)
            is_right = abs(actual - exact) <= (1e-5, 3e-5, 1e-4)[order] * sizes + FLUSHED
            wrong = ~is_right.all(1)
            assert not wrong.any(), (
                f"{order=}\n{edge.rows()[wrong]}\n{actual[wrong]}\n{exact[wrong]}"
            )


def test_norms_beyond_the_range_of_their_squares():
    assert_close(pk.linalg.norm(f4([3e21, 4e21])), 5e21)
    assert_close(pk.linalg.norm(np.complex64([3e-30j, 4e-30])), 5e-30)
    x = f4([[inf, 1], [nan, inf], [0, 0], [3e38, 3e38]])
    for order in (2, 3):
        assert_identical(pk.linalg.norm(x, order, 1), [inf, nan, 0, inf])


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(3, 70_001), (300, 6), (300, 8), (2, 70, 3)])
def test_reductions_of_several_passes(shape):
    x = (abs(sample(shape)) + 1) * np.float32(1e37)
    x[0] *= np.float32(1e-34)
    axis, wide = int(np.argmax(shape)), x.astype(float)
    assert_close(pk.mean(x, axis), wide.mean(axis))
    assert_close(pk.std(x, axis, where=x < 4e37), wide.std(axis, where=x < 4e37))
    standard = (wide - wide.mean(-1, keepdims=True)) / wide.std(-1, keepdims=True)
    assert_matches(pk.nn.layer_norm(x, eps=0), standard, atol=1e-5)


def test_a_long_product_whose_lanes_leave_the_range():
    assert_identical(pk.prod(f4([2.0**40, 2.0**-40] * 3000)), 1.0)


def test_equal_elements_have_no_spread():
    assert_identical(pk.std(f4(np.full((2, 1001), [[0.1], [3e38]])), 1), [0.0, 0])


def test_the_gradient_at_the_tip_of_a_cone_is_zero():
    assert_identical(pk.grad(pk.linalg.norm)(pk.zeros(3)), np.zeros(3))
    distances = slopes(lambda x: pk.linalg.norm(x[:, None] - x, axis=-1), [[0, 0], [3, 4]])
    assert_close(distances, [[[-1.2, -1.6], [1.2, 1.6]]])


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [
        pk.std,
        lambda x: pk.linalg.norm(x, 3),
        lambda x: pk.linalg.norm(x, 0.5),
        lambda x: pk.linalg.norm(x * 1j),
        lambda x: pk.hypot(x[0], x[1]),
        lambda x: pk.arctan2(x[0], x[1]),
    ],
)
def test_so_are_both_derivatives_of_other_cones(function):
    assert_identical(pk.grad(function)(pk.zeros(2)), np.zeros(2))
    assert_identical(slopes(pk.grad(function), [0, 0]), np.zeros((1, 2)))


def test_infinities_share_a_gradient_as_their_limits_do():
    assert_identical(slopes(lambda a: pk.logaddexp(a, 0.0), [-inf, 0, inf]), [[0, 0.5, 1]])
    assert_identical(slopes(pk.logaddexp, [-inf, inf], [-inf, inf]), np.full((2, 2), 0.5))
    rows = slopes(lambda x: pk.nn.logsumexp(x, 1), [[-inf, -inf], [inf, 0]])
    assert_identical(rows, [[[0.5, 0.5], [1, 0]]])


@pytest.mark.slow
def test_powers_of_zero_and_infinity():
    assert_identical(slopes(pk.power, [0, 0, 0, inf], [0, 1, 2, -1]), [[0.0, 1, 0, 0], [0] * 4])
    mixed = slopes(lambda a, b: pk.grad(lambda b: (a**b).sum())(b), [0, inf], [2, -1])
    assert_identical(mixed, np.zeros((2, 2)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "slope"),
    [
        (pk.tanh, lambda z: np.cosh(z) ** -2),
        (pk.tan, lambda z: np.cos(z) ** -2),
        (pk.arcsin, lambda z: (1 - z * z) ** -0.5),
        (pk.arcsinh, lambda z: (1 + z * z) ** -0.5),
        (pk.arctan, lambda z: 1 / (1 + z * z)),
    ],
)
def test_complex_slopes(function, slope):
    z = np.complex64([12 + 1j, 1 + 12j, 200 + 200j, 1e-4 + 1j, 1 + 1e-4j, 1e25 + 2e25j])
    with np.errstate(all="ignore"):
        expected = np.nan_to_num(slope(z.astype(complex))).conj()  # cosh overflows where it is 0
    assert_close(pk.grad(lambda z: function(z).real.sum())(pk.asarray(z)), expected)


@pytest.mark.slow
def test_interpolation_at_its_edges():
    assert_close(pk.interp(f4([1e-30, 3e-30]), [0, 4e-30], [0, 4e30]), [1e30, 3e30])
    assert_close(pk.interp(f4([-1.5e38, 1.5e38]), [-3e38, 3e38], [3e38, -3e38]), [1.5e38, -1.5e38])
    assert_close(pk.interp(f4([3 - 2**-20]), [0, 3], [3, 0]), [2.0**-20])
    to_x, to_values = pk.grad(lambda x, y: pk.interp(x, [0, 1, 3], y).sum(), (0, 1))(
        f4([-inf, -1, 1, 2, 5, inf]), f4([0, 2, 8])
    )
    assert_identical(to_x, [0.0, 0, 3, 3, 0, 0])
    assert_identical(to_values, [2, 1.5, 2.5])
    quantiles = pk.quantile(f4([-inf, 1, 2, inf, inf]), [0, 0.1, 0.25, 0.5, 0.6, 0.9, 1])
    assert_identical(quantiles, [-inf, -inf, 1, 2, inf, inf, inf])


@pytest.mark.slow
def test_the_ends_of_long_windows():
    for name in ("hanning", "blackman"):
        assert_close(getattr(pk, name)(10_000)[1:-1], getattr(np, name)(10_000)[1:-1])


@pytest.mark.slow
def test_weighted_covariance():
    x, weights = np.float32(2**24 + 2 * np.array([[0, 1, 3, 1], [2, 0, 5, 1]])), np.arange(1.0, 5)
    for scale in (1e-30, 1e30):
        assert_close(pk.cov(x, aweights=weights * scale), np.cov(x, aweights=weights))


@pytest.mark.slow
def test_adam_recovers_from_a_gradient_whose_square_overflows():
    adam, parameter = pk.optim.Adam(0.1), pk.zeros(3)
    state, mean, square, expected = adam.init(parameter), 0, 0, 0
    for step, gradient in enumerate(np.float32([[1e30, 0, 1], [-1e25, 0, 1e22], [1, 0, 1]]), 1):
        parameter, state = adam.update(parameter, gradient, state)
        mean, square = (
            0.9 * mean + 0.1 * gradient,
            0.999 * square + 0.001 * gradient.astype(float) ** 2,
        )
        expected -= 0.1 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        assert_close(parameter, expected)


@pytest.mark.slow
@pytest.mark.parametrize(("bias", "is_packed"), [(1.0, True), (0.0, True), (0.0, False)])
def test_local_response_norm(bias, is_packed):
    x = np.float32(np.outer([1e-30, 1, 1e20, 5e37], [3, -4, 1, 2, 0, 5]))
    with pk.flags.override(WEBGL_PACK_NORMALIZATION=is_packed):
        result = pk.nn.local_response_norm(x, 2, bias, 0.5, 0.75)
    assert_close(result, reference_lrn(x, 2, bias, 0.5, 0.75))


def test_the_gradient_of_a_variance_that_overflows():
    x = np.outer([1e19, 1e38], [1, -2, 3, 0.5, -3])
    assert_close(slopes(lambda x: x.var(1), x)[0], np.float32((x - x.mean(1)[:, None]) * 0.4))


def exact_lrn(x, bias, beta):
    """Its values, and the gradient of their sum, for rows that are as large as their last item."""
    units = np.maximum(x[:, -1:], bias**0.5)
    x, is_near = x / units, abs(np.subtract.outer(range(6), range(6))) <= 2
    norms, scales = bias / units / units + 0.5 * x**2 @ is_near, units**-beta
    gradient = norms**-beta - beta * x * ((x * norms ** (-beta - 1)) @ is_near)
    return x * norms**-beta * (units * scales) * scales, gradient * scales * scales


@pytest.mark.parametrize(
    ("dtype", "sizes"),
    [
        (np.float32, [1e-30, 1, 1e17, 1e20, 6e37]),
        pytest.param(np.float64, [1e-200, 1, 1e160, 3e307], marks=pytest.mark.slow),
    ],
)
def test_the_gradient_of_local_response_norm(dtype, sizes):
    x = dtype(np.outer(sizes, [3, -4, 1, 2, 0, 5]))
    for bias, beta in [(1.0, 0.25), (0.0, 0.25), (1.0, 0.75)]:
        y, back = pk.vjp(lambda x: pk.nn.local_response_norm(x, 2, bias, 0.5, beta), pk.asarray(x))  # noqa: B023
        results = (y, *back(pk.ones_like(y)))
        for actual, exact in zip(results, exact_lrn(np.float64(x), bias, beta), strict=True):
            np.testing.assert_allclose(actual.numpy(), exact, 3e-5, np.finfo(dtype).tiny)


def test_the_gradient_of_local_response_norm_where_the_norm_is_negative():
    slope = slopes(lambda x: pk.nn.local_response_norm(x, 0, -9, 1, 1), [1, 4])[0]
    assert_close(slope, np.float32([-10 / 64, -25 / 49]))


@pytest.mark.parametrize(
    ("dtype", "large"),
    [
        (np.float32, 1e30),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [(np.float64, 1e300), (np.complex64, 1e30j)]
        ),
    ],
)
def test_products_hold_where_a_run_of_their_factors_would_not(dtype, large):
    x = np.ones((5, 600), dtype)
    x[0, 0], x[0, 1:] = 0, -large
    x[1, 0], x[1, 300:302] = 1 / large, large
    x[2, 0], x[2, 300:302] = large, 1 / large
    x[3, :256], x[3, 256:] = 1 / large, -1
    x[4, 0], x[4, 1:] = 1 / large, np.tile([large, large, 1 / large, 1 / large], 150)[1:]
    x[4, 1:4] = 1
    with np.errstate(all="ignore"):
        expected = x.cumprod(1)
    np.testing.assert_allclose(pk.cumprod(x, 1).numpy(), expected, 1e-4)
    np.testing.assert_allclose(pk.prod(x, 1).numpy(), expected[:, -1], 1e-4)


def test_long_running_products_stay_zero_or_infinite():
    x = np.full((4, 50_000), 1e38, np.float32)
    x[1], x[2, 0], x[3, 9], x[3, -9] = -1e-37, 0, nan, inf
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(pk.cumprod(x, 1).numpy(), x.cumprod(1))


@pytest.mark.slow
def test_rank_follows_the_precision_of_the_data():
    metres, b = np.float32([1.3, 2.9, 4.1, 5.7]), f4([2, 6, 8, 12])
    a = np.stack([metres, metres * 3.28084], 1)
    x, _, rank, _ = pk.linalg.lstsq(a, b)
    assert (rank, pk.linalg.matrix_rank(a).item()) == (1, 1)
    assert_matches(x, [0.173, 0.569], atol=1e-3)
    assert_matches(pk.linalg.pinv(a) @ b, [0.173, 0.569], atol=1e-3)
    assert pk.linalg.lstsq(np.c_[a * 1e9, np.ones(4, np.float32)], b)[2] == 2


@pytest.mark.slow
def test_neither_units_nor_many_samples_lower_the_rank():
    years = np.linspace(1990, 2020, 10_000, dtype=np.float32)
    a = np.stack([years, np.ones_like(years)], 1)
    x, _, rank, _ = pk.linalg.lstsq(a, years - 2000)
    assert rank == 2
    assert_close(x, [1.0, -2000])
    assert_close(pk.linalg.pinv(np.diag(np.float32([1, 1e-9]))), np.diag([1, 1e9]))
    close = 10**6 + np.int32([[0, 1], [1, 2]])  # its singular values are 2e6 and 5e-7
    assert pk.linalg.matrix_rank(close) == 2
    for given, rank in [({"tol": 1e-6}, 1), ({"tol": 1e-7}, 2), ({"rtol": 1e-12}, 1)]:
        assert pk.linalg.matrix_rank(np.float32(close), **given) == rank


def length(x, axis=-1):
    return np.sqrt((x * x).sum(axis, keepdims=True))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "exact"),
    [
        ("ReduceL2", [np.array([-1])], {}, length),
        ("GlobalLpPool", [], {}, length),
        ("LpPool", [], {"kernel_shape": [4]}, length),
        ("LpNormalization", [], {}, lambda x: x / length(x)),
        ("RMSNormalization", [f4(1)], {"epsilon": 0.0}, lambda x: 2 * x / length(x)),
        (
            "MeanVarianceNormalization",
            [],
            {"axes": [2], "epsilon": 0.0},
            lambda x: (x - x.mean(2, keepdims=True)) / x.std(2, keepdims=True),
        ),
    ],
)
def test_onnx_norms(name, inputs, attributes, exact):
    x = np.float32(np.outer([1e-30, 1, 1e30], [3, -4, 1, 2]))[None]
    (result,) = OPERATORS[name]([f4(x), *inputs], attributes, 1, 23)
    assert_close(result, exact(x.astype(float)))


def test_where_gives_an_array_with_no_axes():
    chosen = pk.where(True, f4([1, 2]).sum(), 0)
    chosen[...] = 5
    assert_identical(chosen, 5.0)
    for scalar in (
        pk.interp(1, [0, 2], [0, 2]),
        pk.searchsorted(f4([1, 2]), 1),
        pk.random.uniform(1, 2),
    ):
        with pytest.raises(TypeError, match="scalar cannot be written"):
            scalar[...] = 5
