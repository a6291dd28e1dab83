"""Colours an array straight into a picture, with no read-back."""

import functools
from typing import Any, NamedTuple

from ..backends.current import get_device
from ..backends.device import Device
from ..backends.layout import Layout, picture_layout
from ..backends.source import Launch
from ..dtypes import DType
from ..glsl import addressing
from ..glsl.frames import frame_for
from ..glsl.source import function
from ..glsl.types import SCALAR_TYPE, TEXEL_TYPE, is_paired
from .palettes import STOPS

_UNIFORMS = {
    "width": "int",
    "size": "ivec2",
    "spacing": "vec2",
    "stride": "int",
    "limits": "vec2",
    "palette": f"vec3[{STOPS}]",
}

_IS_NAN = "bool isMissing(float x) { return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u; }"

_LEVEL = """
    float level(float x, vec2 range) {
      // Halves, so that the widest range does not overflow.
      vec3 halves = opaque(0.5 * vec3(range, x));
      float span = halves.y - halves.x;
      return span == 0.0 ? 0.5 : clamp(safeDivide(halves.z - halves.x, span), 0.0, 1.0);
    }
"""

_SAMPLED_RANGE = """
    vec2 sampledRange(int channels) {
      vec2 range = vec2(3e38, -3e38);
      for (int k = 0; k < 144; k++) {
        ivec2 at = ivec2(vec2(k % 12, k / 12) / 11.0 * vec2(size - 1));
        float x = value((at.y * size.x + at.x) * stride + k % 5 % channels);
        if (!isMissing(x) && abs(x) < 3e38) range = vec2(min(range.x, x), max(range.y, x));
      }
      return range;
    }
"""

_THROUGH_PALETTE = f"""
    float x = value(index);
    float place = level(x, range) * {STOPS - 1}.0;
    vec3 shade = palette[0];
    for (int k = 1; k < {STOPS}; k++) {{
      shade = mix(shade, palette[k], clamp(place - float(k - 1), 0.0, 1.0));
    }}
    return isMissing(x) ? vec4(1, 0, 1, 1) : vec4(shade, 1);
"""

_AS_COLOURS = """
    vec4 x = vec4(value(index), value(index + 1), value(index + 2), {alpha});
    vec3 shade = vec3(level(x.r, range), level(x.g, range), level(x.b, range));
    bool missing = isMissing(x.r) || isMissing(x.g) || isMissing(x.b) || isMissing(x.a);
    return missing ? vec4(1, 0, 1, 1) : vec4(shade, 1) * {opacity};
"""


class Raster(NamedTuple):
    """A buffer's handle, read as rows of pixels. Each is the first `channels` of `stride`."""

    handle: Any
    layout: Layout
    dtype: DType
    rows: int
    columns: int
    channels: int
    stride: int


def shade(
    raster: Raster, width: int, height: int, limits: tuple[float, float] | None, palette: bytes
) -> Any:
    """Return an ImageBitmap. Without `limits`, the shader estimates them from a few pixels."""
    device = get_device()
    record, _ = _prepare(
        device, raster.layout, raster.dtype, raster.channels, not limits, width, height
    )
    operands = [
        raster.handle,
        width,
        *(raster.columns, raster.rows),
        *(raster.columns / width, raster.rows / height),
        raster.stride,
        *(limits or (0, 1)),
        *(byte / 255 for byte in palette),
    ]
    return device.draw_bitmap(record, operands, width, height)


@functools.lru_cache(maxsize=64)
def _prepare(
    device: Device,
    layout: Layout,
    dtype: DType,
    channels: int,
    estimates_range: bool,
    width: int,
    height: int,
) -> tuple[Any, Any]:
    """The shader is returned too, so that it outlives its place in the shader cache."""
    picture = picture_layout(width, height, device.info)
    frame = frame_for(picture)
    source = frame.source
    frame.declare_input("data", layout, dtype)
    frame.offer_input("data", layout)
    for name, glsl_type in _UNIFORMS.items():
        source.declare_varying(name, glsl_type)

    fetch = frame.fetch("data", layout, dtype)
    texel_type, pick = TEXEL_TYPE[dtype], addressing.pick_lane("dataTexel", dtype)
    if is_paired(dtype):
        texel_type = f"{texel_type[:-1]}2"
        pick = f"""
            {texel_type} pair = dataTexel(index >> 1);
            return (index & 1) == 0 ? pair.x : pair.y;
        """
    to_float = "length(vec2(element(index)))" if dtype.kind == "c" else "float(element(index))"
    source.offer("dataTexel", function(f"{texel_type} dataTexel(int texel)", fetch))
    source.offer("element", function(f"{SCALAR_TYPE[dtype]} element(int index)", pick))
    source.offer("value", function("float value(int index)", f"return {to_float};"))
    source.offer("isMissing", _IS_NAN)
    source.offer("level", _LEVEL)
    source.offer("sampledRange", _SAMPLED_RANGE)

    colouring = {
        1: _THROUGH_PALETTE,
        3: _AS_COLOURS.format(alpha="1.0", opacity="1.0"),
        4: _AS_COLOURS.format(alpha="value(index + 3)", opacity="level(x.a, range)"),
    }
    colour = function(
        "vec4 colourOf(ivec2 pixel)",
        "ivec2 at = min(ivec2((vec2(pixel) + 0.5) * spacing), size - 1);",
        "int index = (at.y * size.x + at.x) * stride;",
        f"vec2 range = {f'sampledRange({channels})' if estimates_range else 'limits'};",
        colouring[channels],
    )
    source.offer("colourOf", colour)
    source.add(function("void main()", frame.paint("colourOf(pixel)")))
    finished = frame.finish()
    shader = device.start_compiling(finished)
    return device.prepare(shader, finished, Launch(picture, 0, groups=frame.groups)), shader
