"""One row for each element-wise function, which drives all of its checks.

The browser's test_elementwise.py takes values and dtypes from `OPS`, and its accuracy.py the worst
errors. The table is here because PyTorch's side reads it too, and runs again when it changes.
"""

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from ..case import Case, complex_noise, noise

FLOAT = (np.float32,)
INTEGERS = (np.int32, np.uint32, np.uint8)
INEXACT = (np.float32, np.complex64)
REAL = (*FLOAT, *INTEGERS)
NUMBERS = (*REAL, np.complex64)
ORDERED = (*REAL, np.bool_)
BITS = (*INTEGERS, np.bool_)
ALL = (*NUMBERS, np.bool_)
EACH_KIND = (np.int32, *INEXACT, np.bool_)
FLOAT_AND_INT = (np.float32, np.int32)  # test_array.py tries the operators on the other dtypes

SHAPES = ((0, 3), (3, 5, 6))
MORE_SHAPES = (*SHAPES, (), (7,))

ANY = noise((9,), 1) * 2
OTHER = noise((9,), 2) * 2
POSITIVE = np.abs(ANY) + np.float32(0.3)
FRACTIONS = np.tanh(ANY / 2) * np.float32(0.9)
KINKS = np.float32([-7, -3.5, -1, 0, 0.5, 2, 3.5, 6, 7])
COMPLEX = complex_noise((5,)) * np.float32(0.7)
PAIR, TIES = (ANY, OTHER), (KINKS, KINKS[::-1].copy())
COMPLEX_PAIR = (COMPLEX, complex_noise((5,), 1))


@dataclasses.dataclass(frozen=True)
class Op:
    name: str  # in pk, as "exp" or "nn.relu"
    dtypes: Sequence  # of the arguments whose results are compared with NumPy's
    gradients: Sequence = ()  # where to compare with PyTorch: each an array, or a tuple of them
    accuracy: str = ""  # which of accuracy.py's kinds of argument to find the worst error over
    arity: int = 1
    call: Callable | None = None  # of `xp` and the arrays, for values, where a plain call won't do
    exact: Callable | None = None  # in float64, where NumPy lacks the function or is inexact
    torch: str | Callable | None = None  # its name there, or a function of `torch` and tensors
    order: int = 2  # the highest derivative that is checked
    floor: float = 0  # errors are relative to the exact result's size, or to this if larger
    special: bool = True  # whether NaN, infinities and zeros give what the reference gives
    signed_zeros: bool = True  # whether a ufunc's zeros have the signs that NumPy's have
    shapes: Sequence = SHAPES

    def function_in(self, xp):
        return functools.reduce(getattr, self.name.split("."), xp)

    def cases(self):
        for number, point in enumerate(self.gradients):
            inputs = point if isinstance(point, tuple) else [point]
            yield Case(f"{self.name}.{number}", self._ours, inputs, self._theirs, self.order)

    def _ours(self, pk, *arrays):
        return self.function_in(pk)(*arrays)

    def _theirs(self, torch, *tensors):
        if callable(self.torch):
            return self.torch(torch, *tensors)
        family, _, name = self.name.rpartition(".")
        return getattr(torch.nn.functional if family else torch, self.torch or name)(*tensors)


binary = functools.partial(Op, arity=2)


def activation(name, points, exact, accuracy="one", **options):
    """Its limits at the infinities have a test of their own."""
    return Op(f"nn.{name}", FLOAT, [points], accuracy, exact=exact, special=False, **options)


erf, erfc = np.vectorize(math.erf, [float]), np.vectorize(math.erfc, [float])


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def sinc(x):
    nearest = np.rint(x)
    return np.where(x == 0, 1, np.sin(np.pi * (x - nearest)) * (-1) ** (nearest % 2) / (np.pi * x))


def arccosh(x):
    """Pyodide's gives numbers for some large negative arguments."""
    return np.arccosh(x if np.iscomplexobj(x) else np.maximum(x, 0))


def selu(x):
    return 1.0507009873554805 * np.where(x < 0, 1.6732632423543772 * np.expm1(x), x)


def ramp(x):
    return np.clip(x + 3, 0, 6) / 6


OPS = [
    # Arithmetic
    binary("add", FLOAT_AND_INT, [PAIR]),
    binary("subtract", FLOAT_AND_INT, [PAIR]),
    binary("multiply", FLOAT_AND_INT, [COMPLEX_PAIR]),
    binary("divide", INEXACT, [PAIR, COMPLEX_PAIR], "two"),
    binary("floor_divide", FLOAT_AND_INT),
    binary("remainder", FLOAT_AND_INT, [PAIR], "two"),
    binary("fmod", REAL, [PAIR], "two"),
    binary("divmod", REAL),
    binary("gcd", INTEGERS),
    binary("lcm", INTEGERS),
    binary("power", INEXACT, [(POSITIVE, OTHER / 2), COMPLEX_PAIR], "powers", torch="pow"),
    Op(
        "float_power",
        [np.int32],
        call=lambda xp, x: xp.float_power(x % 9 + 1, -3),
        shapes=MORE_SHAPES,
    ),
    Op(
        "polyval",
        FLOAT,
        call=lambda xp, x: xp.polyval([1, 0.5, 2], x),
        special=False,
        shapes=MORE_SHAPES,
    ),
    # Which of 0.0 and -0.0 NumPy picks depends on the processor.
    binary("maximum", FLOAT_AND_INT, [TIES], signed_zeros=False),
    binary("minimum", FLOAT_AND_INT, [TIES], signed_zeros=False),
    binary("fmax", ORDERED, [PAIR], signed_zeros=False),
    binary("fmin", ORDERED, [PAIR], signed_zeros=False),
    Op(
        "clip",
        FLOAT,
        [(ANY, OTHER / 4, POSITIVE / 2)],
        call=lambda xp, x: xp.clip(x, a_min=None, a_max=1),
        shapes=MORE_SHAPES,
    ),
    Op("negative", NUMBERS, [KINKS]),
    Op("positive", NUMBERS),
    Op("square", NUMBERS, [KINKS, COMPLEX]),
    Op("abs", ALL, [KINKS, COMPLEX], "plane"),
    # NumPy leaves the integer reciprocal of 0 to chance.
    Op(
        "reciprocal",
        NUMBERS,
        [POSITIVE, COMPLEX],
        "one plane",
        call=lambda xp, x: xp.reciprocal(xp.where(x == 0, 1, x)),
        shapes=MORE_SHAPES,
    ),
    # The parts of complex numbers
    Op("real", ALL, [COMPLEX]),
    Op("imag", ALL, [COMPLEX]),
    Op("conjugate", NUMBERS, [COMPLEX], torch="conj"),
    Op("angle", INEXACT, [COMPLEX]),
    Op("isreal", ALL),
    Op("iscomplex", ALL),
    # Signs, special values and the parts of floats
    Op("isnan", ALL),
    Op("isinf", ALL),
    Op("isfinite", ALL),
    Op("isposinf", ORDERED),
    Op("isneginf", ORDERED),
    binary("isclose", EACH_KIND),
    Op("nan_to_num", ALL),
    Op("sign", NUMBERS, [KINKS, COMPLEX], "plane", torch="sgn"),
    Op("signbit", FLOAT),
    Op("fabs", FLOAT),
    binary("copysign", FLOAT, [PAIR]),
    binary("heaviside", FLOAT),
    binary("nextafter", FLOAT),
    Op("spacing", FLOAT),
    Op("ldexp", FLOAT, call=lambda xp, x: xp.ldexp(x, xp.arange(-60, 80, 20)), shapes=[(7,)]),
    # NumPy leaves the exponent of an infinity to chance.
    Op("frexp", FLOAT, [ANY], call=lambda xp, x: xp.frexp(xp.nan_to_num(x)), shapes=MORE_SHAPES),
    # Comparisons, bits and selection
    binary("equal", FLOAT_AND_INT),
    binary("not_equal", FLOAT_AND_INT),
    binary("less", ORDERED),
    binary("less_equal", FLOAT_AND_INT),
    binary("greater", FLOAT_AND_INT),
    binary("greater_equal", ORDERED),
    binary("logical_and", EACH_KIND),
    binary("logical_or", EACH_KIND),
    binary("logical_xor", EACH_KIND),
    Op("logical_not", ALL),
    binary("bitwise_and", [np.int32]),
    binary("bitwise_or", [np.int32]),
    binary("bitwise_xor", [np.int32]),
    Op("left_shift", [np.int32], call=lambda xp, x: xp.left_shift(x, x & 31)),
    Op("right_shift", [np.int32], call=lambda xp, x: xp.right_shift(x, x & 31)),
    Op("invert", BITS),
    Op("bitwise_count", BITS),
    Op("where", FLOAT, call=lambda xp, x: xp.where(x > 0)),
    Op(
        "select",
        FLOAT,
        call=lambda xp, x: xp.select([x > 1, x > 0], [x, 7], -1.5),
        shapes=MORE_SHAPES,
    ),
    # Roots, exponentials and logarithms
    Op("sqrt", INEXACT, [POSITIVE, COMPLEX], "one plane"),
    Op("cbrt", FLOAT, [POSITIVE], "one", torch=lambda torch, x: x ** (1 / 3)),
    binary("hypot", FLOAT, [PAIR], "two"),
    Op("exp", INEXACT, [ANY / 2, COMPLEX], "one strip"),
    Op("exp2", INEXACT, [ANY / 2], "one"),
    Op("expm1", INEXACT, [ANY / 2], "one"),
    Op("log", INEXACT, [POSITIVE, COMPLEX], "one plane"),
    Op("log2", INEXACT, [POSITIVE], "one"),
    Op("log10", INEXACT, [POSITIVE], "one"),
    Op("log1p", INEXACT, [POSITIVE], "one"),
    binary("logaddexp", FLOAT, [PAIR], "two", floor=0.1),
    binary("logaddexp2", FLOAT, [PAIR], "two", floor=0.1),
    Op("erf", FLOAT, [ANY / 2], "one", exact=erf, shapes=MORE_SHAPES),
    # Rounding
    Op("floor", ORDERED, [KINKS]),
    Op("ceil", ORDERED, [KINKS]),
    Op("trunc", ORDERED, [KINKS]),
    Op("rint", INEXACT, [KINKS], torch="round"),
    Op("round", NUMBERS),
    Op("modf", FLOAT),
    # Circular and hyperbolic functions
    Op("sin", INEXACT, [ANY, COMPLEX], "angles swapped_strip"),
    Op("cos", INEXACT, [ANY], "angles swapped_strip"),
    Op("tan", INEXACT, [FRACTIONS], "angles plane"),
    Op("arcsin", INEXACT, [FRACTIONS, COMPLEX], "one plane"),
    Op("arccos", INEXACT, [FRACTIONS, COMPLEX], "one plane"),
    Op("arctan", INEXACT, [ANY, COMPLEX], "one plane"),
    binary("arctan2", FLOAT, [PAIR], "two"),
    Op("sinh", INEXACT, [ANY / 2], "one strip"),
    Op("cosh", INEXACT, [ANY / 2], "one strip"),
    Op("tanh", INEXACT, [ANY / 2, COMPLEX], "one plane"),
    Op("arcsinh", INEXACT, [ANY / 2, COMPLEX], "one plane"),
    Op("arccosh", INEXACT, [POSITIVE + 1, COMPLEX], "one plane", exact=arccosh),
    Op("arctanh", INEXACT, [FRACTIONS, COMPLEX], "one plane"),
    Op("sinc", FLOAT, [ANY], "one", exact=sinc, special=False, shapes=MORE_SHAPES),
    Op("deg2rad", FLOAT),
    Op("rad2deg", FLOAT),
    # Activations
    activation("relu", KINKS, lambda x: np.maximum(x, 0), ""),
    activation("relu6", KINKS, lambda x: np.clip(x, 0, 6), ""),
    activation("leaky_relu", KINKS, lambda x: np.where(x < 0, 0.01 * x, x), ""),
    binary("nn.prelu", FLOAT, exact=lambda x, slope: np.where(x < 0, slope * x, x), special=False),
    activation("elu", ANY, lambda x: np.where(x < 0, np.expm1(x), x)),
    activation("selu", ANY, selu),
    activation("sigmoid", ANY, sigmoid),
    activation("log_sigmoid", ANY, lambda x: -np.logaddexp(0, -x), torch="logsigmoid"),
    activation("softplus", ANY, lambda x: np.logaddexp(0, x)),
    activation("softsign", ANY, lambda x: x / (1 + abs(x))),
    activation("silu", ANY, lambda x: x * sigmoid(x), floor=1e-9),
    activation("mish", ANY, lambda x: x * np.tanh(np.logaddexp(0, x)), floor=1e-9),
    activation("gelu", ANY, lambda x: 0.5 * x * erfc(-x / math.sqrt(2)), floor=1e-9),
    activation("hard_sigmoid", KINKS, ramp, torch="hardsigmoid", order=1),  # PyTorch has no second
    activation("hard_swish", KINKS, lambda x: x * ramp(x), torch="hardswish"),
]


def branches_not_taken(xp, a, b, c):
    """The square root's slope is infinite at 0."""
    relu = getattr(xp, "relu", None) or xp.nn.relu
    return xp.sqrt(relu(a)), xp.sqrt(xp.maximum(b, 0 * xp.ones_like(b))), xp.sqrt(xp.clip(c, 0, 1))


CASES = [
    *(case for op in OPS for case in op.cases()),
    Case("sinc_at_zero", lambda xp, x: xp.sinc(x), [KINKS], order=1),  # PyTorch's second is NaN
    Case("whole_powers", lambda xp, x: (x**0, x**2, x**3, x**5, 2.0**x), [KINKS / 4]),
    Case("where", lambda xp, a, b: xp.where(a > b, a * a, b), [(3, 4), (4,)]),
    Case("branches_not_taken", branches_not_taken, [ANY] * 3, order=1),
    Case(
        "parametric",
        lambda xp, x, a, b: (xp.nn.prelu(x, a), xp.nn.elu(x, b), xp.nn.gelu(x, "tanh")),
        [ANY, (9,), (9,)],
        lambda xp, x, a, b: (
            xp.where(x > 0, x, a * x),
            xp.where(x > 0, x, b * x.expm1()),
            xp.nn.functional.gelu(x, approximate="tanh"),
        ),
    ),
    Case("real_to_complex", lambda xp, a, b: a + 2j * b, [(4,), (4,)]),
]
