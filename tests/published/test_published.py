"""Whichever published model was copied here, against onnxruntime on the CPU."""

import pickle
from pathlib import Path

import numpy as np

import pykernels as pk

(FILE,) = Path().glob("*.onnx")
# Their vocoder is driven by the phases of rounding noise, so no two runtimes give one waveform.
CHAOTIC = ("kokoro", "kokoro_int8")


def spectrogram(sound):
    frames = np.lib.stride_tricks.sliding_window_view(sound.ravel(), 512)[::256]
    return np.log(abs(np.fft.rfft(frames * np.hanning(512))) + 1e-3).ravel()


def test_matches_onnxruntime():
    inputs, outputs = pickle.loads(FILE.with_suffix(".pickle").read_bytes())
    for result, expected in zip(pk.onnx.load(FILE)(**inputs).values(), outputs, strict=True):
        actual = result.numpy()
        assert actual.shape == expected.shape
        if FILE.stem in CHAOTIC:
            assert np.corrcoef(spectrogram(actual), spectrogram(expected))[0, 1] > 0.9
        else:
            np.testing.assert_allclose(actual, expected, 0, 1e-3 * abs(expected).max())
