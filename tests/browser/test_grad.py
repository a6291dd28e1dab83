"""The transforms themselves. Each operation's rule is checked in test_gradient_rules.py."""

import numpy as np
import pytest
from support import assert_matches, baseline_textures, counting, sample, textures_in_use

import pykernels as pk

X, Y = sample(5), sample(5, seed=1)


def cubes(x):
    return (x * x * x).sum()


def test_containers_argnums_and_aux():
    def function(pair, scale, weights):
        total = (pair[0] * pair[1] * weights["w"]).sum() * scale
        return total, {"twice": total * 2}

    arguments = ((X, Y), 3.0, {"w": Y, "unused": X})
    (value, aux), (pair, weights) = pk.value_and_grad(function, (0, -1), has_aux=True)(*arguments)
    assert_matches(value, 3 * (X * Y * Y).sum())
    assert_matches(aux["twice"], 6 * (X * Y * Y).sum())
    assert_matches(pair[0], 3 * Y * Y)
    assert_matches(weights["w"], 3 * X * Y)
    assert_matches(weights["unused"], np.zeros(5))
    assert_matches(pk.grad(function, 1, has_aux=True)(*arguments)[0], (X * Y * Y).sum())


def test_constant_and_repeated_arguments_are_told_apart():
    ones = pk.ones(3)
    first, second = pk.grad(lambda a, b: (a * a * b * ones).sum(), (0, 1))(ones, ones)
    assert_matches(first, [2.0] * 3)
    assert_matches(second, [1.0] * 3)


def test_higher_orders():
    assert_matches(pk.grad(pk.grad(cubes))(2.0), 12.0)
    assert_matches(pk.grad(pk.grad(pk.grad(cubes)))(2.0), 6.0)


def test_nested_gradients_do_not_confuse_their_variables():
    assert_matches(pk.grad(lambda x: x * pk.grad(lambda y: x + y)(x))(3.0), 1.0)


def test_pullback_can_be_called_again():
    (product, total), pullback = pk.vjp(lambda a, b: (a * b, a.sum()), X, Y)
    assert_matches(product, X * Y)
    assert_matches(total, X.sum())
    for scale in (1, 2):
        first, second = pullback((X * scale, 1.0))
        assert_matches(first, X * Y * scale + 1)
        assert_matches(second, X * X * scale)
    with pytest.raises(ValueError, match=r"cotangent has shape \(2,\)"):
        pullback((X[:2], 1.0))


def test_stop_gradient():
    assert_matches(pk.grad(lambda x: (x * pk.stop_gradient(x)).sum())(X), X)


def test_kernels_that_reshape_do_not_reach_past_a_stopped_gradient():
    def picked(x):
        return pk.take(x, [1, 3]).sum()

    assert_matches(pk.grad(lambda x: x.sum() * picked(pk.stop_gradient(x)))(X), [X[1] + X[3]] * 5)
    custom = pk.custom_vjp(picked)
    custom.defvjp(lambda x: (picked(x), x), lambda x, gradient: (x * gradient,))
    assert_matches(pk.grad(custom)(X), X)


def test_printing_a_view_keeps_its_gradient():
    def function(x):
        print(tail := x[1:])
        return (tail * tail).sum()

    assert_matches(pk.grad(function)(X), [0, *2 * X[1:]])


@pytest.mark.parametrize("compose", [lambda f: pk.jit(pk.grad(f)), lambda f: pk.grad(pk.jit(f))])
def test_with_jit(compose):
    function = compose(cubes)
    for x in (X, Y):
        assert_matches(function(x), 3 * x * x)


def test_overlapping_windows():
    windows = pk.lib.stride_tricks.sliding_window_view
    assert_matches(pk.grad(lambda x: windows(x, 3).sum())(X), [1.0, 2, 3, 2, 1])


def test_custom_vjp():
    @pk.custom_vjp
    def scaled(x, count):
        return x * x * count

    scaled.defvjp(
        lambda x, count: (scaled(x, count), x), lambda x, gradient: (gradient * x * x * 10, None)
    )
    assert_matches(scaled(pk.asarray(X), 2), 2 * X * X)
    assert_matches(pk.grad(lambda x: scaled(x, 2).sum())(X), 10 * X * X)
    assert_matches(pk.grad(pk.grad(lambda x: scaled(x, 2)))(3.0), 60.0)

    scaled.defvjp(lambda x, count: (x, None), lambda _, gradient: (gradient[:2], None))
    with pytest.raises(ValueError, match=r"rule of scaled gave float32 of shape \(2,\)"):
        pk.grad(lambda x: scaled(x, 2).sum())(X)


def test_custom_vjp_refuses_a_captured_variable():
    def outer(x):
        inner = pk.custom_vjp(lambda y: x * y)
        inner.defvjp(lambda y: (inner(y), None), lambda _, gradient: (gradient,))
        return inner(x)

    with pytest.raises(pk.TracedValueError, match="positional arguments"):
        pk.grad(outer)(1.0)


def test_a_missing_rule_names_the_operation_only_if_it_matters():
    def doubled(x):
        return pk.run_program(pk.UnaryOpProgram(x.shape, "return 2.0 * x;"), [x])

    with pytest.raises(NotImplementedError, match=r"UnaryOp.* has no gradient rule"):
        pk.grad(lambda x: doubled(x).sum())(X)
    assert_matches(pk.grad(lambda x: (x * (doubled(x) > 0)).sum())(X), (X > 0) * 1.0)


def test_the_spare_columns_of_a_complete_qr_have_no_gradient():
    with pytest.raises(NotImplementedError, match="qr has no gradient rule in mode 'complete'"):
        pk.grad(lambda a: pk.linalg.qr(a, "complete").Q.sum())(sample((3, 2)))


def test_the_host_cannot_silently_cut_a_gradient(capsys):
    with pytest.raises(pk.TracedValueError, match="stop_gradient"):
        pk.grad(lambda x: x * float(x))(2.0)
    assert_matches(pk.grad(lambda x: print(x) or (x * x if x > 0 else x))(2.0), 4.0)
    assert capsys.readouterr().out == "2.0\n"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pk.grad(lambda x: x)(X), r"one float, but got float32 of shape \(5,\)"),
        (lambda: pk.grad(cubes)(2), "one is int64"),
        (lambda: pk.grad(cubes, 1)(X), "argnums"),
        (lambda: pk.grad(cubes, has_aux=True)(X), r"\(value, aux\)"),
    ],
)
def test_misuse(call, message):
    with pytest.raises(TypeError, match=message):
        call()


@pytest.mark.parametrize("steps", [500, pytest.param(10_000, marks=pytest.mark.slow)])
def test_a_long_chain_takes_few_programs_and_frees_its_tape(steps):
    rate = -(2.0**-14)

    def decay(x):
        for _ in range(steps):
            x = x + x * x * rate
        return x.sum()

    start = np.linspace(0.5, 1, 4)
    x, slope = start, 1
    for _ in range(steps):
        x, slope = x + x * x * rate, slope * (1 + 2 * x * rate)
    before = baseline_textures()
    with counting() as change:
        assert_matches(pk.grad(decay)(np.float32(start)), slope, rtol=1e-4)
    assert change.draws < 2 * steps
    assert change.compilations < 40
    assert textures_in_use() == before


def test_optimisers_follow_their_formulas_under_jit():
    def run(optimiser):
        update = pk.jit(optimiser.update)
        parameters = {"w": pk.asarray(X)}
        state = optimiser.init(parameters)
        for step in (1, 2, 3):
            parameters, state = update(parameters, {"w": Y * step}, state)
        return parameters["w"]

    assert_matches(run(pk.optim.SGD(0.1)), X - 0.6 * Y)
    assert_matches(run(pk.optim.SGD(0.1, momentum=0.5)), X - 0.1 * (1 + 2.5 + 4.25) * Y)
    expected, mean, square = X.astype(np.float64), 0, 0
    for step in (1, 2, 3):
        mean, square = 0.9 * mean + 0.1 * Y * step, 0.999 * square + 0.001 * (Y * step) ** 2
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        expected = expected - 0.1 * (direction + 0.01 * expected)
    assert_matches(run(pk.optim.Adam(0.1, weight_decay=0.01)), expected)


@pytest.mark.slow
def test_adam_moves_the_parts_of_a_complex_parameter_like_two_real_ones():
    def run(parameter, gradient):
        optimiser = pk.optim.Adam(0.1, weight_decay=0.01)
        state = optimiser.init(parameter)
        for step in (1, 2, 3):
            parameter, state = optimiser.update(parameter, gradient * step, state)
        return np.asarray(parameter)

    expected = run(X, Y) + 1j * run(Y, -3 * X)
    assert_matches(pk.asarray(run(X + 1j * Y, Y - 3j * X)), expected)
