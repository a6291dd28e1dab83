"""scan, fori_loop and while_loop, against Python's own loops."""

import dataclasses

import numpy as np
import pytest
from support import (
    assert_identical,
    assert_matches,
    baseline_textures,
    counting,
    sample,
    textures_in_use,
)

import pykernels as pk

slow = pytest.mark.slow
XS, W, START = sample((5, 3)), sample((3, 3), seed=1) / 4, sample((3,), seed=2)
BATCH = sample((4, 5, 3), seed=3)


def unrolled(function, init, xs, reverse=False):
    ys = {}
    for k in range(len(xs))[:: -1 if reverse else 1]:
        init, ys[k] = function(init, xs[k])
    return init, pk.stack([ys[k] for k in range(len(xs))])


def assert_trees_match(actual, expected):
    for one, other in zip(pk.tree.leaves(actual), pk.tree.leaves(expected), strict=True):
        assert_matches(one, other.numpy(), rtol=1e-4, atol=1e-5)


def running_sum(total, x):
    return total + x, total


@pytest.mark.parametrize("length", [0, 1, 4, 5])
@pytest.mark.parametrize("reverse", [False, True])
def test_scan(length, reverse):
    xs, start = XS[:length], pk.asarray(START)
    total, before = pk.scan(running_sum, start, xs, reverse=reverse)
    order = slice(None, None, -1 if reverse else 1)
    assert_matches(total, START + xs.sum(0), atol=1e-5)
    assert_matches(before, (START + np.cumsum(xs[order], 0))[order] - xs, atol=1e-5)
    assert_identical(start, START)


def test_the_body_is_traced_once():
    calls = []
    with counting() as change:
        result = pk.fori_loop(0, 300, lambda i, x: calls.append(i) or x + 1, pk.asarray(0 * START))
    assert_identical(result, np.full(3, 300, np.float32))
    assert len(calls) == 1 and change.draws == 300


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pk.scan(running_sum, START), ValueError, "xs or length"),
        (lambda: pk.scan(running_sum, START, XS, 4), ValueError, r"lengths \[5, 4\]"),
        (lambda: pk.scan(running_sum, START, None, -1), ValueError, "not -1"),
        (lambda: pk.scan(lambda c, x: c, START, XS), TypeError, r"\(carry, y\)"),
        (lambda: pk.scan(running_sum, 0.0, XS), TypeError, r"shape \(3,\) where .* shape \(\)"),
        (lambda: pk.scan(running_sum, np.int32([1, 2, 3]), XS), TypeError, "float32 .* int32"),
        (lambda: pk.fori_loop(0, 2, lambda i, c: c[:1], (1, 2)), ValueError, "a sequence of 2"),
        (lambda: pk.fori_loop(0, 2, lambda i, c: None, 1), TypeError, "None"),
        (lambda: pk.fori_loop(0, 2, lambda i, c: [1, 2][i], 1), pk.TracedValueError, "pass to"),
        (lambda: pk.while_loop(lambda x: x > 0, lambda x: x, START), TypeError, "one bool"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_nothing_leaves_a_body_but_its_results():
    outside, kept = pk.zeros(3), []
    with pytest.raises(pk.TracedValueError, match="can write only to its carry"):
        pk.fori_loop(0, 2, lambda i, c: outside.fill(1) or c, 0)
    pk.fori_loop(0, 2, lambda i, c: kept.append(c) or c, START)
    for use in (lambda x: (x + 1).numpy(), lambda x: pk.fori_loop(0, 2, lambda i, c: c + x, START)):
        with pytest.raises(pk.TracedValueError, match="body"):
            use(kept[0])


@slow
def test_nests_numbers_and_values_that_trade_places():
    @dataclasses.dataclass
    class State:
        a: object
        b: object
        twin: object
        fixed: object
        count: object = 0
        total: object = 0
        nothing: object = None

    def step(s, x):
        new = s.a + s.b
        state = State(s.b, new, new, s.fixed, s.count + 2**33, s.total + x["x"][0])
        return state, {"count": s.count, "one": 1, "empty": s.a[:0], "none": x["none"]}

    init = State(START, START, START, W)
    state, ys = pk.scan(step, init, {"x": XS, "none": None})
    assert_matches(state.a, 8 * START)
    assert_matches(state.twin, 13 * START)
    assert_identical(state.fixed, W)
    assert_matches(state.total, XS[:, 0].sum())
    assert_identical(ys["count"], np.arange(5, dtype=np.int64) << 33)
    assert_identical(ys["one"], np.ones(5, np.int64))
    assert ys["empty"].shape == (5, 0) and ys["none"] is state.nothing is None


@slow
def test_numbers_keep_their_digits_until_they_meet_an_array():
    doubles = np.array([1, 2.0**-40, 3])

    def step(carry, x):
        time, from_int, from_float, narrowed = carry
        return (time + 0.1, from_int + x[0], from_float + x[0], narrowed + x[1]), None

    finals, _ = pk.scan(step, (0.0, 0, 0.0, 0.0), (doubles, START))
    assert [float(x) for x in finals[:3]] == [0.1 + 0.1 + 0.1, doubles.sum(), doubles.sum()]
    assert finals[3].dtype == np.float32


@slow
def test_a_function_that_changes_state_still_gets_its_results_from_jit():
    calls = []

    def total(scale, places):
        def step(carry, k):
            calls.append(None)
            return carry + (scale * START)[k], carry

        return pk.scan(step, 0.0, places)[0]

    slopes = pk.jit(pk.vmap(pk.grad(total), (None, 0)))(pk.ones(()), np.int32([[0, 1], [2, 2]]))
    assert_matches(slopes, np.float32([START[0] + START[1], 2 * START[2]]))


@slow
@pytest.mark.parametrize("dtype", [np.bool_, np.float16, np.complex128])
@pytest.mark.parametrize("size", [7, 1501])
def test_stacks_of_any_width(dtype, size):
    xs = sample((6, size), dtype)
    last, earlier = pk.scan(lambda before, x: (x, before), xs[0], xs[1:])
    assert_identical(last, xs[-1])
    assert_identical(earlier, xs[:-1])


@slow
@pytest.mark.webgl
def test_stacks_and_rows_of_several_layers():
    xs = sample((3, 17_001))
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=64):
        assert_identical(pk.scan(lambda c, x: (c, -x), None, xs)[1], -xs)


@slow
def test_a_long_body_with_products_and_writes():
    def body(i, state):
        table, x = state
        for _ in range(110):  # deeper than a pending graph may be
            x = x + 2.0**-7
        table[i - 2] = x = x @ W
        return table, x

    expected = np.zeros_like(XS), START
    for i in range(2, 7):
        expected = body(i, expected)
    before = baseline_textures()
    assert_matches(pk.fori_loop(2, 7, body, (np.zeros_like(XS), START))[0], expected[0], atol=1e-5)
    assert textures_in_use() == before


@slow
def test_each_pass_and_example_draws_its_own_numbers():
    def noise():
        def row(carry, _):
            return pk.scan(lambda c, _: (c, pk.random.rand(2)), carry, length=3)

        return pk.scan(row, None, length=4)[1]

    fast = pk.jit(pk.vmap(noise, axis_size=2))
    pk.random.seed(3)
    values = np.stack([fast().numpy() for _ in range(2)])
    assert values.shape == (2, 2, 4, 3, 2) and len(np.unique(values)) == values.size


@slow
def test_a_gradient_sees_the_same_random_numbers():
    def noisy(scale):
        return pk.fori_loop(0, 5, lambda i, total: total + scale * pk.random.rand(), 0.0)

    value, slope = pk.value_and_grad(noisy)(2.0)
    assert_matches(value, 2 * slope.numpy())


def network(loop, reverse=False):
    def loss(w, start, xs):
        def cell(h, x):
            return (h := pk.tanh(w @ h + x)), h[0] * x[1]

        last, ys = loop(cell, start, xs, reverse=reverse)
        return (last * last).sum() + (ys * pk.arange(5.0)).sum()

    return loss


ALL = (0, 1, 2)
TRANSFORMS = {
    "grad": lambda f: pk.grad(f, ALL)(W, START, XS),
    "vmap of grad": lambda f: pk.vmap(pk.grad(f, ALL), (None, None, 0))(W, START, BATCH),
    "grad of vmap": lambda f: pk.grad(lambda *a: pk.vmap(f, (None, None, 0))(*a).sum(), ALL)(
        W, START, BATCH
    ),
    "jit of hessian": lambda f: pk.jit(pk.hessian(f, 1))(W, START, XS),
    "jvp": lambda f: pk.jvp(f, (W, START, XS), (W.T, XS[0], BATCH[0])),
}


@slow
@pytest.mark.parametrize("name", TRANSFORMS)
def test_transforms_of_a_scan(name):
    reverse = name == "grad of vmap"
    transform = TRANSFORMS[name]
    assert_trees_match(transform(network(pk.scan, reverse)), transform(network(unrolled, reverse)))


@slow
def test_gradients_of_nested_loops_use_each_closure_as_it_was():
    @pk.custom_vjp
    def rounded(x):
        return pk.rint(x)

    rounded.defvjp(lambda x: (pk.rint(x), x[::-1]), lambda flipped, dy: (dy * flipped,))

    def loss(factors, loop):
        x = pk.asarray(START)
        for factor in factors:
            inner = lambda c, y: (rounded(c * factor + y) / 4, c)  # noqa: B023, E731
            x, _ = loop(lambda c, row: loop(inner, c, row), x, pk.asarray(XS[:2]))  # noqa: B023
        return x.sum()

    assert_trees_match(*(pk.jacobian(loss)([0.7, 1.3], loop) for loop in (pk.scan, unrolled)))


def collatz(n):
    def step(state):
        n, count = state
        return pk.where(n % 2 == 0, n // 2, 3 * n + 1), count + 1

    return pk.while_loop(lambda state: state[0] != 1, step, (n, np.int32(0)))[1]


@slow
def test_while_reads_in_batches_and_stops_exactly():
    with counting() as change:
        assert int(collatz(np.int32(27))) == 111
    assert change.downloads <= 12
    assert [int(collatz(np.int32(n))) for n in (1, 16, 5)] == [0, 4, 5]


@slow
def test_while_under_vmap_jit_and_scan():
    starts, steps = np.int32([1, 6, 7, 3]), np.int32([0, 8, 16, 7])
    fast = pk.jit(lambda x: pk.vmap(collatz)(x + 1) * 2)
    for order in (1, -1):
        assert_identical(fast(starts[::order] - 1), 2 * steps[::order])
    assert fast.why_not_replayed() is None
    assert_identical(pk.scan(lambda c, n: (c, collatz(n)), None, starts)[1], steps)


@slow
def test_a_replay_takes_new_arrays_floats_and_bounds():
    @pk.jit
    def decay(x, rate, count):
        scaled = x * rate
        twice = pk.fori_loop(0, 2, lambda i, y: y * rate + scaled, x)
        return twice, pk.fori_loop(1, count, lambda i, y: y * rate, x)

    for x, rate, count in ((START, 0.5, 4), (XS[0], 0.25, 0)):
        twice, power = decay(x, rate, pk.asarray(count))
        assert_matches(twice, x * np.float32(2 * rate**2 + rate))
        assert_matches(power, x * np.float32(rate ** max(count - 1, 0)))
    assert decay.why_not_replayed() is None


@slow
def test_one_trace_serves_batches_of_any_size():
    def halved(x):
        return pk.fori_loop(0, 3, lambda i, y: y / 2 + x[0], x)

    fast = pk.jit(pk.vmap(halved))
    stacking = pk.jit(lambda x: pk.scan(running_sum, x, pk.arange(3.0))[1])
    for count in (5, 6, 7, 9, 11):
        x = sample((count, 3))
        assert_matches(fast(x), x / 8 + 1.75 * x[:, :1], atol=1e-5)
        assert_matches(stacking(x), np.stack([x, x, x + 1]))
    assert fast.why_not_replayed() is None


@slow
def test_faults_of_any_pass_are_raised_and_those_of_idle_passes_are_not():
    table = pk.asarray(START)

    def total_up_to(end):
        return pk.while_loop(
            lambda s: s[0] != end, lambda s: (s[0] + 1, s[1] + table[s[0]]), (np.int32(0), 0.0)
        )[1]

    assert_matches(
        pk.vmap(total_up_to)(np.int32([3, 0, 1])), np.float32([START.sum(), 0, START[0]])
    )
    with pytest.raises(IndexError, match="index 3 is out of bounds"):
        total_up_to(-1).numpy()  # which only the fault ends
    picked = pk.jit(lambda places: pk.scan(lambda c, k: (c + table[k], None), 0.0, places)[0])
    assert_matches(picked(np.int32([0, 1, 2])), START.sum())
    with pytest.raises(IndexError, match=r"index 7 is out of bounds.*test_loops"):
        picked(np.int32([0, 7, 2])).numpy()


@slow
def test_a_bad_index_that_never_varies_needs_a_pass_to_raise():
    table, bad = pk.asarray(START), pk.asarray(np.int32(5)) + 2

    def total(passes):
        return pk.fori_loop(0, passes, lambda i, total: total + table[bad], np.float32(1))

    traced, mapped = pk.jit(total), pk.vmap(total)  # each makes it a while loop
    assert total(0).item() == traced(pk.asarray(0)).item() == 1
    assert mapped(np.int32([0, 0])).tolist() == [1, 1]
    in_condition = pk.while_loop(lambda x: x > abs(table[bad]), lambda x: x - 1, np.float32(-1))
    for result in total(1), traced(pk.asarray(1)), mapped(np.int32([0, 2])), in_condition:
        with pytest.raises(IndexError, match="index 7 is out of bounds"):
            result.numpy()


@slow
def test_a_profile_sees_every_pass():
    with pk.profile() as profile:
        total, before = pk.scan(running_sum, pk.asarray(START), XS)
    assert_matches(total, START + XS.sum(0), atol=1e-5)
    assert_matches(before[-1], START + XS[:-1].sum(0), atol=1e-5)
    assert len(profile.draws) == len(XS)


@slow
def test_while_has_no_gradient():
    with pytest.raises(NotImplementedError, match="while_loop has no gradient"):
        pk.grad(lambda x: pk.while_loop(lambda y: y < 9, lambda y: y * 2, x))(1.0)
