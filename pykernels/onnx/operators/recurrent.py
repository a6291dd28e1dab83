"""Recurrent layers, unrolled. The inputs of all steps are multiplied by their weights at once."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

import pykernels as pk

from .activations import elu, hard_sigmoid, leaky_relu, thresholded_relu
from .registry import Value, operator

Activation: TypeAlias = Callable[[Value], Value]


def _affine(x: Value, *, alpha: float = 1.0, beta: float = 0.0) -> Value:
    return alpha * x + beta


def _scaled_tanh(x: Value, *, alpha: float = 1.0, beta: float = 1.0) -> Value:
    return alpha * pk.tanh(beta * x)


_ACTIVATIONS: dict[str, Callable[..., Value]] = {
    "affine": _affine,
    "elu": elu,
    "hardsigmoid": hard_sigmoid,
    "leakyrelu": leaky_relu,
    "relu": pk.nn.relu,
    "scaledtanh": _scaled_tanh,
    "sigmoid": pk.nn.sigmoid,
    "softplus": pk.nn.softplus,
    "softsign": pk.nn.softsign,
    "tanh": pk.tanh,
    "thresholdedrelu": thresholded_relu,
}


class Direction(NamedTuple):
    """What a cell needs besides its step's input and its state."""

    weights: Value  # (hidden, gates * hidden)
    bias: Value
    peepholes: Value
    functions: list[Activation]
    clipped: Activation
    variant: int


def _rnn_step(cell: Direction, x: Value, h: Value) -> list[Value]:
    return [cell.functions[0](cell.clipped(x + h @ cell.weights + cell.bias))]


def _gru_step(cell: Direction, x: Value, h: Value) -> list[Value]:
    (gate, candidate), hidden = cell.functions, h.shape[-1]
    gates, last = slice(2 * hidden), slice(2 * hidden, None)
    products = h @ (cell.weights if cell.variant else cell.weights[:, gates])
    opened = gate(cell.clipped(x[:, gates] + products[:, gates] + cell.bias[gates]))
    update, reset = pk.split(opened, 2, -1)
    if cell.variant:
        recalled = reset * (products[:, last] + cell.bias[last])
    else:
        recalled = (reset * h) @ cell.weights[:, last] + cell.bias[last]
    return [(1 - update) * candidate(cell.clipped(x[:, last] + recalled)) + update * h]


def lstm_step(cell: Direction, x: Value, h: Value, c: Value) -> list[Value]:
    gate, candidate, output = cell.functions
    *gates, new = pk.split(x + h @ cell.weights + cell.bias, 4, -1)

    def opened(which: int, memory: Value) -> Value:
        peek = 0 if cell.peepholes is None else cell.peepholes.reshape(3, -1)[which] * memory
        return gate(cell.clipped(gates[which] + peek))

    admit = opened(0, c)
    c = (1 - admit if cell.variant else opened(2, c)) * c + admit * candidate(cell.clipped(new))
    return [opened(1, c) * output(c), c]


def recur(
    step: Callable[..., list[Value]],
    defaults: list[str],
    x: Value,
    weights: Value,
    recurrence: Value,
    bias: Value = None,
    lengths: Value = None,
    first_h: Value = None,
    first_c: Value = None,
    peepholes: Value = None,
    *,
    activation_alpha: list[float] | None = None,
    activation_beta: list[float] | None = None,
    activations: list[str] | None = None,
    clip: float | None = None,
    direction: Literal["forward", "reverse", "bidirectional"] = "forward",
    hidden_size: int = 0,
    input_forget: int = 0,
    layout: Literal[0, 1] = 0,
    linear_before_reset: int = 0,
) -> list[Value]:
    """A step takes its cell, its input and each part of its state."""

    def swapped(value: Value) -> Value:
        return value.transpose(1, 0, 2) if layout else value

    x, count = swapped(x), 2 if direction == "bidirectional" else 1
    zeros = pk.zeros((count, x.shape[1], hidden_size or recurrence.shape[-1]))
    firsts = [zeros if first is None else swapped(first) for first in (first_h, first_c)]
    bias = pk.zeros((count, 2 * weights.shape[1])) if bias is None else bias
    functions = _functions(activations or defaults * count, activation_alpha, activation_beta)
    runs = []
    for k in range(count):
        input_bias, own_bias = pk.split(bias[k], 2)
        cell = Direction(
            recurrence[k].T,
            own_bias,
            None if peepholes is None else peepholes[k],
            functions[k * len(defaults) :][: len(defaults)],
            lambda value: value if clip is None else pk.clip(value, -clip, clip),
            input_forget or linear_before_reset,
        )
        state = [first[k] for first in firsts[: len(inspect.signature(step).parameters) - 2]]
        is_backward = k == 1 or direction == "reverse"
        inputs = x @ weights[k].T + input_bias
        runs.append(_unroll(functools.partial(step, cell), inputs, state, lengths, is_backward))
    history, *lasts = (pk.stack(parts) for parts in zip(*runs, strict=True))
    return [history.transpose((2, 1, 0, 3) if layout else (1, 0, 2, 3)), *map(swapped, lasts)]


def _unroll(
    step: Callable[..., list[Value]],
    inputs: Value,
    state: list[Value],
    lengths: Value,
    is_backward: bool,
) -> list[Value]:
    """Every step's output, and the last state. Past its length a sequence stands still."""
    history, order = [], -1 if is_backward else 1
    for time in range(len(inputs))[::order]:
        new = step(inputs[time], *state)
        output = new[0]
        if lengths is not None:
            is_live = (lengths > time)[:, None]
            output = pk.where(is_live, output, 0.0)
            new = [pk.where(is_live, *pair) for pair in zip(new, state, strict=True)]
        pk.eval(state := new, output)  # so that all steps share one schedule
        history.append(output)
    return [pk.stack(history[::order]), *state]


def _functions(names: list[str], alphas: Any, betas: Any) -> list[Activation]:
    """The alphas and betas are dealt out to the functions that take them."""
    remaining = {"alpha": list(alphas or ()), "beta": list(betas or ())}
    functions: list[Activation] = []
    for name in names:
        if name.lower() not in _ACTIVATIONS:
            raise ValueError(f"a recurrent layer cannot have the activation {name!r}")
        function = _ACTIVATIONS[name.lower()]
        taken = inspect.signature(function).parameters
        settings = {key: left.pop(0) for key, left in remaining.items() if key in taken and left}
        functions.append(functools.partial(function, **settings))
    return functions


operator("RNN", since=7)(functools.partial(recur, _rnn_step, ["Tanh"]))
operator("GRU", since=7)(functools.partial(recur, _gru_step, ["Sigmoid", "Tanh"]))
operator("LSTM", since=7)(functools.partial(recur, lstm_step, ["Sigmoid", "Tanh", "Tanh"]))
