"""Measures each maths function's worst error against float64, and prints the table.

python serve.py run --input tests/gradients tests/browser/accuracy.py [SAMPLES]
"""

import functools
import math
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from gradients.families.elementwise import OPS, sigmoid

import pykernels as pk

TINY, HUGE = float(np.finfo(np.float32).tiny), float(np.finfo(np.float32).max)


def anywhere(count, random):
    """Floats of every exponent and sign, with more near 0, near 1, and up to exp's overflow."""
    part = count // 4
    bits = random.integers(0x00800000, 0x7F800000, part, np.uint32).view(np.float32)
    near_one = 1 + random.choice([-1, 1], part) * 2 ** random.uniform(-24, 0, part)
    sizes = np.concatenate(
        [bits, near_one, random.uniform(0, 4, part), random.uniform(0, 130, part)]
    )
    return (random.permutation(sizes) * random.choice([-1, 1], len(sizes))).astype(np.float32)


def one(count, random):
    return [np.append(anywhere(count, random), np.float32([TINY, -TINY, HUGE, -HUGE]))]


def two(count, random):
    return [anywhere(count, random), anywhere(count, random)]


def angles(count, random):
    """With the floats nearest to multiples of pi / 2, where reduction loses the most."""
    multiples = np.rint(2 ** random.uniform(0, 24, count // 2)) * (np.pi / 2)
    hardest = [1e4, 1e30, 16367173 * 2.0**72, 252.89820861816406, 4095.9998, 4096]
    return [np.concatenate([*one(count // 2, random), multiples, hardest], dtype=np.float32)]


def powers(count, random):
    """Exponents that spread the results over the whole range; a third of them are whole."""
    base = anywhere(count, random)
    exponent = random.uniform(-130, 130, len(base)) / np.log2(abs(base.astype(float)) + 1e-300)
    exponent[::3] = np.rint(exponent[::3])
    return [base, exponent.astype(np.float32)]


def plane(count, random):
    return [(anywhere(count, random) + 1j * anywhere(count, random)).astype(np.complex64)]


def strip(count, random):
    """Beyond it, exp's size overflows before its parts do."""
    (z,) = plane(count, random)
    return [z[abs(z.real) < 88]]


def swapped_strip(count, random):
    return [strip(count, random)[0] * np.complex64(1j)]


class Function(NamedTuple):
    name: str
    on_gpu: Callable
    exact: Callable
    inputs: Callable = one
    floor: float = TINY  # errors are relative to the exact result's size, or to this if larger


REAL_INPUTS = {inputs.__name__: inputs for inputs in (one, two, angles, powers)}
INPUTS = REAL_INPUTS | {inputs.__name__: inputs for inputs in (plane, strip, swapped_strip)}

FUNCTIONS = [
    *(
        Function(
            op.name if kind in REAL_INPUTS else f"{op.name}, complex",
            op.function_in(pk),
            op.exact or op.function_in(np),
            INPUTS[kind],
            op.floor or TINY,
        )
        for op in OPS
        for kind in op.accuracy.split()
    ),
    Function("Rsqrt", lambda x: pk.run_kernel("Rsqrt", {"x": x}), lambda x: 1 / np.sqrt(x)),
    Function(
        "nn.gelu, tanh",
        functools.partial(pk.nn.gelu, approximate="tanh"),
        lambda x: x * sigmoid(2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)),
        floor=1e-9,
    ),
]


def worst_error(function, count):
    """The largest error, and the arguments that give it. A NaN on one side only is infinite."""
    with np.errstate(all="ignore"):
        arguments = function.inputs(count, np.random.default_rng(0))
        wide = np.result_type(arguments[0], np.float64)
        actual = function.on_gpu(*map(pk.asarray, arguments)).numpy()
        exact = function.exact(*(x.astype(wide) for x in arguments))
        actual, exact = (_saturated(x.astype(exact.dtype)) for x in (actual, exact))
        # Subnormal results may be flushed to zero.
        allowance = np.where(np.minimum(abs(actual), abs(exact)) < 1e6 * TINY, 2 * TINY, 0)
        errors = (abs(actual - exact) - allowance) / np.maximum(abs(exact), function.floor)
    errors = np.where(np.isnan(actual) & np.isnan(exact), 0, np.nan_to_num(errors, nan=np.inf))
    worst = errors.argmax()
    return max(errors[worst], 0), [x[worst].item() for x in arguments]


def _saturated(x):
    return np.clip(x.view(float), -HUGE, HUGE).view(x.dtype)


if __name__ == "__main__":
    print(pk.device_info().renderer)
    for function in FUNCTIONS:
        error, arguments = worst_error(function, int(sys.argv[1]) if sys.argv[1:] else 2**18)
        print(f"{function.name:20} {error:.1e}  at {', '.join(f'{x:.9g}' for x in arguments)}")
