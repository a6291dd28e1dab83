"""What tests/toolbox cannot compare with SciPy: refusals, dtypes, pk.jit and rounding errors."""

import numpy as np
import pytest
from support import sample

import pykernels as pk
from pykernels import signal, special

SOS = signal.butter(4, 0.2, output="sos")
X = np.ones(20, np.float32)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: signal.lfilter([1], [0, 1], X), ValueError, r"a\[0\]"),
        (lambda: signal.lfilter([np.nan], [1], X), ValueError, "finite"),
        (lambda: signal.lfilter([1], np.ones(130), X), ValueError, "order 129; the limit is 128"),
        (lambda: signal.lfilter([1], [1, 2, 3], X, zi=[1]), ValueError, r"shape \(2,\)"),
        (lambda: signal.sosfilt(2 * SOS, X), ValueError, "all ones"),
        (lambda: signal.sosfilt(SOS, X, zi=np.ones(4)), ValueError, r"shape \(2, 2\)"),
        (lambda: signal.sosfiltfilt(SOS, X[:15]), ValueError, "padlen, 15"),
        (lambda: signal.filtfilt([1], [1, -1], X), ValueError, "pole at 1"),
        (lambda: signal.filtfilt([1], [2, 1], X, method="gust"), NotImplementedError, "'pad'"),
        (lambda: signal.butter(2, 1.5), ValueError, "between 0 and 1"),
        (lambda: signal.convolve(np.ones((2, 3)), np.ones((3, 2)), "valid"), ValueError, "hold"),
        (lambda: signal.get_window("kaiser", 8), ValueError, "parameters"),
        (lambda: signal.welch(X, nperseg=8, noverlap=8), ValueError, "noverlap < nperseg"),
        (lambda: signal.welch(X, -1, nperseg=8), ValueError, "fs must be positive"),
        (lambda: signal.hilbert(X * 1j), TypeError, "real numbers"),
        (lambda: special.gamma(X * 1j), TypeError, "real numbers"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    ("given", "result"),
    [("float16",) * 2, ("float32",) * 2, ("float64",) * 2, ("int16", "float32")],
)
def test_a_result_has_the_precision_of_the_signal(given, result):
    x = pk.asarray(X.astype(given))
    y, state = signal.sosfilt(SOS, x, zi=signal.sosfilt_zi(SOS))
    assert (y.dtype, state.dtype) == (result, np.float64)
    assert signal.lfilter([1, 2], 1, x).dtype == signal.sosfiltfilt(SOS, x).dtype == result
    assert special.erfc(x).dtype == special.beta(x, 2.0).dtype == result


def test_an_empty_signal_leaves_the_state_alone():
    y, state = signal.lfilter([1], [1, 2, 3], X[:0], zi=[4.0, 5.0])
    assert (y.shape, state.tolist()) == ((0,), [4, 5])


@pytest.mark.slow
def test_a_jitted_filter_follows_its_coefficients():
    sos, x = SOS.copy(), pk.asarray(sample(300))
    run = pk.jit(lambda x: signal.sosfilt(sos, x))
    first = run(x).numpy()
    np.testing.assert_array_equal(run(2 * x).numpy(), 2 * first)
    sos[0, :3] *= 4
    np.testing.assert_array_equal(run(x).numpy(), 4 * first)


def in_sequence(sos, x, dtype):
    """A sample of every row at a time."""
    y = x.astype(dtype)
    for b0, b1, b2, _, a1, a2 in sos.astype(dtype):
        near = far = dtype(0)
        for k, column in enumerate(y.T.copy()):
            y[:, k] = b0 * column + near
            near, far = b1 * column - a1 * y[:, k] + far, b2 * column - a2 * y[:, k]
    return y


@pytest.mark.slow
@pytest.mark.parametrize(
    "design", [(8, 0.2), (8, 0.01), (3, 0.005, "high"), (4, [0.2, 0.21], "bp")]
)
def test_floats_round_no_worse_than_in_sequence(design):
    sos, x = signal.butter(*design, output="sos").astype(np.float32), sample((4, 2000))
    exact = in_sequence(sos, x, np.float64)
    ours, theirs = signal.sosfilt(sos, x).numpy(), in_sequence(sos, x, np.float32)
    assert np.linalg.norm(ours - exact) <= np.linalg.norm(theirs - exact)


def test_special_functions_fuse():
    x = pk.asarray(X)
    draws = pk.stats().draws
    pk.eval(special.erfc(2 * x) * special.gammaln(x + 1))
    assert pk.stats().draws == draws + 1


def test_a_windows_width_has_no_sign():
    first, second = (signal.get_window(("general_gaussian", 1.3, sig), 5) for sig in (2, -2))
    assert first.tolist() == second.tolist()


@pytest.mark.slow
def test_bessel_functions_keep_their_phase_far_out():
    """SciPy's do not. There, the first term of the asymptotic series has all the digits."""
    x = np.float32([1e9, 1e15, 1e22, 3e38])
    sine, cosine, size = np.sin(wide := x.astype(float)), np.cos(wide), np.sqrt(np.pi * wide)
    np.testing.assert_allclose(special.j0(x).numpy() * size, sine + cosine, atol=2e-6)
    np.testing.assert_allclose(special.y1(x).numpy() * size, -sine - cosine, atol=2e-6)


@pytest.mark.slow
def test_beta_at_two_poles_and_beside_nan():
    x, y = np.float32([[-1, -2, 0, -1, np.nan], [-1, -1, -1, np.nan, -1]])
    np.testing.assert_array_equal(special.beta(x, y).numpy(), [np.inf] * 3 + [np.nan] * 2)
