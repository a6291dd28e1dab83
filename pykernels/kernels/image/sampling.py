"""What resizes, crops and warps share: each output pixel is a blend of a few input pixels."""

from ...dtypes import Shape
from ...glsl.movement import Movement
from ...glsl.source import indent, lines, rename

_LOCATE_PIXEL = """
    int batch = pixel;
    int x = splitOff(batch, outSize.x);
    int y = splitOff(batch, outSize.y);
"""

_FOUR_CHANNELS = {"T": "T4", "getXFlat": "getXRun", "getFillFlat": "getFillRun"}
_WHOLE_TEXELS = {
    "T": "T4",
    "getXFlat": "getXTexel",
    "getFillFlat": "getFillTexel",
    "channels": "channelTexels",
}


class Sampling(Movement):
    """Subclasses give statements that set `T value` from `batch`, `y`, `x` and `channel`.

    They read with `getXFlat`, and count in `channels`. The packed form is derived from them.
    Pairs, such as `inSize`, are (x, y).
    """

    cost = 40

    def __init__(self, shape: Shape, output_shape: Shape, method: str, statements: str) -> None:
        _, height, width, channels = shape
        self.output_shape = output_shape
        self.overlap = 1 if method == "nearest" else 4
        self.shape_uniforms = {
            "images": shape[0],
            "inSize": (width, height),
            "outSize": (output_shape[2], output_shape[1]),
            "channels": channels,
            "channelTexels": channels // 4,
        }
        sample = lines(_LOCATE_PIXEL, statements)
        split = "int pixel = {};\nint channel = splitOff(pixel, channels);".format
        self.code = lines(split("index"), "T value;", sample, "return value;")
        if channels % 4 == 0:
            body = lines(split("texel"), "T value;", sample, "return value;")
            self.packed_code = rename(body, _WHOLE_TEXELS)
        elif channels > 2:
            # A texel holds the end of one pixel and the start of the next.
            self.overlap *= 2
            block = f"{{\n{indent(rename(sample, _FOUR_CHANNELS))}\n}}"
            self.packed_code = lines(
                split("index"),
                "T4 value;",
                block,
                "T4 head = value;\npixel++;\nchannel -= channels;",
                block,
                """
                return T4(head.x, channel < -1 ? head.y : value.y, channel < -2 ? head.z : value.z,
                          channel < -3 ? head.w : value.w);
                """,
            )


def read_pixel(column: str, row: str) -> str:
    """An expression for an input pixel of the image `batch`."""
    return f"getXFlat(((batch * inSize.y + {row}) * inSize.x + {column}) * channels + channel)"


def blend(method: str, *, fills: bool = False) -> str:
    """Statements that set `value` from the pixels `low` and `high`, and the latter's `weight`.

    With `fills`, a pixel whose coordinate is negative has the value `fill`.
    """

    def tap(across: str, down: str) -> str:
        read = read_pixel(f"{across}.x", f"{down}.y")
        return f"({across}.x | {down}.y) < 0 ? fill : {read}" if fills else read

    if method == "nearest":
        return f"value = {tap('low', 'low')};"
    return lines(
        f"T topLeft = {tap('low', 'low')};",
        f"T topRight = {tap('high', 'low')};",
        f"T bottomLeft = {tap('low', 'high')};",
        f"T bottomRight = {tap('high', 'high')};",
        "T top, bottom;",
        _interpolate("top", "topLeft", "topRight", "weight.x"),
        _interpolate("bottom", "bottomLeft", "bottomRight", "weight.x"),
        _interpolate("value", "top", "bottom", "weight.y"),
    )


def _interpolate(result: str, a: str, b: str, weight: str) -> str:
    """Equal values stay exact, an infinity stays one, and a NaN of weight 0 is not passed on."""
    return f"""
        {result} = {a} + {weight} * ({b} - {a});
        {result} = mix({result}, {weight} > 0.0 ? {a} + {b} : {a}, isnan({result}));
    """
