"""Attention in one draw, with memory linear in the length: the weights are never stored."""

import math

from ...dtypes import BOOL, DType, Shape
from ...glsl.addressing import unravel
from ...glsl.program import Program
from ...glsl.source import function, lines
from ...graph.node import Node
from ...primitives.strides import broadcast_shapes, broadcast_strides, contiguous_strides
from ..build import device_info, launch, specialize
from . import can_cooperate, write_four
from .blocks import ADD_PRODUCTS, Operand, matrix_patches

PREFETCH = True
_SIDES = (64, 32)
_MOST_FEATURES = 128  # more would not fit in registers
_LEAST_QUERIES = 16
_INPUTS = ("Q", "K", "V", "Mask")


class Attention(Program):
    """A workgroup takes SIDE queries through the keys, SIDE at a time.

    A thread has 4 by 4 of those scores. It keeps the largest so far of each of its queries, and
    scales its sums down whenever that grows.
    """

    packed_inputs = True

    def __init__(
        self, shape: Shape, keys: int, features: int, side: int, mask: DType | None, is_causal: bool
    ) -> None:
        *batch, queries, outputs = self.output_shape = shape
        self.packed_output = outputs % 4 == 0
        self.steps_per_element = keys * (1 + features / outputs) / 4
        self._workgroups = math.prod(batch) * -(-queries // side), (side // 4) ** 2
        names = _INPUTS if mask else _INPUTS[:-1]
        self.variable_names = ("Scale", *names)
        self.input_dtypes = {"Mask": mask} if mask else {}
        self.uniforms = {"queries": "int", "keys": "int"}
        self.uniforms |= {f"stridesOf{name}": f"int[{len(shape)}]" for name in names}
        declarations = f"""
            const int SIDE = {side}, QUADS = SIDE / 4, FEATURES = {features}, OUTPUTS = {outputs};
            const int DEPTH = {-(-features // 4) * 4}, K_PATCHES = {-(-features // side)};
            const int V_PATCHES = {-(-outputs // side)}, matrix = 1;
            const bool PREFETCH = {"true" if PREFETCH else "false"};
            const float LOWEST = -3.4028234e38;
            struct Layer {{ vec4 quads[QUADS]; }};
            shared Layer ownQueries[DEPTH], weights[SIDE];
            shared Layer tile[max(DEPTH, V_PATCHES * SIDE)];  // keys and values in turn
            int x, y, {", ".join(f"startOf{name}" for name in names)};
        """
        along_features = Operand(True, features % 4 == 0)
        fetchers = [
            matrix_patches("Q", along_features, "FEATURES", "startOfQ"),
            matrix_patches("K", along_features, "FEATURES", "startOfK"),
            matrix_patches("V", Operand(False, self.packed_output), "OUTPUTS", "startOfV"),
        ]
        starts = (
            f"startOf{name} = 0{''.join(f' + c{a} * stridesOf{name}[{a}]' for a in range(len(batch)))};"
            for name in names
        )
        main = function(
            "void main()",
            """
            int thread = int(gl_LocalInvocationID.x), sheet = getGroupIndex();
            x = thread / 2 % QUADS;
            y = thread / (2 * QUADS) * 2 + thread % 2;
            int firstQuery = splitOff(sheet, (queries + SIDE - 1) / SIDE) * SIDE;
            """,
            unravel("sheet", "outShape", len(batch)),
            *starts,
            f"int end = {'min(keys, firstQuery + SIDE)' if is_causal else 'keys'};",
            _SWEEP,
        )
        helpers = [ADD_PRODUCTS, _visibility(mask, is_causal, len(batch)), _DECAY]
        code = [declarations, *fetchers, *helpers, write_four(self.packed_output), main]
        self.user_code = "\n\n".join(map(lines, code))


def _visibility(mask: DType | None, is_causal: bool, axis: int) -> str:
    """GLSL that gives 1 for each of four queries that sees a key, and adds a float mask."""
    steps = ["vec4 seen = vec4(key < keys);"]
    if is_causal:
        steps.append("seen *= vec4(greaterThanEqual(query + ivec4(0, 1, 2, 3), ivec4(key)));")
    if mask:
        lanes = ", ".join(f"getMaskFlat(source + {i} * pitch)" for i in range(4))
        steps += [
            f"int pitch = stridesOfMask[{axis}];",
            f"int source = startOfMask + query * pitch + key * stridesOfMask[{axis + 1}];",
            f"vec4 given = vec4({lanes});",
        ]
        is_open = "vec4(notEqual(floatBitsToUint(given), uvec4(0xff800000u)))"
        steps += ["seen *= given;"] if mask is BOOL else [f"seen *= {is_open};", "scores += given;"]
    return function("vec4 visible(int query, int key, inout vec4 scores)", *steps, "return seen;")


_DECAY = """
    vec4 decay(vec4 x) {
      return mix(exp(max(x, -104.0)), x, isnan(x));
    }
"""

# A mat4 of scores has a column for each key, and one of results a column for each query.
_SWEEP = """
    mat4 nextKeys[K_PATCHES], nextValues[V_PATCHES], results[V_PATCHES];
    for (int p = 0; p < V_PATCHES; p++) results[p] = mat4(0.0);
    for (int p = 0; p < K_PATCHES; p++) {
      int feature = 4 * y + p * SIDE;
      mat4 fetched = firstColumns(transpose(patchOfQ(firstQuery + 4 * x, feature)), FEATURES - feature);
      if (feature < DEPTH) for (int i = 0; i < 4; i++) ownQueries[feature + i].quads[x] = fetched[i];
      nextKeys[p] = patchOfK(4 * x, feature);
    }
    float scale = getScaleFlat(0);
    vec4 largest = vec4(LOWEST), total = vec4(0.0), seen = vec4(0.0);
    for (int first = 0; first < end; first += SIDE) {
      for (int p = 0; p < K_PATCHES; p++) {
        int feature = 4 * y + p * SIDE;
        mat4 fetched = transpose(PREFETCH ? nextKeys[p] : patchOfK(first + 4 * x, feature));
        if (FEATURES < DEPTH) fetched = firstColumns(fetched, FEATURES - feature);
        if (feature < DEPTH) for (int i = 0; i < 4; i++) tile[feature + i].quads[x] = fetched[i];
      }
      barrier();
      for (int p = 0; p < V_PATCHES; p++) {
        nextValues[p] = patchOfV(4 * x + p * SIDE, first + 4 * y);
      }
      mat4 scores = mat4(0.0), isSeen;
      for (int f = 0; f < DEPTH; f++) addProducts(scores, tile[f].quads[x], ownQueries[f].quads[y]);
      vec4 grown = largest;
      for (int i = 0; i < 4; i++) {
        vec4 scaled = opaque(scores[i] * scale);
        isSeen[i] = visible(firstQuery + 4 * y, first + 4 * x + i, scaled);
        scores[i] = mix(vec4(LOWEST), scaled, bvec4(isSeen[i]));
        grown = max(grown, scores[i]);
      }
      weights[x].quads[(y + x) % QUADS] = grown;
      barrier();
      for (int other = 0; other < QUADS; other++) {
        grown = max(grown, weights[other].quads[(y + other) % QUADS]);
      }
      for (int p = 0; p < V_PATCHES; p++) {
        if (!PREFETCH) nextValues[p] = patchOfV(4 * x + p * SIDE, first + 4 * y);
        mat4 fetched = firstColumns(nextValues[p], keys - first - 4 * y);
        for (int i = 0; i < 4; i++) tile[p * SIDE + 4 * y + i].quads[x] = fetched[i];
      }
      barrier();
      vec4 shrink = decay(largest - grown);
      largest = grown;
      total *= shrink;
      for (int i = 0; i < 4; i++) {
        vec4 weight = decay(scores[i] - largest) * isSeen[i];
        weights[4 * x + i].quads[y] = weight;
        total += weight;
        seen += isSeen[i];
        for (int p = 0; p < V_PATCHES; p++) results[p][i] *= shrink[i];
      }
      barrier();
      for (int p = 0; p < K_PATCHES; p++) {
        nextKeys[p] = patchOfK(first + SIDE + 4 * x, 4 * y + p * SIDE);
      }
      for (int key = 0; key < SIDE; key++) {
        for (int p = 0; p < V_PATCHES; p++) {
          addProducts(results[p], weights[key].quads[y], tile[p * SIDE + key].quads[x]);
        }
      }
      barrier();
    }
    weights[x].quads[y] = total;
    weights[QUADS + x].quads[y] = seen;
    barrier();
    total = seen = vec4(0.0);
    for (int other = 0; other < QUADS; other++) {
      total += weights[other].quads[y];
      seen += weights[QUADS + other].quads[y];
    }
    for (int i = 0; i < 4; i++) {
      // As in a softmax, a row is NaN if it holds NaN or +inf, or only -inf.
      float factor = total[i] > 0.5 && !isinf(largest[i]) ? 1.0 / total[i] : pk_nan;
      for (int p = 0; p < V_PATCHES; p++) {
        int query = firstQuery + 4 * y + i, column = 4 * x + p * SIDE;
        vec4 result = mix(vec4(0.0), results[p][i] * factor, bvec4(seen[i] > 0.0));
        if (query < queries && column < OUTPUTS) {
          writeFour((sheet * queries + query) * OUTPUTS + column, OUTPUTS - column, result);
        }
      }
    }
"""


def _result_shape(q: Node, k: Node, v: Node) -> Shape:
    batch = broadcast_shapes("attention", q.shape[:-2], k.shape[:-2], v.shape[:-2])
    return (*batch, q.shape[-2], v.shape[-1])


def block_side(q: Node, k: Node, v: Node) -> int:
    """The largest that the values fill and shared memory holds, or 0 if none is worth it."""
    (queries, features), outputs = q.shape[-2:], v.shape[-1]
    is_suited = queries >= _LEAST_QUERIES and max(features, outputs) <= _MOST_FEATURES
    if not (is_suited and can_cooperate(math.prod(_result_shape(q, k, v)))):
        return 0
    depth = -(-features // 4) * 4
    for side in _SIDES:
        layers = depth + side + max(depth, -(-outputs // side) * side)
        is_filled = 2 * outputs > side or side == _SIDES[-1]
        if is_filled and 4 * side * layers <= device_info().max_shared_bytes:
            return side
    return 0


def attend_in_blocks(
    side: int, q: Node, k: Node, v: Node, scale: Node, *mask: Node, is_causal: bool
) -> Node:
    shape, (keys, features) = _result_shape(q, k, v), k.shape[-2:]
    strides = {
        f"stridesOf{name}": broadcast_strides(x.shape, contiguous_strides(x.shape), shape)
        for name, x in zip(_INPUTS, (q, k, v, *mask), strict=False)
    }
    mask_dtype = mask[0].dtype if mask else None
    program = specialize(Attention, shape, keys, features, side, mask_dtype, is_causal)
    return launch(program, [scale, q, k, v, *mask], {"queries": shape[-2], "keys": keys, **strides})
