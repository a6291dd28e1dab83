"""Polynomials, packed bits, rules for bins, and the rest of NumPy's less used functions."""

import io
import pickle

import numpy as np
import pytest
from support import assert_identical, assert_matches, sample
from table import Row, check, each_row

import pykernels as pk

slow = pytest.mark.slow
VECTOR = {"shapes": [(7,)], "dtypes": [np.float32], "special": False, "atol": 1e-5}
MATRIX = VECTOR | {"shapes": [(4, 6)]}
RULES = ["auto", "fd", "doane", "scott", "rice", "sturges", "sqrt"]


def changed(a, change):
    change(a := a.copy())
    return a


def polynomials(xp, a):
    zeros_first = xp.concatenate([a[:2] * 0, a[:3]])
    return [
        *(f(a[:3], a) for f in (xp.polyadd, xp.polysub)),
        xp.polymul(zeros_first, a),
        *xp.polydiv(a, a[2:5]),
        *xp.polydiv(a[:2], a),
        *xp.polydiv(a, a[:1]),
        xp.polyder(a, 2),
        xp.polyint(a, 2, [1, 2]),
        xp.poly(a[:4]),
        xp.vander(a, 6),
    ]


def conditions(xp, a):
    return [
        xp.extract(a > 0, a),
        changed(a, lambda x: xp.place(x, a > 0, a[0, :2])),
        xp.piecewise(a, [a < -1, a > 0], [lambda x: x - x.max(), 2, abs]),
        xp.trim_zeros(xp.pad(a, ((1, 2), (0, 1)))),
        xp.trim_zeros(xp.pad(a[0], 2), "b"),
        xp.trim_zeros(a[0] * 0),
        xp.real_if_close(a + 1e-9j),
    ]


def rearranging(xp, a):
    return [
        xp.resize(a, (5, 7)),
        xp.rollaxis(a.reshape(2, 3, 4), 0, 2),
        xp.rollaxis(a.reshape(2, 3, 4), 2, 1),
        xp.diagflat(a[:2, :2], 1),
        a[xp.tril_indices_from(a, 1)],
        a[xp.triu_indices_from(a)],
        a[xp.diag_indices_from(a[:, :4])],
        a[xp.mask_indices(3, xp.triu, 1)],
        xp.ediff1d(a, to_begin=a[0, :2], to_end=3),
        xp.array_equiv(a[0], xp.stack([a[0], a[0]])),
        xp.array_equiv(a, a.T),
        xp.require(a.T, requirements=["C", "W"]),
        xp.asarray_chkfinite(a),
        xp.fromiter(iter(a[0]), xp.float32, 3),
        xp.bartlett(6),
    ]


def bits(xp, a):
    return [
        xp.packbits(a > 99),
        xp.packbits(a & 1, 0, bitorder="little"),
        *(xp.unpackbits(a, 1, count=count) for count in (None, -3, 50)),
    ]


def tensors(xp, a):
    square = (a.T @ a + 20 * xp.eye(6, dtype=a.dtype)).reshape(6, 2, 3)
    return [
        xp.linalg.multi_dot([a[0], a.T, a, a.T]),
        xp.linalg.tensorinv(square, 1),
        xp.linalg.tensorsolve(xp.moveaxis(square, 2, 0), a[0], axes=[0]),
    ]


def methods(xp, a):
    return [
        a.compress([True, False, True], 1),
        (a[0] > 0).astype(xp.int32).choose(a[1:3]),
        changed(a, lambda x: x.put([1, 9], [5, 6])),
        changed(a, lambda x: x.partition(2))[:, 2],
        a.byteswap().view(xp.uint32),
        pickle.loads(a.dumps()),
    ]


@slow
@each_row(
    [
        Row("polynomials", polynomials, **VECTOR | {"rtol": 1e-4}),
        Row(
            "integer powers",
            lambda xp, a: xp.vander(a % 9, increasing=True),
            **VECTOR | {"dtypes": [np.int32]},
        ),
        Row("conditions", conditions, **MATRIX),
        Row("rearranging", rearranging, **MATRIX),
        Row("bits", bits, **MATRIX | {"dtypes": [np.uint8]}),
        Row("tensors", tensors, **MATRIX | {"rtol": 1e-4}),
        Row("methods", methods, **MATRIX),
        Row("sets", lambda xp, a: [xp.setxor1d(a[:5], a[3:]), xp.sort_complex(a + 1j)], **VECTOR),
        Row("unwrap", lambda xp, a: [xp.unwrap(3 * a), xp.unwrap(a, 2.5, 0, period=2)], **MATRIX),
    ]
)
def test_against_numpy(row):
    check(row)


@slow
@pytest.mark.parametrize(("dtype", "period"), [(np.int32, 4), (np.int32, 5), (np.float32, 4)])
def test_unwrap_at_half_a_period(dtype, period):
    data = np.array([0, 2, 0, 6, 0, -2, 1, 8, 11, 3], dtype)
    assert_identical(pk.unwrap(pk.asarray(data), period=period), np.unwrap(data, period=period))


@slow
def test_polyfit_keeps_its_digits_far_from_zero():
    years = np.arange(2000, 2012, dtype=np.float32)
    y, w = (years - 2005)[:, None] ** 2 + sample((12, 2)), abs(sample(12)) + 1
    wide = [each.astype(np.float64) for each in (years, y)]
    results = pk.polyfit(pk.asarray(years), pk.asarray(y), 2, w=w, cov=True)
    for actual, expected in zip(results, np.polyfit(*wide, 2, w=w, cov=True), strict=True):
        assert actual.dtype == np.float32
        assert_matches(actual, expected, rtol=1e-3)
    with pytest.warns(np.exceptions.RankWarning):
        pk.polyfit(pk.asarray(years // 2006), pk.asarray(y), 2, w=w)
    assert_matches(pk.poly([[0, 1], [-1, 0]]), [1.0, 0, 1])
    assert_matches(pk.roots([2, -6, 4, 0]), np.roots([2, -6, 4, 0]))


@slow
@pytest.mark.parametrize(
    ("dtype", "span"), [(np.float32, None), (np.float32, (-3, 9)), (np.int32, None)]
)
def test_rules_for_bins(dtype, span):
    data = (sample(100) ** 2).astype(dtype)
    for rule in RULES[:2] if dtype is np.int32 else RULES + ["stone"] * (span is not None):
        edges = pk.histogram_bin_edges(pk.asarray(data), rule, span)
        assert_matches(edges, np.histogram_bin_edges(data, rule, span))
    assert_identical(
        pk.histogram(pk.asarray(data), "auto", span)[0], np.histogram(data, "auto", span)[0]
    )


@slow
def test_histogramdd():
    points, options = sample((200, 3)), {"bins": [2, [-9, 0, 1], 3], "density": True}
    counts, edges = pk.histogramdd(pk.asarray(points), **options)
    wanted, wanted_edges = np.histogramdd(points, **options)
    for actual, expected in zip([counts, *edges[::2]], [wanted, *wanted_edges[::2]], strict=True):
        assert_matches(actual, expected)


def test_bytes_text_and_files(tmp_path):
    data, file = np.array([1.5, np.nan, 3]), io.BytesIO()
    pk.asarray(data).tofile(tmp_path / "raw")
    pk.savez_compressed(file, pk.asarray(data))
    file.seek(0)
    for loaded in (
        pk.fromfile(tmp_path / "raw"),
        pk.frombuffer(data.tobytes()),
        pk.fromstring("1.5 nan 3", sep=" "),
        pk.genfromtxt(io.StringIO("1.5,,3"), delimiter=","),
        pk.load(file)["arr_0"],
    ):
        np.testing.assert_array_equal(loaded.numpy(), data, strict=True)


@pytest.mark.parametrize("read", [pk.loadtxt, pk.genfromtxt])
def test_a_table_as_a_spreadsheet_saves_it(read, tmp_path):
    (path := tmp_path / "table.csv").write_bytes(b"\xef\xbb\xbf1.5,2\r\n3,4\r\n")
    assert read(path, delimiter=",").tolist() == [[1.5, 2], [3, 4]]


def test_questions_about_dtypes_and_shapes():
    x = pk.ones((2, 3), pk.int16)
    assert (pk.common_type(x), pk.min_scalar_type(x), pk.min_scalar_type(300)) == (
        np.float32,
        np.int16,
        np.uint16,
    )
    arguments = "ij,kj,kl", x, x, x
    assert pk.einsum_path(*arguments) == np.einsum_path(arguments[0], *[np.ones((2, 3))] * 3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.polyfit(x, x[1:], 1), TypeError, "as many rows"),
        (lambda x: pk.polyder(x, -1), ValueError, "m cannot be negative"),
        (lambda x: pk.packbits(x), TypeError, "not float32"),
        (lambda x: pk.piecewise(x, [x > 0], [1, 2, 3]), ValueError, "one more, not 3"),
        (lambda x: pk.histogram(x, "auto", weights=x), TypeError, "takes no weights"),
        (lambda x: pk.histogramdd([x, x], [2]), ValueError, "each of the 2 axes"),
        (lambda x: pk.asarray_chkfinite([np.inf]), ValueError, "infinities"),
        (lambda x: pk.linalg.tensorinv(x[None]), pk.linalg.LinAlgError, "as many elements"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.ones(4))


@pytest.mark.slow
def test_powers_of_uint64_are_floats():
    x = np.uint64([2**40, 3])
    assert_matches(pk.vander(x, 3), np.vander(x, 3))
