"""pk.signal. Coefficients are doubles, so SciPy's filters run in float64 whatever the signal."""

import numpy as np
from gradients.case import complex_noise, noise
from toolbox.case import Case

MODES = ("full", "same", "valid")
LONG = noise(20_001)
INTEGERS = (noise((6, 7), 3) * 2**28).astype(np.int64)


def sos(xp, *design):
    return xp.signal.butter(*design, output="sos")


def designed(name, *design, x=LONG, tolerance=2e-6, **options):
    def call(xp, x):
        return xp.signal.sosfilt(sos(xp, *design), x)

    return Case(f"sosfilt {name}", call, [x], tolerance, **options)


def fraction(name, b, a, x=LONG, tolerance=2e-6, **options):
    return Case(
        f"lfilter {name}", lambda xp, x: xp.signal.lfilter(b, a, x), [x], tolerance, **options
    )


def with_state(name, b, a, x, axis=-1, tolerance=2e-6):
    shape = list(x.shape)
    shape[axis] = max(len(b), len(a)) - 1
    zi = noise(shape, 9).astype(np.float64)
    return Case(
        f"lfilter {name} with a state",
        lambda xp, x: xp.signal.lfilter(b, a, x, axis, zi),
        [x],
        tolerance,
    )


def changed(x, index, value):
    x = x.copy()
    x[index] = value
    return x


def in_chunks(xp, x):
    b, a = xp.signal.butter(5, 0.02)
    first, state = xp.signal.lfilter(b, a, x[:1001], zi=xp.signal.lfilter_zi(b, a))
    return first, xp.signal.lfilter(b, a, x[1001:], zi=state)[0]


def finite_part(xp, x):
    y = xp.signal.sosfilt(sos(xp, 4, 0.3), x)
    return y[:777], xp.isfinite(y)


ECHO = np.concatenate([[1], np.zeros(299), [-0.7]])
FILTERS = [
    designed("of order 8", 8, 0.2, is_quick=True),
    designed("in a narrow band", 8, 0.002),
    designed("whose gain is below float32's range", 20, 0.003, tolerance=1e-5),
    designed("as a band-pass", 6, [0.3, 0.302], "bandpass"),
    designed("as a band-stop", 3, [0.1, 0.11], "bandstop"),
    designed("as a high-pass", 5, 0.001, "highpass"),
    designed("of complex data", 4, 0.1, x=complex_noise((2, 301))),
    designed("of doubles", 6, 0.05, x=noise(1500).astype(np.float64), tolerance=1e-13),
    designed("of integers", 2, 0.1, x=np.arange(70, dtype=np.int32)),
    designed("of one sample", 2, 0.1, x=noise((3, 1))),
    designed("up to a NaN", 4, 0.1, x=changed(noise((2, 1303)), (0, 1090), np.nan)),
    Case("sosfilt up to an infinity", finite_part, [changed(LONG, 777, np.inf)]),
    Case(
        "sosfilt with a state, along an axis",
        lambda xp, x: xp.signal.sosfilt(sos(xp, 5, 0.1), x, 1, noise((3, 2, 2, 3), 5)),
        [(2, 150, 3)],
    ),
    fraction("integrates exactly", [1], [1, -1], np.round(LONG * 9), 0),
    fraction("integrates twice", [1], [1, -2, 1], abs(LONG), is_relative_to_each=True),
    fraction("oscillates", [1], [1, -2 * np.cos(0.01), 1]),
    fraction("with a triple pole", [2], 2 * np.poly([0.99] * 3)),
    fraction("with complex poles", [1, 1j], [1, -0.99 * np.exp(0.3j), 0.005], noise(501)),
    fraction(
        "grows from a late, small impulse",
        [1],
        [1, -1.1],
        changed(np.zeros(20_001, np.float32), 19_000, 1e-20),
        is_relative_to_each=True,
    ),
    Case(
        "lfilter of a high order in a narrow band",
        lambda xp, x: xp.signal.lfilter(*xp.signal.butter(6, 0.02), x),
        [LONG],
        2e-6,
    ),
    Case("lfilter in chunks", in_chunks, [(2000,)], 2e-6),
    with_state("of whole blocks", [1, 2, 3], [2, 0.5], noise((128, 3)), 0),
    with_state("of complex data", [1, 2], [1, 0.5, 0.2], complex_noise(71)),
    with_state("of order 40", [1, 2], [1, *noise(40) / 30], noise(1000)),
    with_state("without feedback", noise(9), [2], noise((3, 50))),
    with_state("of many taps", noise(60), [1, -0.9], noise((2, 40))),
    with_state("of an echo", [1.0], ECHO, noise((2, 1000))),
    *(
        Case(
            f"filtfilt, {padtype}",
            lambda xp, x, padtype=padtype: (
                xp.signal.filtfilt(*xp.signal.butter(4, 0.05), x + 3, 0, padtype),
                xp.signal.filtfilt(np.hanning(9), 4, x, 0, padtype, 40),
                xp.signal.sosfiltfilt(sos(xp, 5, 0.05), x + 3, 0, padtype),
            ),
            [(300, 2)],
            2e-6,
        )
        for padtype in ("odd", "even", "constant", None)
    ),
    Case(
        "sosfiltfilt of complex data",
        lambda xp, x: xp.signal.sosfiltfilt(sos(xp, 2, 0.1), x),
        [complex_noise(100)],
    ),
]


def designs(xp):
    bands = [(0.3, "low"), (0.7, "high"), ([0.1, 0.2], "bandpass"), ([0.05, 0.8], "bandstop")]
    for order in (1, 2, 5, 8):
        for edges, band in bands:
            yield from xp.signal.butter(order, np.multiply(edges, 50), band, fs=100)
            yield xp.signal.butter(order, edges, band, output="zpk")[2]
    yield xp.signal.lfilter_zi([1, 2, 3], [2, 0.5])
    yield sos(xp, 8, 0.2)
    yield xp.signal.sosfilt_zi(sos(xp, 8, 0.2))


def in_each_mode(name, function, inputs, **options):
    def call(xp, a, b):
        return [getattr(xp.signal, function)(a, b, mode, **options) for mode in MODES]

    return Case(f"{function} {name}", call, inputs)


CONVOLUTIONS = [
    in_each_mode("of vectors", "convolve", [(20,), (6,)]),
    in_each_mode("of a shorter vector", "correlate", [(6,), (21,)]),
    in_each_mode("of volumes", "convolve", [(5, 6, 7), (2, 3, 4)], method="direct"),
    in_each_mode("of integers", "convolve", [INTEGERS[:2, :3], INTEGERS], method="direct"),
    in_each_mode(
        "of complex matrices", "correlate", [complex_noise((6, 7)), complex_noise((3, 2))]
    ),
    in_each_mode("through the FFT", "correlate", [(9, 8), (4, 5)], method="fft"),
    in_each_mode("along an axis", "fftconvolve", [(3, 12), (1, 5)], axes=1),
    in_each_mode("of complex vectors", "fftconvolve", [complex_noise(5), (12,)]),
    in_each_mode("with a fill", "convolve2d", [(6, 7), (4, 3)], fillvalue=2),
    in_each_mode("wrapped", "convolve2d", [(3, 3), (4, 6)], boundary="wrap"),
    in_each_mode("reflected", "correlate2d", [(6, 7), (4, 2)], boundary="symm"),
    in_each_mode("of a larger kernel", "correlate2d", [(3, 4), (6, 7)]),
]

WINDOWS = [
    *[
        "boxcar",
        "hann",
        "hamming",
        "blackman",
        "blackmanharris",
        "nuttall",
        "flattop",
        "bartlett",
        "triang",
    ],
    *["barthann", "bohman", "cosine", "lanczos", "parzen", "tukey", "hann_symmetric"],
    *[("tukey", 0.3), ("tukey", 0), ("tukey", 2), ("kaiser", 6), 3.0, ("gaussian", 2)],
    *[("general_gaussian", 1.5, 3), ("general_hamming", 0.6), ("general_cosine", [1, 0.5, 0.1])],
]


def spectral(name, function, inputs=((2, 200),), **options):
    return Case(
        f"{function} {name}", lambda xp, *x: getattr(xp.signal, function)(*x, **options), inputs
    )


SPECTRA = [
    Case(
        "windows",
        lambda xp: [
            xp.signal.get_window(window, size, is_periodic)
            for window in WINDOWS
            for size, is_periodic in [(1, True), (8, True), (9, True), (8, False), (9, False)]
        ],
        [],
        2e-7,
    ),
    spectral("by default", "stft", [(700,)]),
    spectral("along an axis", "stft", [(200, 2)], fs=8.0, nperseg=15, nfft=16, axis=0),
    spectral("of a density", "stft", nperseg=16, noverlap=5, boundary="odd", scaling="psd"),
    spectral("unpadded", "stft", nperseg=16, boundary=None, padded=False, detrend="linear"),
    spectral("by default", "spectrogram", [(700,)]),
    spectral("of magnitudes", "spectrogram", nperseg=16, mode="magnitude", fs=3.0),
    spectral(
        "of phases",
        "spectrogram",
        [complex_noise(64)],
        nperseg=16,
        mode="phase",
        return_onesided=False,
    ),
    spectral("by default", "welch", [(700,)]),
    spectral("of medians", "welch", nperseg=16, average="median", scaling="spectrum"),
    spectral("with weights", "welch", [(200, 2)], window=np.hamming(15), axis=0, fs=5.0),
    spectral("on two sides", "welch", [complex_noise(200)], nperseg=15, return_onesided=False),
    spectral("of two lengths", "csd", [(2, 200), (2, 150)], nperseg=16, average="median"),
    spectral("cut short", "periodogram", nfft=16),
    spectral("padded", "periodogram", [(10,)], window="hann", nfft=16),
    spectral("of an even length", "hilbert", [(16, 2)], axis=0),
    spectral("of an odd length", "hilbert", [(2, 12)], N=15),
    spectral("in pieces", "detrend", bp=[50, 51]),
]

CASES = [
    *FILTERS,
    Case("designs", lambda xp: list(designs(xp)), [], 1e-12, is_quick=True),
    *CONVOLUTIONS,
    *SPECTRA,
]
