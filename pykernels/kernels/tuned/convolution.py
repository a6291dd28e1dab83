"""A convolution and its filters' gradient, as products with a matrix of windows that is never
stored. That matrix has a row for each window, and a term for each channel of each tap."""

import math

from ...dtypes import Shape
from ...glsl.addressing import ravel
from ...glsl.source import function, sections
from ...graph.node import Node
from ...primitives.windows import Slide, Slides, count_taps
from ..build import launch, specialize
from ..partial_sums import add_parts
from ..windows import pixel_reached
from .blocks import BlockProduct, Division, Operand, divide_work, matrix_patches, suits_blocks

_MOST_AXES = 3


def _windows(rank: int, is_aligned: bool) -> str:
    """A window and a term each give an index and coordinates, whose sums locate an element.

    The geometry is in uniforms, so that a network's layers share a shader.
    """
    axes, channels = range(rank)[::-1], f"AShape[{rank + 1}]"
    index = f"({ravel(pixel_reached(rank), 'AShape')}) * {channels}"
    place = ", ".join(f"at{a}" if a < rank else "0" for a in range(_MOST_AXES))
    window = function(
        "ivec4 windowAt(int image)",
        *(f"int at{a} = splitOff(image, windows[{a}]) * stride[{a}] - before[{a}];" for a in axes),
        f"return ivec4({place}, {index});",
    )
    term = function(
        "ivec4 termAt(int tap)",
        f"int image = 0, channel = splitOff(tap, {channels});",
        *(f"int at{a} = splitOff(tap, window[{a}]) * dilation[{a}];" for a in axes if a),
        f"int at0 = tap * dilation[0];\nreturn ivec4({place}, {index} + channel);",
    )
    is_inside = "exists && all(lessThan(uvec3(at), uvec3(size)))"
    if is_aligned:
        terms = "termAt(first)"
        read = f"""
            ivec4 at = start + terms[0];
            bool exists = count > 0;
            return mix(vec4(0.0), getATexel(at.w >> 2), bvec4({is_inside}));
        """
    else:
        terms = ", ".join(f"termAt(first + {i})" for i in range(4))
        read = f"""
            vec4 values;
            for (int i = 0; i < 4; i++) {{
              ivec4 at = start + terms[i];
              bool exists = count > i;
              values[i] = mix(0.0, getAFlat(at.w), {is_inside});
            }}
            return values;
        """
    array = f"ivec4[{1 if is_aligned else 4}]"
    return sections(
        window,
        term,
        function(f"{array} termsFrom(int first)", f"return {array}({terms});"),
        function(f"vec4 fourTerms(ivec4 start, {array} terms, int count)", read),
    )


class _WindowProduct(BlockProduct):
    uniforms = BlockProduct.uniforms | dict.fromkeys(Slide._fields, "ivec3")
    _patches: str
    _is_along_depth: bool

    def __init__(self, sizes: Shape, division: Division, rank: int, is_aligned: bool) -> None:
        fetchers = sections(
            _windows(rank, is_aligned),
            self._patches.replace("TERMS", "1" if is_aligned else "4"),
            matrix_patches("B", Operand(False, sizes[3] % 4 == 0), "outShape[3]", "0"),
        )
        super().__init__(sizes, division, fetchers, (self._is_along_depth, False))


class TiledConvolution(_WindowProduct):
    _is_along_depth = True
    _patches = """
        ivec4 starts[4];

        void prepareA(int first) {
          for (int i = 0; i < 4; i++) starts[i] = windowAt(first + i);
        }

        mat4 patchOfA(int first, int k, int end) {
          ivec4[TERMS] terms = termsFrom(k);
          mat4 fetched;
          for (int i = 0; i < 4; i++) fetched[i] = fourTerms(starts[i], terms, end - k);
          return transpose(fetched);
        }
    """


class TiledFilterGradient(_WindowProduct):
    _is_along_depth = False
    _patches = """
        ivec4[TERMS] ownTerms;

        void prepareA(int first) {
          ownTerms = termsFrom(first);
        }

        mat4 patchOfA(int first, int k, int end) {
          mat4 fetched;
          for (int i = 0; i < 4; i++) {
            fetched[i] = fourTerms(windowAt(k + i), ownTerms, k + i < end ? 4 : 0);
          }
          return fetched;
        }
    """


def _matrix_shape(x: Node, slides: Slides) -> tuple[int, int]:
    return x.shape[0] * math.prod(s.windows for s in slides), count_taps(slides) * x.shape[-1]


def suits_windows(x: Node, slides: Slides, outputs: int) -> bool:
    windows, terms = _matrix_shape(x, slides)
    return (
        len(slides) <= _MOST_AXES
        and suits_blocks(1, windows, terms, outputs)
        and suits_blocks(1, terms, windows, outputs)
    )


def convolve_in_blocks(x: Node, filters: Node, slides: Slides) -> Node:
    windows, terms = _matrix_shape(x, slides)
    return _multiply(TiledConvolution, x, filters, slides, windows, terms)


def filter_gradient_in_blocks(x: Node, dy: Node, slides: Slides) -> Node:
    windows, terms = _matrix_shape(x, slides)
    return _multiply(TiledFilterGradient, x, dy, slides, terms, windows)


def _multiply(
    kind: type[_WindowProduct], x: Node, right: Node, slides: Slides, rows: int, depth: int
) -> Node:
    sizes = (1, rows, depth, right.shape[-1])
    division = divide_work(*sizes)
    padded = (*slides, *[Slide(1, 1, 1, 1, 0, 1)] * (_MOST_AXES - len(slides)))
    uniforms = dict(zip(Slide._fields, zip(*padded, strict=True), strict=True))
    program = specialize(kind, sizes, division, len(slides), x.shape[-1] % 4 == 0)
    sums = launch(program, [x, right], {"depth": depth, "share": division.share, **uniforms})
    return add_parts(sums, axis=0)
