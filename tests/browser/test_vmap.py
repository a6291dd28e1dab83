"""vmap, jvp, jacobian and hessian: their spelling, how they compose, and what they refuse."""

import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk

slow = pytest.mark.slow
X, Y, W = sample((4, 3)), sample((4, 3), seed=1), sample((3, 3), seed=2) / 4


def test_axes_and_trees():
    def function(pair, scale, *, shift):
        return {"sum": pair["a"] + pair["b"] * scale + shift, "scale": scale, "none": None}

    in_axes, out_axes = ({"a": -1, "b": None}, None), {"sum": 1, "scale": None, "none": 0}
    result = pk.vmap(function, in_axes, out_axes)({"a": X.T, "b": pk.asarray(Y[0])}, 2.0, shift=Y)
    assert_matches(result["sum"], (X + Y[0] * 2 + Y).T)
    assert float(result["scale"]) == 2 and result["none"] is None


def test_the_python_runs_once_and_the_draws_do_not_grow():
    calls, draws = [], []
    for size in (4, 400):
        x = pk.asarray(sample((size, 3)))
        with counting() as change:
            pk.eval(pk.vmap(lambda row: calls.append(row.shape) or row * row)(x))
        draws.append(change.draws)
    assert calls == [(3,), (3,)] and draws == [1, 1]


def test_empty_batches_and_examples():
    assert pk.vmap(lambda x: pk.sort(x)[pk.argmax(x)])(np.zeros((0, 3), np.float32)).shape == (0,)
    assert pk.vmap(lambda x: x + 1)(np.zeros((2, 0), np.float32)).shape == (2, 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pk.vmap(pk.add)(X, W), ValueError, r"one size, but they have \[4, 3\]"),
        (lambda: pk.vmap(pk.add)(X, 2.0), ValueError, "no axes"),
        (lambda: pk.vmap(pk.add, (0,))(X, Y), ValueError, "in_axes has a tuple of 1"),
        (lambda: pk.vmap(pk.sin, "0")(X), TypeError, "int or None"),
        (lambda: pk.vmap(pk.sin, 2)(X), ValueError, "in_axes"),
        (lambda: pk.vmap(pk.sin, None)(X), ValueError, "axis_size"),
        (lambda: pk.vmap(pk.sin, 0, None)(X), ValueError, "depends on the example"),
        (lambda: pk.vmap(lambda x: x.numpy())(X), pk.TracedValueError, "example to example"),
        (lambda: pk.vmap(lambda x: x if x[0] else -x)(X), pk.TracedValueError, "pk.where"),
        (lambda: pk.vmap(lambda x: x[x > 0].sum())(X), pk.TracedValueError, "no known length"),
        (lambda: pk.vmap(pk.nonzero)(X), pk.TracedValueError, "example to example"),
        (lambda: pk.jvp(pk.sin, X, X), TypeError, "tuples"),
        (lambda: pk.jvp(pk.sin, (X,), (W,)), ValueError, "a tangent has shape"),
        (lambda: pk.jacobian(pk.fft.fft)(X), TypeError, "real floats"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_an_example_that_is_kept_cannot_be_used():
    kept = []
    pk.vmap(kept.append)(X)
    for value in (kept[0], kept[0] + 1):
        with pytest.raises(pk.TracedValueError, match=r"pk\.vmap"):
            value.numpy()


@slow
def test_writes_reach_mapped_arguments_and_no_others():
    def function(row, shared):
        row[1:] += shared[:2]
        return row[::-1]

    x, shared = pk.asarray(X), pk.asarray(Y[0])
    expected = X + np.float32([0, *Y[0, :2]])
    assert_matches(pk.vmap(function, (0, None))(x, shared), expected[:, ::-1])
    assert_matches(x, expected)
    with pytest.raises(pk.TracedValueError, match="all examples share"):
        pk.vmap(lambda row: function(shared, row))(x)


@slow
def test_indices_are_checked_against_one_example():
    pick = pk.vmap(lambda row, place: row[place])
    assert_identical(pick(X, np.array([0, -1, 2, -3])), X[range(4), [0, -1, 2, -3]])
    with pytest.raises(IndexError, match="index 3 is out of bounds for axis 0 with size 3"):
        pick(X, np.array([0, 3, 1, 1])).numpy()

    def dropping(row, place):
        pk.put(row, place, 9.0, mode="drop")
        return row

    expected = X.copy()
    expected[2:, 1] = 9
    assert_identical(pk.vmap(dropping)(pk.asarray(X), np.array([3, -4, 1, -2])), expected)


@slow
def test_each_example_draws_its_own_numbers_unless_it_seeds_them():
    def draw():
        return pk.random.rand(3), pk.random.default_rng(1).random(3)

    own, seeded = (x.numpy() for x in pk.vmap(pk.vmap(draw, axis_size=2), axis_size=4)())
    assert own.shape == (4, 2, 3) and len(np.unique(own)) == own.size
    assert (seeded == pk.random.default_rng(1).random(3).numpy()).all()


@slow
def test_nesting_and_long_functions():
    def distance(a, b):
        for _ in range(120):  # deeper than a pending graph may be
            a = a + 0.25
        pk.eval(a)
        return ((a - b) ** 2).sum()

    table = pk.vmap(pk.vmap(distance, (None, 0)), (0, None))(X, W)
    assert_matches(table, ((X[:, None] + 30 - W) ** 2).sum(-1), rtol=1e-4)


@slow
def test_with_grad_and_jit_in_either_order():
    def loss(w, x):
        return pk.tanh(w @ x).sum()

    each = (1 - np.tanh(X @ W.T) ** 2)[:, :, None] * X[:, None]
    per_example = pk.jit(pk.vmap(pk.grad(loss), (None, 0)))
    for _ in range(2):
        assert_matches(per_example(W, X), each, atol=1e-5)
    assert per_example.why_not_replayed() is None
    total = pk.grad(lambda w: pk.vmap(pk.jit(loss), (None, 0))(w, X).sum())(W)
    assert_matches(total, each.sum(0), atol=1e-5)


@slow
def test_custom_rules_hold_inside_and_outside():
    @pk.custom_vjp
    def rounded(x, scale):
        return pk.rint(x) * scale

    rounded.defvjp(
        lambda x, scale: (rounded(x, scale), (x, scale)), lambda r, dy: (dy * r[1], dy * r[0])
    )
    x, scale = pk.asarray(X), pk.asarray(Y[0])
    mapped = pk.vmap(pk.vmap(rounded), (0, None))
    dx, dscale = pk.grad(lambda *both: (mapped(*both) * Y).sum(), (0, 1))(x, scale)
    assert_matches(dx, Y * Y[0])
    assert_matches(dscale, (X * Y).sum(0))
    inside = pk.vmap(pk.grad(lambda x, scale: rounded(x, scale).sum(), 1), (0, None))
    assert_matches(inside(x, scale), X)
    assert_matches(pk.jvp(rounded, (x[0], scale), (Y[1], Y[2]))[1], Y[1] * Y[0] + Y[2] * X[0])


@slow
def test_a_gradient_through_mapped_solutions():
    matrix = W + np.eye(3, dtype=np.float32) * 3
    mapped = pk.grad(lambda a: pk.vmap(lambda b: pk.linalg.solve(a, b))(X).sum())(matrix)
    assert_matches(mapped, pk.grad(lambda a: pk.linalg.solve(a, X.T).sum())(matrix).numpy())


@pk.kernel
def weighted(a, weights):
    (i,) = pk.index()
    total = 0.0
    for k in range(weights.shape[0]):
        total += a[(i + k) % a.shape[0]] * weights[k]
    return total, i


@pk.kernel
def looked_up(places, table):
    return table[places[pk.index()]]


class Packed(pk.Program):
    variable_names, packed_inputs, packed_output = ("A", "B"), True, True
    user_code = """
        void main() {
          setOutput(getAAtOutCoords() * getBAtOutCoords() + float(outSize + ASize + outShape[0]));
        }
    """
    output_shape = (2, 3)


@slow
@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: weighted(a, b[:2]),
        lambda a, b: pk.run_program(Packed(), [a, pk.stack([b, -b])]),
        pk.elementwise_kernel("a * b + 1.0", "a b"),
        pk.reduction_kernel(lambda a, b: max(a, b), -np.inf, before=pk.multiply),
    ],
    ids=["kernel", "program", "elementwise", "reduction"],
)
def test_users_kernels(function):
    x, w = pk.asarray(X), pk.asarray(W)
    table = pk.tree.leaves(pk.vmap(pk.vmap(function, (None, 0)), (0, None))(x, w))
    row = pk.tree.leaves(pk.vmap(function, (0, None))(x, w[2]))
    for k, (nested, single) in enumerate(zip(table, row, strict=True)):
        expected = np.array([[pk.tree.leaves(function(a, b))[k].numpy() for b in w] for a in x])
        assert_matches(nested, expected)
        assert_matches(single, expected[:, 2])


@slow
def test_a_kernels_gradient_inside_and_outside():
    def loss(a, weights):
        return (weighted(a, weights)[0] ** 2).sum()

    x, w = pk.asarray(X), pk.asarray(W[0])
    each = [pk.grad(loss, (0, 1))(row, w) for row in x]
    by_x, by_w = (np.stack([pair[k].numpy() for pair in each]) for k in (0, 1))
    assert_matches(pk.vmap(pk.grad(loss, 1), (0, None))(x, w), by_w, atol=1e-5)
    outside = pk.grad(lambda *both: pk.vmap(loss, (0, None))(*both).sum(), (0, 1))(x, w)
    assert_matches(outside[0], by_x, atol=1e-5)
    assert_matches(outside[1], by_w.sum(0), atol=1e-5)


@slow
def test_a_kernel_cannot_read_its_neighbours_example():
    with pytest.raises(IndexError, match="looked_up"):
        pk.vmap(looked_up)(np.int32([[0], [3], [0], [0]]), X).numpy()


@slow
def test_jvp_of_trees():
    def function(pair):
        return {"y": pair[0] * pk.sin(pair[1]), "k": pk.argmax(pair[0])}, "aux"

    value, tangent, aux = pk.jvp(function, ([X, Y],), ([Y, X],), has_aux=True)
    assert_matches(value["y"], X * np.sin(Y))
    assert_matches(tangent["y"], Y * np.sin(Y) + X * X * np.cos(Y), atol=1e-5)
    assert int(tangent["k"]) == 0 and aux == "aux"


@slow
def test_jacobians_by_rows_and_by_columns():
    x, slopes = X[0], 1 - np.tanh(W @ X[0]) ** 2
    (by_w, by_x), aux = pk.jacobian(lambda w, x: (pk.tanh(w @ x), 7), (0, 1), has_aux=True)(W, x)
    assert_matches(by_x, slopes[:, None] * W)
    assert_matches(by_w, np.diag(slopes)[:, :, None] * x)
    assert aux == 7
    times = np.linspace(0, 1, 100_000, dtype=np.float32)  # a batch of its rows would not fit
    tall = pk.jacobian(lambda p: [p["a"] * times + p["b"][1]])({"a": 2.0, "b": X[0, :2]})
    assert_matches(tall[0]["a"], times)
    assert_matches(tall[0]["b"], np.tile(np.float32([0, 1]), (times.size, 1)))


@slow
def test_hessians_under_vmap_and_jit():
    second = pk.jit(pk.vmap(pk.hessian(lambda x: x @ W @ x + (x**3).sum())))
    assert_matches(second(X), W + W.T + 6 * X[:, None] * np.eye(3, dtype=np.float32), atol=1e-5)


@slow
def test_a_write_to_an_argument_is_never_lost_or_misshapen():
    def squared_up(row):
        row.shape = (2, 2)
        row[1, 0] = 9
        return row.sum()

    for transform, shape in ((pk.vmap, (3, 4)), (pk.grad, (4,))):
        transform(squared_up)(x := pk.zeros(shape))
        assert_matches(x, np.broadcast_to(np.float32([0, 0, 9, 0]), shape))
    with pytest.raises(pk.TracedValueError, match="not an Array"):
        pk.vmap(squared_up)(np.zeros((3, 4), np.float32))
    with pytest.raises(pk.TracedValueError, match="shares its array"):
        pk.vmap(lambda a, b: squared_up(a) + b)(x := pk.zeros((3, 4)), x)


@slow
@pytest.mark.parametrize(
    "transform",
    [
        pk.vmap,
        pk.jit,
        pk.grad,
        lambda f: lambda xs: pk.scan(lambda c, x: (c, f(x)), 0, xs),
    ],
)
@pytest.mark.parametrize("read", [float, pk.grad(lambda y: y * float(y))], ids=["own", "inner"])
def test_a_refusal_that_is_caught_still_raises(transform, read):
    def function(x):
        try:
            return x.sum() * read(x.sum())
        except TypeError:
            return x.sum()

    with pytest.raises(pk.TracedValueError, match="caught this error"):
        transform(function)(pk.asarray(X))


def test_a_complex_tangent_needs_a_complex_primal():
    with pytest.raises(TypeError, match="its primal is real"):
        pk.jvp(pk.sin, (pk.ones(2),), (pk.ones(2) * 1j,))
