import numpy as np


def run(signal, window, hop):
    """Power in decibels, one row for each frame."""
    signal = np.asarray(signal)
    starts = np.arange(0, len(signal) - window + 1, hop)
    frames = signal[starts[:, None] + np.arange(window)] * np.hanning(window).astype(np.float32)
    return 10 * np.log10(np.abs(np.fft.rfft(frames, axis=1)) ** 2 + 1)
