"""Softmax and the norms against their definitions in float64."""

import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, reference_lrn, sample
from table import FLOAT, Row, check, each_row

import pykernels as pk

# Rows shorter than a texel, aligned or not, and long enough for several passes.
ROW_SHAPES = [(), (0, 3), (3, 0), (5, 1), (5, 2), (7, 3), (3, 8), (2, 3, 37), (3, 1030), (2, 5000)]


def shifted(x, axis):
    return x.astype(np.float64) - x.max(axis, keepdims=True, initial=-np.inf)


def log_softmax(x, axis=-1):
    return shifted(x, axis) - np.log(np.exp(shifted(x, axis)).sum(axis, keepdims=True))


def softmax(x, axis=-1):
    return np.exp(log_softmax(x, axis))


def logsumexp(x, axis=None):
    return np.logaddexp.reduce(x.astype(np.float64).ravel() if axis is None else x, axis or 0)


def layer_norm(x, axis=-1):
    x = x.astype(np.float64)
    axis = axis if x.ndim else None
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 1e-5)


def row(reference, shapes, **keywords):
    name = reference.__name__
    return Row(
        "-".join([name, *map(str, keywords.values())]),
        lambda xp, x: getattr(xp.nn, name)(x, **keywords),
        reference=lambda x: reference(x, **keywords),
        shapes=shapes,
        dtypes=FLOAT,
    )


ROWS = [
    *(row(function, ROW_SHAPES) for function in (softmax, log_softmax, layer_norm, logsumexp)),
    *(row(softmax, [(3, 5, 6)], axis=axis) for axis in (0, (1, 2), (0, 2), None)),
    *(row(function, [(3, 5, 6)], axis=1) for function in (log_softmax, layer_norm, logsumexp)),
    Row(
        "layer_norm-affine",
        lambda xp, *arrays: xp.nn.layer_norm(*arrays),
        reference=lambda x, weight, bias: layer_norm(x) * weight + bias,
        shapes=[[(3, 7), (7,), (7,)]],
        dtypes=FLOAT,
    ),
    Row(
        "batch_norm",
        lambda xp, *arrays: xp.nn.batch_norm(*arrays, eps=0.01),
        reference=lambda x, m, v, w, b: (x - m) / np.sqrt(v + np.float64(0.01)) * w + b,
        shapes=[[(2, 3, 7), (7,), (7,), (3, 1), ()]],
        dtypes=FLOAT,
    ),
]


@each_row(ROWS)
def test_matches_the_definition(row):
    check(row)


def test_log_softmax_keeps_the_digits_of_a_near_certainty():
    lowest = np.finfo(np.float32).min
    x = np.float32([[-18, -20, -18, -19, 0], [lowest] * 5, [0, 3, 3, -np.inf, 3]])
    rest = np.exp(x - x.max(1, keepdims=True), dtype=float).sum(1, keepdims=True) - 1
    expected = x - x.max(1, keepdims=True) - np.log1p(rest)
    np.testing.assert_allclose(pk.nn.log_softmax(x).numpy(), expected, rtol=1e-5)


def test_each_flag_setting(each_flag_setting):
    x = sample((13, 1501))
    assert_matches(pk.nn.softmax(x), softmax(x), atol=0)


@pytest.mark.parametrize("masked", [-1e9, -np.inf])
def test_masked_scores_get_exactly_zero(masked):
    scores = np.where(np.tri(3) > 0, np.float32(-0.25), np.float32(masked))
    weights = pk.nn.softmax(scores)
    assert_matches(weights, np.tri(3) / [[1], [2], [3]], atol=0)


def test_a_bad_row_spoils_no_other():
    x = sample((7, 21))
    x[1, 20], x[3, 0], x[5] = np.nan, np.inf, -np.inf
    with np.errstate(invalid="ignore"):
        for reference in (softmax, log_softmax, layer_norm):
            assert_matches(getattr(pk.nn, reference.__name__)(x), reference(x))


def test_layer_norm_keeps_the_digits_of_close_values():
    x = sample((3, 1500)) + np.float32(1e5)
    assert_matches(pk.nn.layer_norm(x), layer_norm(x))
    assert_identical(pk.nn.layer_norm(np.full((2, 9), 1e30, np.float32)), np.zeros((2, 9)))


def test_work_before_and_after_is_fused():
    x, weight = pk.asarray(sample((6, 40))), pk.asarray(sample(40))
    with counting() as change:
        pk.eval(pk.nn.relu(pk.nn.layer_norm(x + 1, weight, weight)))
    assert change.draws == {"webgl": 2, "webgpu": 1}[pk.device_info().backend]


@pytest.mark.parametrize("channels", [1, 3, 8])
def test_lrn_grad_matches_finite_differences(channels):
    x, dy, step = (sample((1, 2, 3, channels), seed=seed) for seed in range(3))
    attributes = {"depthRadius": 2, "bias": 1.5, "alpha": 0.3, "beta": 0.75}
    y = pk.run_kernel("LRN", {"x": x}, attributes)
    dx = pk.run_kernel("LRNGrad", {"x": x, "y": y, "dy": dy}, attributes).numpy()
    high, low = (
        reference_lrn(x + h * np.float64(step), *attributes.values()) for h in (1e-6, -1e-6)
    )
    assert (dx * step).sum() == pytest.approx(((high - low) * dy).sum() / 2e-6, rel=1e-4)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.nn.softmax(x, 2), np.exceptions.AxisError, "softmax: axis 2"),
        (lambda x: pk.nn.logsumexp(x * 1j), TypeError, "real numbers"),
        (lambda x: pk.nn.layer_norm(x, [1, 2]), ValueError, "layer_norm"),
        (lambda x: pk.nn.batch_norm(x[0], x, 1), ValueError, "mean must broadcast"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.ones((2, 3)))


def test_cross_entropy_of_labels_and_of_probabilities():
    logits, labels = sample((5, 7)), np.int32([2, 0, 6, 6, 1])
    logits[:, 3] = -np.inf  # a masked class costs nothing
    losses = -log_softmax(logits)[range(5), labels]
    for target in (labels, pk.asarray(labels), np.eye(7, dtype=np.float32)[labels]):
        assert_matches(pk.nn.cross_entropy(logits, target), losses.mean())
    assert_matches(pk.nn.cross_entropy(logits.T, labels, axis=0, reduction="none"), losses)
    assert_matches(pk.nn.cross_entropy(logits[0], 2, reduction="sum"), losses[0])


def test_cross_entropy_checks_its_target():
    logits = np.zeros((2, 3))
    with pytest.raises(ValueError, match=r"integer labels need shape \(2,\), not \(2, 3\)"):
        pk.nn.cross_entropy(logits, np.eye(2, 3, dtype=int))
    with pytest.raises(ValueError, match=r"probabilities need shape \(2, 3\), not \(2,\)"):
        pk.nn.cross_entropy(logits, [0.0, 1.0])
    with pytest.raises(IndexError, match="cross_entropy: the label 3 is not one of 3 classes"):
        pk.nn.cross_entropy(logits, [0, 3])
    with pytest.raises(ValueError, match="reduction is one of"):
        pk.nn.cross_entropy(logits, [0, 1], reduction="max")
