"""Sampling at positions that come from other arrays: boxes, and matrices."""

import functools
from collections.abc import Sequence

from ...dtypes import INT32, Shape
from ...glsl.movement import MovementSpec
from ...glsl.source import lines
from ...graph.node import Node
from ...primitives.image import Sampler, sample, sample_taps, warp_position_gradient
from ..build import in_precision_of, lowers, move, specialize
from .sampling import ParameterSlopes, Placement, Sampling, Taps

# Each brings `place` to the image, or to within a pixel of it. `size` and `last` are floats.
_FOLDS = {
    "constant": "place = clamp(place, vec2(-2.0), size + 1.0);",
    "edge": "place = clamp(place, vec2(0.0), last);",
    "reflect": """
        place = clamp(last - abs(mod(place, max(2.0 * last, 1.0)) - last), vec2(0.0), last);
    """,
    "symmetric": """
        place = clamp(size - abs(mod(place + 0.5, 2.0 * size) - size) - 0.5, vec2(0.0), last);
    """,
    "wrap": "place = clamp(mod(place, size), vec2(0.0), size);",
    # TensorFlow counts the turns by the distance between the outer pixels, but moves by the size.
    "tensorflow wrap": """
        vec2 apart = max(last, 1.0);
        vec2 turns = trunc(vec2(safeDivide(place.x, apart.x), safeDivide(place.y, apart.y)));
        turns = mix(turns - vec2(lessThan(place, vec2(0.0))), vec2(0.0), equal(place, last));
        place = clamp(place - turns * size, vec2(0.0), last);
    """,
}
# The slope of each fold at the `unfolded` place.
_IS_INSIDE = "vec2(greaterThan(place, vec2(0.0))) * vec2(lessThan(place, last))"
_FOLD_SLOPES = {
    "constant": "1.0",
    "edge": _IS_INSIDE,
    "reflect": f"sign(last - mod(unfolded, max(2.0 * last, 1.0))) * {_IS_INSIDE}",
    "symmetric": f"sign(size - mod(unfolded + 0.5, 2.0 * size)) * {_IS_INSIDE}",
    "wrap": "1.0",
    "tensorflow wrap": _IS_INSIDE,
}
_NEIGHBOURS = {
    "nearest": "ivec2 low = ivec2(floor(place + 0.5)), high = low;",
    "bilinear": "ivec2 low = ivec2(floor(place)), high = low + 1;\nvec2 weight = fract(place);",
}
# Of pixels past the far side: -1 reads as the fill, and otherwise they wrap or have no weight.
_MARK_OUTSIDE = "low |= (inSize - 1 - low) >> 31;\nhigh |= (inSize - 1 - high) >> 31;"
_WRAP_AROUND = """
    low -= inSize & ((inSize - 1 - low) >> 31);
    high -= inSize & ((inSize - 1 - high) >> 31);
"""
_PLACE_IN_BOX = """
    vec4 box = getBoxesTexel(batch).yxwz;
    int image = getIndicesFlat(batch);
    image = clamp(image < 0 ? image + images : image, 0, images - 1);
    vec2 last = vec2(inSize - 1), steps = vec2(outSize - 1);
    vec2 near = box.xy * last, far = box.zw * last;
    vec2 place = near + vec2(x, y) * ((far - near) / max(steps, 1.0));
    // Rounding must not push the last sample out of the box, and perhaps off the image.
    place = mix(place, far, equal(vec2(x, y), steps));
    place = mix(place, 0.5 * (near + far), equal(steps, vec2(0.0)));
    bool isLost = place != clamp(place, vec2(0.0), last) || any(isnan(box)) || any(isnan(place));
"""
_SLOPE_IN_BOX = """
    vec2 along = mix(vec2(x, y) / max(steps, 1.0), vec2(0.5), equal(steps, vec2(0.0)));
    vec2 slope = (channel < 2 ? 1.0 - along : along) * last * vec2(lessThan(place, last));
    slope *= vec2(channel & 1, ~channel & 1);
"""


@functools.cache
def _by_box(method: str) -> Placement:
    code = lines(_PLACE_IN_BOX, _NEIGHBOURS[method])
    return Placement(
        "crop_and_resize",
        method,
        code,
        "",
        ("Boxes", "Indices"),
        loses_pixels=True,
        slope=_SLOPE_IN_BOX,
    )


@functools.cache
def _by_matrix(method: str, mode: str, entries: int, is_shared: bool) -> Placement:
    """A matrix, of 6, 8 or 9 entries, maps (x, y, 1) of the output to a place in the input."""
    if is_shared:
        first, read = "0", "vec4 m = getMatricesTexel(0), n = getMatricesTexel(1);"
    else:
        first = f"batch * {entries}"
        read = f"vec4 m = getMatricesRun({first}), n = getMatricesRun({first} + 4);"
    if entries > 6:
        corner = "1.0" if entries == 8 else f"getMatricesFlat({first} + 8)"
        read += f"\nvec3 depth = vec3(n.zw, {corner});"
    code = lines(
        "" if is_shared else read,
        """
        int image = batch;
        vec3 point = vec3(x, y, 1);
        vec2 place = vec2(dot(m.xyz, point), dot(vec3(m.w, n.xy), point));
        """,
        "place /= dot(depth, point);" if entries > 6 else "",
        "bool isLost = any(isnan(place)) || any(isinf(place));",
        "vec2 size = vec2(inSize), last = size - 1.0;",
        _FOLDS[mode],
        _NEIGHBOURS[method],
        _MARK_OUTSIDE if mode == "constant" else _WRAP_AROUND,
    )
    setup = read if is_shared else ""
    slope = f"""
        float shrink = {"1.0 / dot(depth, point)" if entries > 6 else "1.0"};
        vec2 unfolded = shrink * vec2(dot(m.xyz, point), dot(vec3(m.w, n.xy), point));
        vec2 slope = channel < 6 ? vec2(channel < 3, channel >= 3) : -unfolded;
        slope *= shrink * point[channel % 3] * {_FOLD_SLOPES[mode]};
    """
    return Placement("warp", method, code, setup, ("Matrices",), True, mode == "constant", slope)


def _placement(sampler: Sampler, places: Sequence[Node]) -> Placement:
    if sampler.edges is None:
        return _by_box(sampler.method)
    count, entries = places[0].shape
    return _by_matrix(sampler.method, sampler.edges, entries, count == 1)


def _for_places(spec: MovementSpec, places: Sequence[Node]) -> MovementSpec:
    """Places are worked out in their own dtype, even for a result of integers."""
    return in_precision_of(spec, [places[0].dtype])


@lowers(sample)
def _sample(x: Node, fill: Node, *places: Node, sampler: Sampler, grid: Shape) -> Node:
    spec = specialize(Sampling, _placement(sampler, places), x.shape, grid)
    return move(_for_places(spec, places), [x, fill, *places])


@lowers(sample_taps)
def _sample_taps(*places: Node, sampler: Sampler, shape: Shape, grid: Shape, part: str) -> Node:
    spec = specialize(Taps, _placement(sampler, places), shape, grid, part)
    return move(_for_places(spec, places), places, dtype=INT32 if part == "pixels" else None)


@lowers(warp_position_gradient)
def _slopes(corners: Node, *places: Node, sampler: Sampler, shape: Shape) -> Node:
    placement, parameters = _placement(sampler, places), places[0].shape[1]
    spec = specialize(ParameterSlopes, placement, shape, corners.shape[:3], parameters)
    return move(spec, [corners, *places])
