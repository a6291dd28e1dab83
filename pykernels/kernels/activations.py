"""The GLSL of activation functions."""

from ..primitives import activations
from ..primitives.activations import GELU_CUBIC, GELU_LINEAR, SELU_ALPHA, SELU_SCALE
from .elementwise import define_binary, define_unary, keeping_nan


def _times_gate(gate: str) -> str:
    """x times a gate that closes towards -inf, where the plain product would be NaN."""
    return f"float gate = {gate};\nreturn pk_isZero(gate) ? 0.0 : x * gate;"


define_binary(activations.step, float="return isnan(a) ? a : a > 0.0 ? 1.0 : b;")
define_binary(activations.is_inside, float="return float(pk_isLess(a, b) && a > 0.0);")

_RELU, _RELU6 = "max(x, T(0))", "clamp(x, T(0), T(6))"
define_unary(activations.relu, integer=_RELU, float=keeping_nan(_RELU, "x"))
define_unary(activations.relu6, integer=_RELU6, float=keeping_nan(_RELU6, "x"))
define_binary(activations.prelu, number="return a < T(0) ? a * b : a;")

define_binary(activations.elu, cost=8, float="return a < 0.0 ? b * safeExpm1(a) : a;")
define_unary(
    activations.selu,
    cost=8,
    float=f"return {SELU_SCALE} * (x < 0.0 ? {SELU_ALPHA} * safeExpm1(x) : x);",
)

define_unary(activations.sigmoid, cost=6, float="return safeSigmoid(x);")
define_unary(activations.softplus, cost=12, float="return safeSoftplus(x);")
define_unary(
    activations.softsign,
    cost=2,
    float="return pk_isLess(1e17, abs(x)) ? sign(x) : x / (1.0 + abs(x));",
)
define_unary(activations.silu, cost=8, float=_times_gate("safeSigmoid(x)"))
define_unary(activations.mish, cost=24, float=_times_gate("safeTanh(safeSoftplus(x))"))
define_unary(activations.gelu, cost=12, float=_times_gate("abs(float(x > 0.0) - pk_normalTail(x))"))
define_unary(
    activations.gelu_tanh,
    cost=8,
    float=_times_gate(f"safeSigmoid(x * ({GELU_LINEAR} + {GELU_CUBIC} * x * x))"),
)

_RAMP = keeping_nan("clamp(opaque(x + 3.0) * (1.0 / 6.0), 0.0, 1.0)", "x")
define_unary(activations.hard_sigmoid, cost=2, float=_RAMP)
define_unary(activations.hard_swish, cost=3, float=_times_gate(_RAMP))
