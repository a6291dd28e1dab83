"""Sampling at positions that come from other arrays: boxes, and matrices."""

from ...dtypes import Shape
from ...glsl.source import lines
from ...graph.build import move, specialize
from ...graph.node import Node
from ...graph.primitive import primitive
from .sampling import Sampling, blend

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


class Warp(Sampling):
    """A matrix, of 6, 8 or 9 entries, maps (x, y, 1) of the output to a place in the input."""

    name = "warp"
    variable_names = ("X", "Matrices", "Fill")

    def __init__(
        self, shape: Shape, size: Shape, matrices_shape: Shape, method: str, mode: str
    ) -> None:
        count, entries = matrices_shape
        first = "0" if count == 1 else f"batch * {entries}"
        last_entry = "1.0" if entries == 8 else f"getMatricesFlat({first} + 8)"
        statements = lines(
            f"vec4 m = getMatricesRun({first}), n = getMatricesRun({first} + 4);",
            "vec3 point = vec3(x, y, 1);",
            "vec2 place = vec2(dot(m.xyz, point), dot(vec3(m.w, n.xy), point));",
            f"place /= dot(vec3(n.zw, {last_entry}), point);" if entries > 6 else "",
            "bool isLost = any(isnan(place)) || any(isinf(place));",
            "vec2 size = vec2(inSize), last = size - 1.0;",
            _FOLDS[mode],
            _NEIGHBOURS[method],
            _MARK_OUTSIDE if mode == "constant" else _WRAP_AROUND,
            "T fill = getFillFlat(channel);",
            blend(method, fills=mode == "constant"),
            "value = isLost ? fill : value;",
        )
        super().__init__(shape, (shape[0], *size, shape[3]), method, statements)


class CropAndResize(Sampling):
    name = "crop_and_resize"
    variable_names = ("X", "Boxes", "Indices", "Fill")

    def __init__(self, shape: Shape, boxes: int, size: Shape, method: str) -> None:
        statements = lines(
            """
            vec4 box = getBoxesTexel(batch).yxwz;
            batch = getIndicesFlat(batch);
            batch = clamp(batch < 0 ? batch + images : batch, 0, images - 1);
            vec2 last = vec2(inSize - 1), steps = vec2(outSize - 1);
            vec2 near = box.xy * last, far = box.zw * last;
            vec2 place = near + vec2(x, y) * ((far - near) / max(steps, 1.0));
            // Rounding must not push the last sample out of the box, and perhaps off the image.
            place = mix(place, far, equal(vec2(x, y), steps));
            place = mix(place, 0.5 * (near + far), equal(steps, vec2(0.0)));
            bool isInside = all(equal(place, clamp(place, vec2(0.0), last))) && !any(isnan(box));
            """,
            _NEIGHBOURS[method],
            blend(method),
            "value = isInside ? value : getFillFlat(channel);",
        )
        super().__init__(shape, (boxes, *size, shape[3]), method, statements)


@primitive
def warp(x: Node, matrices: Node, fill: Node, *, size: Shape, method: str, mode: str) -> Node:
    """`matrices` has one row, or one for each image. `fill` has a value for each channel."""
    movement = specialize(Warp, x.shape, size, matrices.shape, method, mode)
    return move(movement, [x, matrices, fill])


@primitive
def crop_and_resize(
    x: Node, boxes: Node, indices: Node, fill: Node, *, size: Shape, method: str
) -> Node:
    movement = specialize(CropAndResize, x.shape, indices.size, size, method)
    return move(movement, [x, boxes, indices, fill])
