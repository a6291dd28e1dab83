"""Element-wise functions. A case takes several at once, each with inputs of its own."""

import numpy as np

from ..case import Case, complex_noise, noise

ANY = noise((9,), 1) * 2
OTHER = noise((9,), 2) * 2
POSITIVE = np.abs(ANY) + np.float32(0.3)
FRACTIONS = np.tanh(ANY / 2) * np.float32(0.9)
KINKS = np.float32([-7, -3.5, -1, 0, 0.5, 2, 3.5, 6, 7])
COMPLEX = complex_noise((5,)) * np.float32(0.7)

TORCH_NAMES = {"power": "pow", "conjugate": "conj", "rint": "round"}
TORCH_ACTIVATIONS = {
    "hard_sigmoid": "hardsigmoid",
    "hard_swish": "hardswish",
    "log_sigmoid": "logsigmoid",
}


def each(title, names, *operands, activations=False, order=2):
    def caller(find):
        def call(xp, *inputs):
            count = len(operands)
            return tuple(
                find(xp, name)(*inputs[place * count : (place + 1) * count])
                for place, name in enumerate(names.split())
            )

        return call

    def ours(xp, name):
        return getattr(xp.nn if activations else xp, name)

    def theirs(torch, name):
        if activations:
            return getattr(torch.nn.functional, TORCH_ACTIVATIONS.get(name, name))
        return getattr(torch, TORCH_NAMES.get(name, name))

    return Case(title, caller(ours), list(operands) * len(names.split()), caller(theirs), order)


def branches_not_taken(xp, a, b, c):
    """The square root's slope is infinite at 0."""
    relu = getattr(xp, "relu", None) or xp.nn.relu
    return xp.sqrt(relu(a)), xp.sqrt(xp.maximum(b, 0 * xp.ones_like(b))), xp.sqrt(xp.clip(c, 0, 1))


CASES = [
    each("plain", "negative abs square sign floor ceil trunc rint", KINKS),
    each("growth", "exp exp2 expm1 sinh cosh tanh asinh erf", ANY / 2),
    each("circular", "sin cos atan sinc", ANY),
    each("sinc_at_zero", "sinc", KINKS, order=1),  # PyTorch's second derivative is NaN there
    each("positive", "sqrt reciprocal log log2 log10 log1p", POSITIVE),
    each("fractions", "tan asin acos atanh", FRACTIONS),
    each("acosh", "acosh", POSITIVE + 1),
    Case("cbrt", lambda xp, x: xp.cbrt(x), [POSITIVE], lambda xp, x: x ** (1 / 3)),
    each("arithmetic", "subtract divide remainder fmod copysign", ANY, OTHER),
    each("pairs", "atan2 hypot logaddexp logaddexp2", ANY, OTHER),
    each("ties", "maximum minimum", KINKS, KINKS[::-1].copy()),
    each("extremes", "fmax fmin", ANY, OTHER),
    each("power", "power", POSITIVE, OTHER / 2),
    Case("whole_powers", lambda xp, x: (x**0, x**2, x**3, x**5, 2.0**x), [KINKS / 4]),
    Case("clip", lambda xp, x, low, high: xp.clip(x, low, high), [ANY, OTHER / 4, POSITIVE / 2]),
    Case("where", lambda xp, a, b: xp.where(a > b, a * a, b), [(3, 4), (4,)]),
    Case("branches_not_taken", branches_not_taken, [ANY] * 3, order=1),
    Case("frexp", lambda xp, x: xp.frexp(x)[0], [ANY]),
    each("kinked", "relu relu6 leaky_relu hard_swish", KINKS, activations=True),
    each("ramp", "hard_sigmoid", KINKS, activations=True, order=1),  # PyTorch has no second
    each("smooth", "elu selu sigmoid log_sigmoid softplus softsign", ANY, activations=True),
    each("gates", "silu mish gelu", ANY, activations=True),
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
    each("complex_parts", "real imag conjugate abs angle", COMPLEX),
    Case("complex_sign", lambda xp, z: xp.sign(z), [COMPLEX], lambda xp, z: z.sgn()),
    each("complex_functions", "exp log sqrt square reciprocal sin tanh", COMPLEX),
    each("complex_inverses", "asin acos atan asinh acosh atanh", COMPLEX),
    each("complex_pairs", "multiply divide power", COMPLEX, complex_noise((5,), 1)),
    Case("real_to_complex", lambda xp, a, b: a + 2j * b, [(4,), (4,)]),
]
