"""Activation functions. Each keeps NaN, and has its limit as its value at an infinity."""

from .binary import Binary
from .elementwise import keeping_nan
from .unary import Unary


def _gated(gate: str) -> str:
    """x times a gate that closes towards -inf, where the plain product would be NaN."""
    return f"float gate = {gate};\nreturn gate == 0.0 ? 0.0 : x * gate;"


_RELU, _RELU6 = "max(x, T(0))", "clamp(x, T(0), T(6))"
relu = Unary("relu", integer=_RELU, float=keeping_nan(_RELU, "x"))
relu6 = Unary("relu6", integer=_RELU6, float=keeping_nan(_RELU6, "x"))
prelu = Binary("prelu", number="return a < T(0) ? a * b : a;")
step = Binary("step", float="return isnan(a) ? a : a > 0.0 ? 1.0 : b;")

elu = Binary("elu", cost=8, float="return a < 0.0 ? b * safeExpm1(a) : a;")
selu = Unary("selu", cost=8, float="return x < 0.0 ? 1.75809934 * safeExpm1(x) : 1.05070099 * x;")

sigmoid = Unary("sigmoid", cost=6, float="return safeSigmoid(x);")
softplus = Unary("softplus", cost=12, float="return safeSoftplus(x);")
softsign = Unary("softsign", cost=2, float="return abs(x) > 1e9 ? sign(x) : x / (1.0 + abs(x));")
silu = Unary("silu", cost=8, float=_gated("safeSigmoid(x)"))
mish = Unary("mish", cost=24, float=_gated("safeTanh(safeSoftplus(x))"))
gelu = Unary("gelu", cost=12, float=_gated("abs(float(x > 0.0) - pk_normalTail(x))"))
gelu_tanh = Unary(
    "gelu tanh", cost=8, float=_gated("safeSigmoid(x * (1.59576912 + 0.0713548163 * x * x))")
)

_RAMP = "clamp(opaque(x + 3.0) * (1.0 / 6.0), 0.0, 1.0)"
hard_sigmoid = Unary("hard_sigmoid", cost=2, float=keeping_nan(_RAMP, "x"))
hard_swish = Unary("hard_swish", cost=3, float=_gated(keeping_nan(_RAMP, "x")))
