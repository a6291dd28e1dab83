"""The shader that copies a browser's RGBA image into an array of bytes."""

from ..backends.layout import Layout
from ..backends.source import Launch, ShaderSource
from ..dtypes import UINT8
from .frames import frame_for
from .source import function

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


def pixel_copy(channels: int, layout: Layout) -> tuple[ShaderSource, Launch]:
    """Its one uniform is the image's width."""
    frame = frame_for(layout)
    source = frame.source
    source.declare_varying("width", "int")
    fetch = ("int x = splitOff(y, width);", frame.declare_pixels())
    source.offer("fetchPixel", function("uvec4 fetchPixel(int y)", *fetch))
    write = frame.write(0, 0, "target", UINT8)
    source.add(function("void main()", frame.locate(), "uvec4 target;", _TEXEL_OF[channels], write))
    return frame.finish(), Launch(layout, groups=frame.groups)
