import numpy as np
import pytest
import window_oracle as oracle
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk

# The shapes of x and of the filters, and the keywords.
FORWARD = {
    "aligned": ((2, 9, 8, 8), (3, 3, 8, 12), {"padding": "same"}),
    "odd-channels": ((2, 7, 9, 5), (2, 3, 5, 7), {"padding": ((0, 2), (3, 1))}),
    "stem": ((1, 17, 15, 3), (7, 7, 3, 8), {"stride": 2, "padding": 3}),
    "grey": ((3, 8, 8, 1), (3, 3, 1, 6), {}),
    "pointwise": ((2, 5, 3, 12), (1, 1, 12, 6), {}),
    "dilated": ((1, 12, 11, 4), (3, 2, 4, 4), {"dilation": (2, 3), "stride": (3, 1)}),
    "grouped": ((2, 6, 6, 6), (3, 3, 3, 10), {"groups": 2, "padding": 1}),
    "depthwise": ((2, 7, 6, 6), (3, 3, 1, 6), {"groups": 6, "stride": 2, "padding": "same"}),
    "multiplier": ((1, 6, 7, 3), (2, 2, 1, 6), {"groups": 3}),
    "deep": ((1, 3, 3, 256), (3, 3, 256, 8), {"padding": 1}),
    "large": ((2, 27, 30, 16), (3, 3, 16, 32), {"padding": 1}),
    "depthwise-tiles": (
        (2, 42, 61, 38),
        (3, 2, 1, 38),
        {"groups": 38, "padding": 1, "dilation": 2},
    ),
    "depthwise-wide": ((2, 60, 61, 16), (5, 5, 1, 16), {"groups": 16, "padding": 2}),
    "1d": ((2, 40, 3), (13, 3, 5), {"stride": 2, "padding": "same"}),
    "3d": ((1, 5, 6, 7, 2), (2, 3, 2, 2, 4), {"stride": (1, 2, 1), "padding": 1}),
}
TRANSPOSED = {
    "upsampling": ((2, 5, 6, 8), (4, 4, 8, 4), {"stride": 2, "padding": "same"}),
    "unit-stride": ((1, 5, 4, 3), (3, 2, 3, 5), {"padding": (1, 0), "dilation": 2}),
    "gaps": ((1, 4, 5, 2), (2, 2, 1, 6), {"stride": 3, "groups": 2, "output_padding": (2, 1)}),
    "1d": ((2, 9, 5), (3, 5, 2), {"stride": 2, "dilation": 3, "padding": [(2, 1)]}),
    "3d": ((1, 3, 2, 4, 4), (3, 3, 3, 1, 4), {"stride": 2, "groups": 4, "padding": 1}),
}


def each(cases):
    return pytest.mark.parametrize(("x_shape", "shape", "keywords"), cases.values(), ids=cases)


def assert_close(actual, expected):
    """A sum's error follows the size of its terms, and not its own."""
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    assert_matches(actual, expected, rtol=0, atol=4e-6 * scale)


def check_forward(x, filters, **keywords):
    actual = getattr(pk.nn, f"conv{x.ndim - 2}d")(x, filters, **keywords)
    assert_close(actual, oracle.convolve(x, filters, **keywords))


def check_transposed(x, filters, **keywords):
    actual = getattr(pk.nn, f"conv_transpose{x.ndim - 2}d")(x, filters, **keywords)
    assert_close(actual, oracle.convolve_transposed(x, filters, **keywords))


@each(FORWARD)
def test_convolutions_match_numpy(x_shape, shape, keywords):
    check_forward(sample(x_shape), sample(shape, seed=1), **keywords)


@each(TRANSPOSED)
def test_transposed_convolutions_match_numpy(x_shape, shape, keywords):
    check_transposed(sample(x_shape), sample(shape, seed=1), **keywords)


@each(FORWARD)
def test_a_nan_or_infinity_reaches_only_its_own_windows(x_shape, shape, keywords):
    x = sample(x_shape)
    x.flat[[0, x.size // 2, -1]] = np.nan, np.inf, -np.inf
    with np.errstate(invalid="ignore"):
        check_forward(x, sample(shape, seed=1), **keywords)


def test_bias_and_activation_follow_under_every_flag(each_flag_setting):
    x, filters, bias = sample((2, 14, 15, 8)), sample((3, 3, 8, 16), seed=1), sample(16, seed=2)
    actual = pk.nn.relu(pk.nn.conv2d(x, filters, bias, padding="same"))
    assert_close(actual, np.maximum(oracle.convolve(x, filters, padding="same") + bias, 0))


@pytest.mark.parametrize("name", ["large", "depthwise-tiles"])
def test_fewer_render_targets(render_targets, name):
    x_shape, shape, keywords = FORWARD[name]
    check_forward(sample(x_shape), sample(shape, seed=1), **keywords)


@pytest.mark.slow
def test_layers_read_each_other_in_tiles():
    x, mixing, filters = sample((1, 56, 56, 32)), sample((1, 1, 32, 64)), sample((3, 3, 1, 64))
    mixed, expected = pk.nn.conv2d(x, mixing), oracle.convolve(x, mixing)
    with counting() as change:
        actual = pk.nn.depthwise_conv2d(mixed, filters, padding="same")
        assert_close(actual, oracle.convolve(expected, filters, 64, padding="same"))
    assert change.draws == 2


def test_depthwise_takes_either_layout_of_filters():
    x, filters = sample((1, 6, 7, 3)), sample((2, 2, 1, 6), seed=1)
    expected = oracle.convolve(x, filters, groups=3)
    assert_close(pk.nn.depthwise_conv2d(x, filters), expected)
    assert_close(pk.nn.depthwise_conv2d(x, filters.reshape(2, 2, 3, 2)), expected)


def test_depthwise_over_816_channels():
    filters = np.arange(9 * 816, dtype=np.float32).reshape(3, 3, 816, 1)
    result = pk.nn.depthwise_conv2d(pk.ones((1, 3, 3, 816)), filters)
    assert result.numpy().ravel()[[0, 407, 815]].tolist() == [29376, 33039, 36711]


def test_same_padding_puts_the_larger_half_at_the_end():
    x = np.arange(16).reshape(1, 4, 4, 1)
    result = pk.nn.conv2d(x, pk.ones((3, 3, 1, 1)), stride=2, padding="same")
    assert_identical(result[0, :, :, 0], np.float32([[45, 39], [66, 50]]))


def test_empty_arrays():
    assert pk.nn.conv2d(np.ones((0, 5, 5, 2)), np.ones((3, 3, 2, 4))).shape == (0, 3, 3, 4)
    no_channels = pk.nn.conv1d(pk.ones((1, 4, 0)), pk.ones((3, 0, 2)), [1, 2])
    assert_identical(no_channels, np.float32([[[1, 2], [1, 2]]]))


def test_memory_does_not_grow_with_the_window():
    x, filters = pk.asarray(sample((1, 61, 61, 4))), pk.asarray(sample((9, 9, 4, 4)))
    with counting() as change:
        pk.eval(pk.nn.conv2d(x, filters, padding="same"))
    assert change.texture_bytes < 4 * x.nbytes


@pytest.mark.parametrize(
    ("shape", "keywords", "error", "message"),
    [
        ((3, 2, 4), {}, ValueError, r"rank 4.*\(1, 5, 5, 2\) and \(3, 2, 4\)"),
        ((3, 3, 3, 4), {}, ValueError, r"x is \(1, 5, 5, 2\), the filters are \(3, 3, 3, 4\)"),
        ((3, 3, 1, 3), {"groups": 2}, ValueError, "groups is 2"),
        ((6, 3, 2, 4), {}, ValueError, "spans 6 elements of axis 1, which has only 5"),
        ((3, 3, 2, 4), {"stride": 0}, ValueError, "the stride is an integer from 1 up"),
        ((3, 3, 2, 4), {"dilation": 1.5}, TypeError, "the dilation must be integers, not 1.5"),
        ((3, 3, 2, 4), {"padding": "full"}, ValueError, "'same' or 'valid', not 'full'"),
        ((3, 3, 2, 4), {"padding": (1, -1)}, ValueError, "from 0 up"),
        ((3, 3, 2, 4), {"bias": [1, 2]}, ValueError, "each of 4 output channels"),
    ],
)
def test_bad_arguments_are_named(shape, keywords, error, message):
    with pytest.raises(error, match=f"conv2d: .*{message}"):
        pk.nn.conv2d(np.ones((1, 5, 5, 2)), np.ones(shape), **keywords)


def random_case(seed):
    random = np.random.default_rng(seed)
    rank, groups = random.choice([1, 2, 2, 2, 3]), int(random.choice([1, 1, 1, 2, 3, 8]))
    inputs, outputs = random.choice([1, 1, 2, 3, 4, 6, 16, 20], 2)
    window, stride, dilation = (random.integers(1, top, rank) for top in (5, 4, 3))
    sizes = (window - 1) * dilation + random.integers(1, 40 // rank**2 + 3, rank)
    keywords = {"stride": stride.tolist(), "dilation": dilation.tolist(), "groups": groups}
    keywords["padding"] = random.integers(0, window[:, None] // 2 + 1, (rank, 2)).tolist()
    x = sample((random.integers(1, 4), *sizes, groups * inputs), seed=seed)
    return x, sample((*window, inputs, groups * outputs), seed=seed + 1), keywords


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_random_geometries(seed):
    x, filters, keywords = random_case(seed)
    (check_forward if seed % 3 else check_transposed)(x, filters, **keywords)
