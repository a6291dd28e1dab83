"""Sliding windows in plain NumPy and float64, with channels last."""

import itertools

import numpy as np


def per_axis(value, rank):
    return (value,) * rank if isinstance(value, int) else tuple(value)


def padding_pairs(padding, sizes, window, stride, dilation):
    if padding == "same":
        fields = zip(sizes, window, stride, dilation, strict=True)
        totals = [max((-(-n // s) - 1) * s + (k - 1) * d + 1 - n, 0) for n, k, s, d in fields]
        return [(total // 2, total - total // 2) for total in totals]
    pairs = per_axis(0 if padding == "valid" else padding, len(sizes))
    return [per_axis(pair, 2) for pair in pairs]


def taps(x, window, stride=1, padding="valid", dilation=1, fill=0):
    """For each tap in C order, the elements that it meets: (tap, batch, *windows, channels)."""
    rank = x.ndim - 2
    window, stride, dilation = (per_axis(each, rank) for each in (window, stride, dilation))
    pairs = padding_pairs(padding, x.shape[1:-1], window, stride, dilation)
    x = np.pad(x.astype(np.float64), [(0, 0), *pairs, (0, 0)], constant_values=fill)
    views = []
    for tap in itertools.product(*map(range, window)):
        fields = zip(x.shape[1:-1], tap, window, stride, dilation, strict=True)
        views.append(x[:, *(slice(t * d, n - (k - 1 - t) * d, s) for n, t, k, s, d in fields)])
    return np.stack(views)


def convolve(x, filters, groups=1, **sliding):
    met = taps(x, filters.shape[:-2], **sliding)
    inputs, outputs = filters.shape[-2:]
    weights = filters.astype(np.float64).reshape(len(met), inputs, groups, outputs // groups)
    by_group = met.reshape(*met.shape[:-1], groups, inputs)
    return np.einsum("t...gi,tigo->...go", by_group, weights).reshape(*met.shape[1:-1], outputs)


def convolve_transposed(x, filters, stride=1, padding=0, output_padding=0, dilation=1, groups=1):
    """The same as convolving an input that has zeros between its pixels with flipped filters."""
    rank, window = x.ndim - 2, filters.shape[:-2]
    stride, dilation, extra = (per_axis(each, rank) for each in (stride, dilation, output_padding))
    sizes = [(n - 1) * s + 1 for n, s in zip(x.shape[1:-1], stride, strict=True)]
    spread = np.zeros((len(x), *sizes, x.shape[-1]))
    spread[:, *(slice(None, None, s) for s in stride)] = x
    reach = [(k - 1) * d for k, d in zip(window, dilation, strict=True)]
    whole = convolve(
        spread,
        np.flip(filters, tuple(range(rank))),
        groups,
        padding=[(r, r + e) for r, e in zip(reach, extra, strict=True)],
        dilation=dilation,
    )
    upsampled = np.multiply(x.shape[1:-1], stride)
    pairs = padding_pairs(padding, upsampled, window, stride, dilation)
    return whole[:, *(slice(before, -after or None) for before, after in pairs)]


def max_pool(x, window, stride=None, **sliding):
    return taps(x, window, stride or window, fill=-np.inf, **sliding).max(0).astype(x.dtype)


def avg_pool(x, window, stride=None, **sliding):
    sums, counts = (
        taps(a, window, stride or window, **sliding).sum(0) for a in (x, np.ones(x.shape))
    )
    return sums / counts
