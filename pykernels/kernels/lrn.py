"""Local response normalization: x / (bias + alpha * sum of nearby channels' squares) ** beta."""

from ..dtypes import FLOAT64, Shape
from ..flags import current_settings
from ..glsl.program import Program
from ..glsl.source import function, sections
from ..graph.node import Node
from ..primitives.binary import add, copysign, divide, multiply
from ..primitives.comparison import less, select
from ..primitives.core import constant
from ..primitives.lrn import ROOT_UNIT, inverse_roots, lrn, normalized, sum_nearby_products
from ..primitives.unary import absolute, isinf, sqrt
from .build import launch, lowers, specialize

_UNIFORMS = {"bias": "float", "alpha": "float", "beta": "float", "radius": "int"}
_UNROLLED_RADIUS = 8
# Unless the channels are a multiple of 4, a texel's lanes run on into the next pixels.
_WRAP_CHANNELS = "channel -= channels * ivec4(greaterThanEqual(channel, ivec4(channels)));"


# norm ** -beta for the usual exponents, which need only square roots.
_SCALES = {
    0.5: "return inversesqrt(norm);",
    0.75: "float root = inversesqrt(norm);\nreturn root * sqrt(root);",
    1.0: "return 1.0 / norm;",
}
_ANY_SCALE = "return safePow(norm, -beta);"
_SIGNED_ROOT = "return withSignOf(safeRsqrt(abs(norm)), norm);"

# A window's squares are also summed shrunk, for where they overflow; and with no bias to hide it,
# enlarged, for where they underflow. Each is an exponent of two, and when it is needed.
_SHRUNK = (-66.0, "isinf(norm)")
_ENLARGED = (80.0, "lessThan(abs(norm), vec4(1e-30))")


def _definitions(scale: str, has_bias: bool) -> list[str]:
    """`squaresOf` takes a neighbour of four elements, and `normalized` the elements and sums."""
    scaled, choices = ["x"], []
    for exponent, is_needed in (_SHRUNK,) if has_bias else (_SHRUNK, _ENLARGED):
        unit, own = f"exp2({exponent})", f"sums[{len(scaled)}]"
        scaled.append(f"opaque(x * {unit})")
        choices += [
            f"factor = mix(factor, vec4(exp2({exponent} * beta)), {is_needed});",
            f"norm = mix(norm, opaque(bias * {unit}) * {unit} + alpha * {own}, {is_needed});",
        ]
    return [
        f"#define Sums mat{len(scaled)}x4",
        function("float scaleFor(float norm)", scale),
        function(
            "Sums squaresOf(vec4 x)",
            f"Sums sizes = Sums({', '.join(scaled)});",
            f"return Sums({', '.join(f'sizes[{k}] * sizes[{k}]' for k in range(len(scaled)))});",
        ),
        function(
            "vec4 normalized(vec4 x, Sums sums)",
            "vec4 norm = bias + alpha * sums[0], factor = vec4(1.0);",
            *choices,
            f"vec4 scales = vec4({', '.join(f'scaleFor(norm.{lane})' for lane in 'xyzw')});",
            "return opaque(opaque(x * factor) * scales) * factor;",
        ),
    ]


class LRNProgram(Program):
    """One element at a time."""

    variable_names = ("X",)
    uniforms = _UNIFORMS

    def __init__(self, shape: Shape, radius: int, scale: str, has_bias: bool, top: str) -> None:
        self.output_shape = shape
        self.reads_per_element = 2 * radius + 1
        main = f"""
            int index = getOutputIndex();
            int channels = outShape[{len(shape) - 1}];
            int channel = index % channels;
            int last = min(radius, channels - 1 - channel);
            Sums sums = Sums(0.0);
            for (int offset = max(-radius, -channel); offset <= last; offset++) {{
              sums += squaresOf(vec4(getXFlat(index + offset)));
            }}
            vec4 x = vec4(getXFlat(index));
            setOutput(normalized({top}, sums).x);
        """
        self.user_code = sections(*_definitions(scale, has_bias), function("void main()", main))


_SQUARES_WHERE = """
    Sums squaresWhere(vec4 values, bvec4 isInWindow) {
      return squaresOf(mix(vec4(0.0), values, isInWindow));
    }
"""
_LOOPED = """
    for (int step = 1; step <= radius; step++) {
      sum += squaresWhere(getXRun(index - step), greaterThanEqual(channel, ivec4(step)));
      sum += squaresWhere(getXRun(index + step), greaterThanEqual(above, ivec4(step)));
    }
"""


class LRNPackedProgram(Program):
    """Four elements at a time: at a radius of up to 4, three texels hold all of their windows.

    Channels are the last axis, so a window is a run of flat indices, whatever the channel count.
    """

    variable_names = ("X",)
    uniforms = _UNIFORMS
    packed_inputs = True
    packed_output = True

    def __init__(self, shape: Shape, radius: int, scale: str, has_bias: bool, top: str) -> None:
        self.output_shape = shape
        self.reads_per_element = 2 * -(-radius // 4) + 1
        main = function(
            "void main()",
            f"""
            int index = getOutputIndex(), texel = index >> 2, pixel = index;
            int channels = outShape[{len(shape) - 1}];
            ivec4 channel = splitOff(pixel, channels) + ivec4(0, 1, 2, 3);
            """,
            *[_WRAP_CHANNELS] * (-(-3 // shape[-1]) if shape[-1] % 4 else 0),
            """
            ivec4 above = channels - 1 - channel;
            vec4 x = getXTexel(texel);
            Sums sum = squaresOf(x);
            """,
            self._unrolled(radius) if radius <= _UNROLLED_RADIUS else _LOOPED,
            f"setOutput(normalized({top}, sum));",
        )
        self.user_code = sections(*_definitions(scale, has_bias), _SQUARES_WHERE, main)

    @staticmethod
    def _unrolled(radius: int) -> str:
        texels, statements = {0: "x"}, []
        for step in range(1, -(-radius // 4) + 1):
            texels |= {-step: f"before{step}", step: f"after{step}"}
            statements.append(f"vec4 before{step} = getXTexel(texel - {step});")
            statements.append(f"vec4 after{step} = getXTexel(texel + {step});")
        for distance in range(1, radius + 1):
            for offset, room in ((-distance, "channel"), (distance, "above")):
                lanes = (f"{texels[i // 4]}.{'xyzw'[i % 4]}" for i in range(offset, offset + 4))
                is_inside = f"greaterThanEqual({room}, ivec4({distance}))"
                statements.append(f"sum += squaresWhere(vec4({', '.join(lanes)}), {is_inside});")
        return "\n".join(statements)


def _launch(x: Node, radius: int, scale: str, top: str, **uniforms: float) -> Node:
    """`top` is what the norm divides: a vec4, which may be `x`."""
    radius = min(radius, max(x.shape[-1] - 1, 0))
    kind = LRNPackedProgram if current_settings().WEBGL_PACK_NORMALIZATION else LRNProgram
    program = specialize(kind, x.shape, radius, scale, uniforms["bias"] > 1e-30, top)
    return launch(program, [x], uniforms | {"radius": radius})


@lowers(lrn)
def _lrn(x: Node, *, radius: int, bias: float, alpha: float, beta: float) -> Node:
    if x.dtype is FLOAT64:
        roots = inverse_roots(x, radius=radius, bias=bias, alpha=alpha)
        return normalized(x, roots, bias, alpha, beta)
    usual = (code for power, code in _SCALES.items() if beta == power and bias > 0 and alpha >= 0)
    return _launch(x, radius, next(usual, _ANY_SCALE), "x", bias=bias, alpha=alpha, beta=beta)


@lowers(inverse_roots)
def _inverse_roots(x: Node, *, radius: int, bias: float, alpha: float) -> Node:
    if x.dtype is not FLOAT64:
        top = f"vec4({ROOT_UNIT})"
        return _launch(x, radius, _SIGNED_ROOT, top, bias=bias, alpha=alpha, beta=0.5)

    def norms_of(unit: float) -> Node:
        scaled = multiply(x, unit)
        total = sum_nearby_products(scaled, scaled, constant(1, x.shape, x.dtype), radius=radius)
        return add(multiply(total, alpha), bias * unit * unit)

    norms, units = norms_of(1.0), constant(ROOT_UNIT, x.shape, x.dtype)
    rescues = [(2.0**-520, isinf(norms))]
    if not bias > 1e-290:
        rescues.append((2.0**600, less(absolute(norms), 1e-290)))
    for unit, is_needed in rescues:
        norms = select(is_needed, norms_of(unit), norms)
        units = select(is_needed, unit * ROOT_UNIT, units)
    return copysign(divide(units, sqrt(absolute(norms))), norms)


class SumNearbyProducts(Program):
    """Channels are the last axis, so a window is a run of flat indices."""

    variable_names = ("A", "B", "Own")
    uniforms = {"channels": "int", "radius": "int"}
    packed_inputs = True
    packed_output = True
    user_code = """
        vec4 productsFrom(int index, vec4 own, bvec4 isInWindow) {
          return mix(vec4(0.0), getARun(index) * opaque(getBRun(index) * own), isInWindow);
        }

        void main() {
          int index = getOutputIndex(), pixel = index;
          ivec4 below = (splitOff(pixel, channels) + ivec4(0, 1, 2, 3)) % channels;
          ivec4 above = channels - 1 - below;
          vec4 own = getOwnTexel(index >> 2);
          vec4 sum = getATexel(index >> 2) * opaque(getBTexel(index >> 2) * own);
          for (int step = 1; step <= radius; step++) {
            sum += productsFrom(index - step, own, greaterThanEqual(below, ivec4(step)));
            sum += productsFrom(index + step, own, greaterThanEqual(above, ivec4(step)));
          }
          setOutput(sum);
        }
    """

    def __init__(self, shape: Shape, radius: int) -> None:
        self.output_shape = shape
        self.reads_per_element = 4 * radius + 1


@lowers(sum_nearby_products)
def _sum_nearby_products(a: Node, b: Node, own: Node, *, radius: int) -> Node:
    radius = min(radius, max(own.shape[-1] - 1, 0))
    program = specialize(SumNearbyProducts, own.shape, radius)
    return launch(program, [a, b, own], {"channels": own.shape[-1], "radius": radius})
