"""What resizes, crops and warps share: each output pixel is a blend of a few input pixels."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ...compiler.lexer import rename
from ...dtypes import Shape
from ...glsl.movement import Movement
from ...glsl.source import braced, lines
from ...primitives.image import Sampler

_LOCATE_PIXEL = """
    int batch = index;
    int channel = splitOff(batch, channels);
    int x = splitOff(batch, outSize.x);
    int y = splitOff(batch, outSize.y);
"""
_NEXT_PIXEL = """
    channel -= channels;
    x = x + 1 < outSize.x ? x + 1 : 0;
    y += int(x == 0);
    batch += int(y == outSize.y);
    y = y == outSize.y ? 0 : y;
"""
_JOIN_PIXELS = """
    return T4(head.x, channel < -1 ? head.y : value.y, channel < -2 ? head.z : value.z,
              channel < -3 ? head.w : value.w);
"""
_FOUR_CHANNELS = {"T": "T4", "getXFlat": "getXRun", "getFillFlat": "getFillRun"}
_WHOLE_TEXELS = {
    "T": "T4",
    "getXFlat": "getXTexel",
    "getFillFlat": "getFillTexel",
    "channels": "channelTexels",
}


class Placement(NamedTuple):
    """Where output pixel (`x`, `y`) of `batch` samples. Pairs, such as `inSize`, are (x, y)."""

    name: str
    method: str
    # Declares `image`, the neighbours `low` and `high`, and the latter's `weight`.
    code: str
    setup: str = ""  # runs once for all the pixels of a texel
    variable_names: tuple[str, ...] = ()
    loses_pixels: bool = False  # whether it declares `isLost`, for a pixel that takes the fill
    loses_neighbours: bool = False  # whether a neighbour with a negative coordinate is the fill
    # After `code`, declares `slope`: how the place moves with number `channel` of its parameters.
    slope: str = ""

    @property
    def taps(self) -> int:
        return Sampler(self.method).taps


class Sampling(Movement):
    """Images of `shape`, sampled at the (count, height, width) pixels of `grid`."""

    cost = 40

    def __init__(self, placement: Placement, shape: Shape, grid: Shape) -> None:
        channels = shape[3]
        self.name = placement.name
        self.variable_names = ("X", *["Fill"] * placement.loses_pixels, *placement.variable_names)
        self.output_shape = (*grid, channels)
        self.overlap = placement.taps
        self.shape_uniforms = _sizes(shape, grid, channels)
        locate = lines(_LOCATE_PIXEL, placement.setup)
        sample = lines(placement.code, *_blend(placement))
        self.code = lines(locate, "T value;", sample, "return value;")
        if channels % 4 == 0:
            self.packed_code = rename(self.code, _WHOLE_TEXELS | {"index": "texel"})
        elif channels > 2:
            # A texel holds the end of one pixel and the start of the next.
            self.overlap *= 2
            block = braced(rename(sample, _FOUR_CHANNELS))
            self.packed_code = lines(
                locate, "T4 value;", block, "T4 head = value;", _NEXT_PIXEL, block, _JOIN_PIXELS
            )


class Taps(Movement):
    cost = 40

    def __init__(
        self, placement: Placement, shape: Shape, grid: Shape, part: Literal["pixels", "shares"]
    ) -> None:
        self.name = f"{placement.name}_{part}"
        self.variable_names = placement.variable_names
        self.output_shape = (*grid, placement.taps)
        self.shape_uniforms = _sizes(shape, grid, placement.taps)
        result = {
            "pixels": """
                ivec2 tap = ivec2(isHigh.x ? high.x : low.x, isHigh.y ? high.y : low.y);
                int pixel = (image * inSize.y + tap.y) * inSize.x + tap.x;
                return isLost || (tap.x | tap.y) < 0 ? images * inSize.y * inSize.x : pixel;
            """,
            "shares": """
                vec2 share = mix(1.0 - weight, weight, isHigh);
                return isLost ? 0.25 : share.x * share.y;
            """,
        }[part]
        self.code = lines(
            _LOCATE_PIXEL,
            placement.setup,
            placement.code,
            "bvec2 isHigh = bvec2(channel & 1, channel & 2);",
            result,
        )


class ParameterSlopes(Movement):
    cost = 40

    def __init__(self, placement: Placement, shape: Shape, grid: Shape, parameters: int) -> None:
        self.name = f"{placement.name}_slopes"
        self.variable_names = ("Corners", *placement.variable_names)
        self.output_shape = (*grid, parameters)
        self.shape_uniforms = _sizes(shape, grid, parameters)
        self.code = lines(
            _LOCATE_PIXEL,
            placement.setup,
            placement.code,
            placement.slope,
            """
            vec4 corners = getCornersTexel((batch * outSize.y + y) * outSize.x + x);
            vec2 rise = (corners.yz - corners.x) * (1.0 - weight.yx);
            rise += (corners.w - corners.zy) * weight.yx;
            return isLost ? 0.0 : dot(rise, slope);
            """,
        )


def _sizes(shape: Shape, grid: Shape, channels: int) -> dict[str, int | Shape]:
    return {
        "images": shape[0],
        "inSize": (shape[2], shape[1]),
        "outSize": (grid[2], grid[1]),
        "channels": channels,
        "channelTexels": channels // 4,
    }


def _blend(placement: Placement) -> Sequence[str]:
    """Statements that set `value`. They read one element; the packed forms are derived."""

    def read(across: str, down: str) -> str:
        pixel = f"(image * inSize.y + {down}.y) * inSize.x + {across}.x"
        value = f"getXFlat(({pixel}) * channels + channel)"
        guard = f"({across}.x | {down}.y) < 0 ? fill : " if placement.loses_neighbours else ""
        return guard + value

    statements = [f"value = {read('low', 'low')};"]
    if placement.method == "bilinear":
        statements = [
            f"T topLeft = {read('low', 'low')};",
            f"T topRight = {read('high', 'low')};",
            f"T bottomLeft = {read('low', 'high')};",
            f"T bottomRight = {read('high', 'high')};",
            "T top, bottom;",
            _interpolate("top", "topLeft", "topRight", "weight.x"),
            _interpolate("bottom", "bottomLeft", "bottomRight", "weight.x"),
            _interpolate("value", "top", "bottom", "weight.y"),
        ]
    if placement.loses_pixels:
        return ["T fill = getFillFlat(channel);", *statements, "value = isLost ? fill : value;"]
    return statements


def _interpolate(result: str, a: str, b: str, weight: str) -> str:
    """Equal values stay exact, an infinity stays one, and a NaN of weight 0 is not passed on."""
    return f"""
        {result} = {a} + {weight} * ({b} - {a});
        {result} = mix({result}, {weight} > 0.0 ? {a} + {b} : {a}, isnan({result}));
    """
