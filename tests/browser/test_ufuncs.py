"""`out`, `where`, `order`, the methods of ufuncs, and an Array's own attributes."""

import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample
from table import Row, check, each_row

import pykernels as pk

slow = pytest.mark.slow
FLOATS = {"shapes": [(3, 5)], "dtypes": [np.float32], "special": False, "atol": 1e-5}
INTEGERS = FLOATS | {"dtypes": [np.int32]}
STARTS = [0, 3, 3, 1, 4, 0]  # an empty span, one that runs back, and some that overlap
PLACES = [4, 0, 4, -1, 2, 0, 4]


def written(xp, function, *args, like, **options):
    out = xp.full(like.shape, 7, like.dtype)
    assert function(*args, out=out, **options) is out
    return out


def by_position(xp, a, b):
    out, rest, total = xp.zeros_like(a), xp.zeros_like(a), xp.zeros_like(a[0])
    assert xp.subtract(a, b, out) is out
    xp.negative(out[0], out[1])
    xp.multiply(2, 3, out[2])
    xp.modf(a, rest)
    return [out, rest, xp.sum(a, 0, None, total), xp.max(a, 1, None, True)]


@each_row(
    [
        Row("by position", by_position, 2, **FLOATS),
        Row(
            "where",
            lambda xp, a, b: [
                written(xp, xp.divide, a, b, like=a, where=b > 0),
                written(xp, xp.clip, a, 0, 1, like=a, where=b[0] > 0),
                written(xp, xp.exp, a[0], like=a, where=False),
            ],
            2,
            **FLOATS,
        ),
        Row("reduce", lambda xp, a: [xp.add.reduce(a), xp.minimum.outer(a, a[0])], **FLOATS),
    ]
)
def test_the_usual_calls(row):
    check(row)


def elsewhere(xp, a):
    row, whole = a[0], xp.zeros((), a.dtype)
    holed = xp.where(a > 1, xp.float32("nan"), a)
    return [
        *(written(xp, getattr(xp, f), a, 0, like=row) for f in ("mean", "std", "median", "ptp")),
        *(written(xp, f, a, 1, like=a) for f in (xp.cumsum, xp.nancumprod)),
        written(xp, xp.argmax, a, 0, like=xp.zeros(5, np.intp)),
        written(xp, xp.dot, a[:, 0].copy(), a, like=row),
        written(xp, xp.einsum, "ij->j", a, like=row),
        written(xp, xp.concatenate, [a[1:], a[:1]], like=a),
        written(xp, xp.take, a, 2, 0, like=row),
        written(xp, xp.trace, a, like=whole),
        written(xp, xp.fft.fft, row, like=row * 1j),
        *(f(holed, 0, where=a > -1, initial=0.5) for f in (xp.nansum, xp.nanmax, xp.nanmin)),
        *(f(holed, 1, where=a > -2) for f in (xp.nanmean, xp.nanvar)),
    ]


def converting(xp, a):
    small, results = a.astype(xp.uint8), (xp.zeros_like(a), xp.ones_like(a))
    assert xp.divmod(a, 7, out=results, where=a > 0)[1] is results[1]
    return [
        *results,
        xp.add(small, small, dtype=xp.int32),
        xp.less(small, 2.5, dtype=bool),
        written(xp, xp.multiply, small, 0.5, like=small, casting="unsafe"),
        written(xp, xp.power, 2, a % 5 - 2, like=a, where=a % 5 >= 2),
        written(xp, xp.sum, small, 0, like=xp.zeros(5, xp.float32)),
    ]


def folds(name):
    def call(xp, a):
        f = getattr(xp, name)
        masked = f.reduce(a, 1, keepdims=True, initial=1, where=a[0] > 0)
        return [f.reduce(a, 1), masked, f.accumulate(a, 1), f.reduceat(a, STARTS, 1)]

    return call


def at(name, *, is_unary=False):
    def call(xp, a):
        f, rows, one = getattr(xp, name), a.copy(), a.copy()
        f.at(rows.T, PLACES, *() if is_unary else [a.T[[0, 1, 2, 3, 4, 0, 1]]])
        f.at(one, (1, np.int64(2)), *() if is_unary else [3])
        return [rows, one]

    return call


@slow
@each_row(
    [
        Row("elsewhere", elsewhere, **FLOATS),
        Row("converting", converting, **INTEGERS),
        *(Row(name, folds(name), **FLOATS) for name in ("add", "subtract", "logical_or")),
        Row("maximum", folds("maximum"), **FLOATS | {"special": True}),
        Row("bitwise_and", folds("bitwise_and"), **INTEGERS),
        Row("all axes", lambda xp, a: xp.bitwise_xor.reduce(a, None), **INTEGERS),
        Row("no elements", lambda xp, a: xp.hypot.reduce(a[:0]), **FLOATS),
        *(Row(f"{name}.at", at(name), **FLOATS) for name in ("subtract", "hypot", "divide")),
        Row("maximum.at", at("maximum"), **FLOATS | {"special": True}),
        Row("negative.at", at("negative", is_unary=True), **FLOATS),
    ]
)
def test_against_numpy(row):
    check(row)


@slow
def test_masks_and_methods_have_gradients_and_replay():
    def loss(x):
        logs = pk.log(x, where=x > 0)
        return pk.maximum.accumulate(logs).sum() + pk.add.reduceat(x, [0, 2])[1]

    gradient, x = pk.jit(pk.grad(loss)), pk.asarray([2.0, 0.0, 4.0, -1.0, 3.0])
    gradient(x)
    assert_matches(gradient(x), np.float32([1, 0, 1.75, 1, 1]))
    assert gradient.why_not_replayed() is None


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.add(x, x, x[0]), ValueError, r"shape \(2, 3\) does not fit \(3,\)"),
        (lambda x: pk.add(x, x, where=x), TypeError, "where must hold booleans"),
        (lambda x: pk.add(x, x, np.ones((2, 3))), TypeError, "needs a pk.Array"),
        (lambda x: pk.add(x, x, dtype=int), TypeError, "Cannot cast"),
        (lambda x: pk.add(x, x, casting="no", dtype=pk.float64), TypeError, "does not cast"),
        (lambda x: pk.exp(x, x.astype(int), where=x > 0), TypeError, "cannot be stored"),
        (lambda x: pk.exp.reduce(x), ValueError, "two arrays, unlike exp"),
        (lambda x: pk.less.reduce(x), TypeError, "gives bool"),
        (lambda x: pk.subtract.reduce(x, None), ValueError, "one axis"),
        (lambda x: pk.subtract.reduce(pk.ones(5000)), ValueError, "at most 4096"),
        (lambda x: pk.add.reduceat(x, [2]), IndexError, "index 2 is out of bounds"),
        (lambda x: pk.add.at(x, [0]), ValueError, "a value for each"),
        (lambda x: x.ravel("K"), ValueError, "how NumPy lays out"),
        (lambda x: pk.zeros(2, order="Z"), ValueError, "not 'Z'"),
        (lambda x: pk.asarray(x, order="F", copy=False), ValueError, "needs a copy"),
        (lambda x: setattr(x.T, "shape", 6), AttributeError, "must be copied"),
        (lambda x: setattr(x, "shape", 4), ValueError, "6 elements"),
        (lambda x: (x[0], x.resize(9)), ValueError, "has views"),
        (lambda x: x.flat[6], IndexError, "index 6 is out of bounds"),
        (lambda x: pk.Array([1, 2]), TypeError, "pk.asarray"),
        (lambda x: x.strides, AttributeError, r"x.numpy\(\).strides"),
        (pk.jit(lambda x: setattr(x, "shape", 6)), pk.TracedValueError, "use reshape"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.ones((2, 3)))


def in_fortran_order(xp, a):
    made, copied = xp.zeros((3, 5), a.dtype, order="F"), xp.asfortranarray(a)
    made.ravel("F")[:4] = a[0, :4]
    made.reshape(-1)[0] = 9  # which is a copy
    copied.reshape(5, 3, order="F")[4] = 1
    return [made, copied, a, a.flatten("F"), xp.reshape(a.T, (-1, 5), "F")]


def reshaping_itself(xp, a):
    grown, row, alias = a.copy(), a[1], a
    a.shape = 5, -1
    row.shape = 5, 1
    row[0] = 0
    grown.resize((2, 9), refcheck=False)
    return [alias, row, grown]


def through_flat(xp, a):
    a.T.flat[7] += 1
    a.flat[::6] = [1, 2]
    a[::2].T.flat[[0, 3, -1]] = 5
    b = xp.ndarray((2, 3), a.dtype)
    b.flat = a[1, :4]
    return [a, b, a.T.flat[2:9], a.flat[-2], xp.stack(list(a.T[:2].flat)), xp.sum(a.flat)]


@slow
@pytest.mark.filterwarnings("ignore:Setting the shape")
@each_row(
    [Row(f.__name__, f, **FLOATS) for f in (in_fortran_order, reshaping_itself, through_flat)]
)
def test_attributes(row):
    with counting() as change:
        row.run(pk, [pk.asarray(sample((3, 5)))])
    assert change.downloads == 0
    data = sample((3, 5))
    for actual, expected in zip(row.run(pk, [pk.array(data)]), row.run(np, [data]), strict=True):
        assert_matches(actual, expected)


@slow
def test_a_trace_sees_the_new_shape_of_what_it_captured():
    x = pk.asarray(np.arange(6, dtype=np.float32))
    view = x[:4]
    scaled = pk.jit(lambda y: y * len(x) + view)
    for _ in range(2):
        assert_identical(scaled(x[1]), np.float32([6, 7, 8, 9]))
    view.shape = 2, 2
    assert_identical(scaled(x[1]), np.float32([[6, 7], [8, 9]]))
    x.shape = 2, 3
    assert_identical(scaled(x[0, 1]), np.float32([[2, 3], [4, 5]]))


@slow
def test_an_out_of_doubles_gets_their_digits():
    counts, out = pk.asarray([1, 2]), pk.zeros(2, pk.float64)
    assert pk.divide(counts, 3, out=out).tolist() == [1 / 3, 2 / 3]
    assert pk.multiply(counts, [0.1, 0.3], out, where=[True, False]).tolist() == [0.1, 2 / 3]


@slow
def test_where_spares_the_elements_of_host_operands():
    assert pk.power(pk.asarray([2, 2]), np.array([-1, 2]), where=[False, True]).tolist() == [0, 4]
