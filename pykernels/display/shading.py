"""Colours an array's texture straight onto the canvas."""

import functools
from typing import Any, NamedTuple

from ..dtypes import COMPLEX64, DType
from ..glsl import addressing
from ..glsl.source import SourceBuilder, function
from ..glsl.types import SCALAR_TYPE, TEXEL_TYPE
from ..webgl.canvas import draw_bitmap
from ..webgl.device import get_device
from ..webgl.draws import ShaderSource
from ..webgl.layout import Layout
from .palettes import STOPS

_UNIFORMS = {
    "size": "ivec2",
    "spacing": "vec2",
    "stride": "int",
    "layerTexels": "int",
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
    colour = isMissing(x) ? vec4(1, 0, 1, 1) : vec4(shade, 1);
"""

_AS_COLOURS = """
    vec4 x = vec4(value(index), value(index + 1), value(index + 2), {alpha});
    vec3 shade = vec3(level(x.r, range), level(x.g, range), level(x.b, range));
    bool missing = isMissing(x.r) || isMissing(x.g) || isMissing(x.b) || isMissing(x.a);
    colour = missing ? vec4(1, 0, 1, 1) : vec4(shade, 1) * {opacity};
"""


class Raster(NamedTuple):
    """A texture read as rows of pixels. Each is the first `channels` of `stride` elements."""

    texture: Any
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
    layout = raster.layout
    source = _source(layout.width, layout.layers > 1, raster.dtype, raster.channels, not limits)
    operands = (
        raster.texture,
        *(raster.columns, raster.rows),
        *(raster.columns / width, raster.rows / height),
        raster.stride,
        layout.layer_texels,
        *(limits or (0, 1)),
        *(byte / 255 for byte in palette),
    )
    return draw_bitmap(get_device(), source, operands, width, height)


@functools.lru_cache(maxsize=64)
def _source(
    width: int, is_layered: bool, dtype: DType, channels: int, estimates_range: bool
) -> ShaderSource:
    layout = Layout(width, width, 2 if is_layered else 1)
    source = SourceBuilder()
    source.declare_sampler("data", addressing.sampler_type(layout))
    for name, glsl_type in _UNIFORMS.items():
        source.declare_varying(name, glsl_type)
    source.offer_shape("dataWidth", width, as_uniform=True)
    source.declare("out vec4 colour;")

    fetch = addressing.fetch_texel("data", layout, "layerTexels", dtype)
    pick = addressing.pick_lane("dataTexel", dtype)
    to_float = "length" if dtype == COMPLEX64 else "float"
    source.offer("dataTexel", function(f"{TEXEL_TYPE[dtype]} dataTexel(int texel)", fetch))
    source.offer("element", function(f"{SCALAR_TYPE[dtype]} element(int index)", pick))
    source.offer("value", function("float value(int index)", f"return {to_float}(element(index));"))
    source.offer("isMissing", _IS_NAN)
    source.offer("level", _LEVEL)
    source.offer("sampledRange", _SAMPLED_RANGE)

    colouring = {
        1: _THROUGH_PALETTE,
        3: _AS_COLOURS.format(alpha="1.0", opacity="1.0"),
        4: _AS_COLOURS.format(alpha="value(index + 3)", opacity="level(x.a, range)"),
    }
    main = function(
        "void main()",
        "ivec2 at = min(ivec2(gl_FragCoord.xy * spacing), size - 1);",
        "int index = ((size.y - 1 - at.y) * size.x + at.x) * stride;",
        f"vec2 range = {f'sampledRange({channels})' if estimates_range else 'limits'};",
        colouring[channels],
    )
    source.add(main)
    return source.finish()
