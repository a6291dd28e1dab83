"""The shader that copies a browser's RGBA texture into an array of bytes."""

from ..webgl.draws import PASS_UNIFORM, ShaderSource
from ..webgl.layout import Layout
from .addressing import fragment_texel
from .source import SourceBuilder, function

_FETCH = """
    uvec4 fetchPixel(int pixel) {
      int x = splitOff(pixel, textureSize(pixels, 0).x);
      return uvec4(255.0 * texelFetch(pixels, ivec2(x, pixel), 0) + 0.5);
    }
"""
_TEXEL_OF = {
    1: """
        int pixel = 4 * texel;
        target = uvec4(fetchPixel(pixel).r, fetchPixel(pixel + 1).r,
                       fetchPixel(pixel + 2).r, fetchPixel(pixel + 3).r);
    """,
    2: "target = uvec4(fetchPixel(2 * texel).rg, fetchPixel(2 * texel + 1).rg);",
    3: """
        int pixel = 4 * texel;
        int channel = splitOff(pixel, 3);
        uvec4 a = fetchPixel(pixel), b = fetchPixel(pixel + 1);
        target = channel == 0 ? uvec4(a.rgb, b.r)
            : channel == 1 ? uvec4(a.gb, b.rg) : uvec4(a.b, b.rgb);
    """,
    4: "target = fetchPixel(texel);",
}


def pixel_copy_source(channels: int, layout: Layout) -> ShaderSource:
    source = SourceBuilder()
    source.declare_sampler("pixels", "highp sampler2D")
    source.declare("out uvec4 target;")
    source.offer(PASS_UNIFORM, f"uniform int {PASS_UNIFORM};")
    source.offer_shape("layerTexels", layout.layer_texels, as_uniform=True)
    source.offer("fetchPixel", _FETCH)
    locate = f"int texel = {fragment_texel(layout, 'layerTexels', 1)};"
    source.add(function("void main()", locate, _TEXEL_OF[channels]))
    return source.finish()
