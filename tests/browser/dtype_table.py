"""A call of each of NumPy's functions that takes data, on one or two 4 by 4 arrays."""

import numpy as np

import pykernels as pk


def _named(names, call=lambda f, *arrays: f(*arrays)):
    def of(name):
        def run(xp, *arrays):
            *path, last = name.split(".")
            return call(getattr(getattr(xp, path[0]) if path else xp, last), *arrays)

        return run

    return {name: of(name) for name in names.split()}


def _ufuncs(inputs):
    """Each once, whatever names it has."""
    found = {getattr(np, name, None) for name in pk.__all__}
    ufuncs = (each for each in found if isinstance(each, np.ufunc) and each.nin == inputs)
    return _named(" ".join(sorted(each.__name__ for each in ufuncs)))


def _dominant(x):
    """A matrix of the same dtype that is positive definite."""
    xp = pk if isinstance(x, pk.Array) else np
    return xp.where(
        xp.eye(4, dtype=bool), xp.full((), 90).astype(x.dtype), xp.tril(x) + xp.tril(x).T
    )


OF_ONE = {
    **_ufuncs(1),
    **_named(
        """all angle any argmax argmin argwhere array average copy corrcoef count_nonzero cov
        cumprod cumsum diag diagonal diff fix flatnonzero flip gradient imag iscomplex isneginf
        isposinf isreal max mean median min nan_to_num nanargmax nanargmin nancumprod nancumsum
        nanmax nanmean nanmedian nanmin nanprod nanstd nansum nanvar nonzero ones_like prod ptp real
        rot90 round sinc sort std sum trace trapezoid tril triu unique unique_counts unique_inverse
        var linalg.norm linalg.vector_norm linalg.matrix_norm fft.fft fft.ifft2 fft.rfft fft.irfft
        fft.hfft fft.fftshift"""
    ),
    **_named(
        "linalg.cholesky linalg.det linalg.inv linalg.slogdet linalg.eigvalsh linalg.pinv "
        "linalg.svdvals linalg.matrix_rank",
        lambda f, x: f(_dominant(x)),
    ),
    **_named("linalg.qr", lambda f, x: abs(f(_dominant(x), "r"))),
    **_named("linalg.matrix_power repeat roll tile pad delete", lambda f, x: f(x, 2)),
    **_named("argsort", lambda f, x: f(x, stable=True)),
    **_named("partition", lambda f, x: f(x, 1)[:, 1]),
    **_named("quantile nanquantile percentile nanpercentile", lambda f, x: f(x, 0.3, 0)),
    **_named("take", lambda f, x: f(x, [3, 0], 1)),
    **_named("full_like", lambda f, x: f(x, 1)),
    **_named("histogram", lambda f, x: f(x, 3)),
    **_named("bincount", lambda f, x: f(abs(x[0]) % 7)),
    **{
        f"{name} along": call
        for name, call in _named("sum mean var max argmin cumsum", lambda f, x: f(x, 0)).items()
    },
}
OF_TWO = {
    **_ufuncs(2),
    **_named("allclose append array_equal dot inner isclose isin kron outer tensordot vdot"),
    **_named("intersect1d setdiff1d union1d"),
    **_named("concatenate stack hstack column_stack block lexsort", lambda f, a, b: f([a, b])),
    **_named("convolve correlate polyval", lambda f, a, b: f(a[0], b[0])),
    **_named("cross", lambda f, a, b: f(a[:, :3], b[:, :3])),
    **_named("einsum", lambda f, a, b: f("ij,kj->ik", a, b)),
    **_named("clip", lambda f, a, b: f(a, b, b.T)),
    **_named("where", lambda f, a, b: f(a.astype(bool), a, b)),
    **_named("linspace", lambda f, a, b: f(a[0], b[0], 3)),
    **_named("linalg.solve", lambda f, a, b: f(_dominant(a), b)),
    "astype": lambda xp, a, b: abs(a).astype(b.dtype),
    "view": lambda xp, a, b: a.reshape(-1).view(b.dtype).view(a.dtype),
    "weighted average": lambda xp, a, b: xp.average(a, 0, xp.ones_like(b)),
    "searchsorted": lambda xp, a, b: xp.searchsorted(xp.sort(a[0]), b),
    "interp": lambda xp, a, b: xp.interp(a, xp.arange(4), b[0]),
}
