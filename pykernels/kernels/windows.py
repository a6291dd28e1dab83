"""The GLSL that visits the taps of sliding windows.

A shader walks forwards, from a window to the positions that it covers, or backwards, from a
position to the windows that cover it. Along axis 0 it starts from the coordinate `o0`, and each
step gives the coordinate `at0` that it has reached and the window's `tap0` that joins the two.
"""

from collections.abc import Sequence

from ..glsl.source import function, lines
from ..primitives.windows import Slide, Slides


def locate_output(rank: int, first_axis: int = 1, index: str = "getOutputIndex()") -> str:
    """Declares `image`, `o0`, `o1`, ... and `channel`. `first_axis` is o0's place in outShape."""
    return lines(
        f"int image = {index};",
        f"int channel = splitOff(image, outShape[{first_axis + rank}]);",
        *(f"int o{a} = splitOff(image, outShape[{first_axis + a}]);" for a in range(rank)[::-1]),
    )


def start_walk(axis: int, slide: Slide, backwards: bool) -> str:
    if not backwards:
        return f"int start{axis} = o{axis} * {slide.stride} - ({slide.before});"
    strides, rest = divmod(slide.before, slide.stride)
    return f"""
        int start{axis} = (o{axis} + {rest}) / {slide.stride};
        int phase{axis} = o{axis} + {rest} - start{axis} * {slide.stride};
        start{axis} += {strides};
    """


def take_step(axis: int, slide: Slide, backwards: bool, step: str) -> str:
    """The start of a loop's body. Backwards, it skips the windows that have no tap here."""
    if not backwards:
        return f"int tap{axis} = {step}, at{axis} = start{axis} + tap{axis} * {slide.dilation};"
    reach = f"reach{axis}"
    return f"""
        int {reach} = phase{axis} + {step} * {slide.stride};
        int tap{axis} = {reach} / {slide.dilation}, at{axis} = start{axis} - {step};
        if ({reach} >= {slide.span} || tap{axis} * {slide.dilation} != {reach}) continue;
    """


def walk(slides: Slides, backwards: bool, *body: str) -> str:
    """Nested loops that run `body` at each step."""
    code = lines(*body)
    for axis, slide in reversed(list(enumerate(slides))):
        step = f"step{axis}"
        code = loop(step, 0, slide.steps(backwards), take_step(axis, slide, backwards, step), code)
    return lines(*(start_walk(axis, slide, backwards) for axis, slide in enumerate(slides)), code)


def loop(variable: str, start: int | str, stop: int | str, *body: str) -> str:
    return function(f"for (int {variable} = {start}; {variable} < {stop}; {variable}++)", *body)


def is_inside(axes: Sequence[int], shape: str) -> str:
    """An expression for whether the walk is clear of the padding. A negative uint is huge."""
    return " && ".join(f"uint(at{a}) < uint({shape}[{a + 1}])" for a in axes) or "true"


def pixel_reached(rank: int) -> list[str]:
    return ["image", *(f"at{axis}" for axis in range(rank))]


def tap_number(slides: Slides) -> str:
    """An expression for the tap's place in its window, in C order."""
    number = "tap0"
    for axis in range(1, len(slides)):
        number = f"({number} * {slides[axis].window} + tap{axis})"
    return number
