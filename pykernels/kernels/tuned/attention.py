"""Attention in one draw, with memory linear in the length: the weights are never stored."""

import functools
import math

from ...dtypes import BOOL, DType, Shape
from ...glsl.addressing import unravel
from ...glsl.program import Program
from ...glsl.source import function, lines, sections
from ...graph.node import Node
from ...primitives.strides import broadcast_shapes, broadcast_strides, contiguous_strides
from ...symbols.sizes import is_multiple, largest
from ..build import device_info, launch, specialize
from . import can_cooperate, unrolled, write_four
from .blocks import ADD_PRODUCTS

_SIDES = (64, 32)
_MOST_FEATURES = 128  # more would not fit in registers
_FAST_FEATURES = 64  # with more, separate products are faster, so only memory is gained
_MOST_STORED_SCORES = 2**24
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
        self.packed_output = is_multiple(outputs, 4)
        self.steps_per_element = keys * -(-(features + outputs) // outputs) // 4
        self._workgroups = math.prod(batch) * -(-queries // side), (side // 4) ** 2
        names = _INPUTS if mask else _INPUTS[:-1]
        self.variable_names = ("Scale", *names)
        self.input_dtypes = {"Mask": mask} if mask else {}
        self.uniforms = {"queries": "int", "keys": "int"}
        self.uniforms |= {f"stridesOf{name}": f"int[{len(shape)}]" for name in names}
        key_patches, value_patches = -(-features // side), -(-outputs // side)
        declarations = f"""
            const int SIDE = {side}, QUADS = SIDE / 4, FEATURES = {features}, OUTPUTS = {outputs};
            const int DEPTH = (FEATURES + 3) / 4 * 4;
            const float LOWEST = -3.4028234e38;
            struct Layer {{ vec4 quads[QUADS]; }};
            shared Layer ownQueries[DEPTH], weights[SIDE];
            shared Layer tile[max(DEPTH, {value_patches} * SIDE)];  // keys and values in turn
            int x, y, firstQuery, {", ".join(f"startOf{name}" for name in names)};
            mat4 next[{max(key_patches, value_patches)}], results[{value_patches}];
            vec4 largest = vec4(LOWEST), total = vec4(0.0), seen = vec4(0.0);
        """
        fetchers = [_patches("Q", features), _patches("K", features), _patches("V", outputs)]
        of_keys = functools.partial(unrolled, "p", key_patches)
        of_values = functools.partial(unrolled, "p", value_patches)
        block = lines(
            of_keys("keepKeys(4 * y + p * SIDE, next[p]);"),
            "barrier();",
            of_values("next[p] = patchOfV(first + 4 * y, 4 * x + p * SIDE);"),
            "mat4 isSeen, scores = score(first, isSeen);\nbarrier();",
            of_values("keepValues(4 * y + p * SIDE, firstColumns(next[p], keys - first - 4 * y));"),
            "vec4 shrink = weigh(scores, isSeen);",
            of_values("pk_eachLane(results[p][lane] *= shrink[lane];)"),
            "barrier();",
            of_keys("next[p] = patchOfK(first + SIDE + 4 * x, 4 * y + p * SIDE);"),
            function(
                "for (int key = 0; key < SIDE; key++)",
                "vec4 weight = weights[key].quads[y];",
                of_values("addProducts(results[p], weight, tile[p * SIDE + key].quads[x]);"),
            ),
            "barrier();",
        )
        end = "min(keys, (block + 1) * SIDE)" if is_causal else "keys"
        main = function(
            "void main()",
            """
            int thread = int(gl_LocalInvocationID.x), sheet = getGroupIndex();
            x = thread / 2 % QUADS;
            y = thread / (2 * QUADS) * 2 + thread % 2;
            int block = splitOff(sheet, (queries + SIDE - 1) / SIDE);
            firstQuery = block * SIDE;
            """,
            unravel("sheet", "outShape", len(batch)),
            *(
                f"startOf{name} += c{axis} * stridesOf{name}[{axis}];"
                for name in names
                for axis in range(len(batch))
            ),
            of_keys("keepQueries(4 * y + p * SIDE);\nnext[p] = patchOfK(4 * x, 4 * y + p * SIDE);"),
            function(f"for (int first = 0; first < {end}; first += SIDE)", block),
            "vec4 factors = finish();",
            of_values("put(sheet, 4 * x + p * SIDE, results[p], factors);"),
        )
        helpers = _visibility(mask, is_causal, len(batch)), write_four(self.packed_output)
        self.user_code = sections(declarations, *fetchers, ADD_PRODUCTS, *helpers, _STEPS, main)


def _patches(name: str, width: int) -> str:
    """GLSL that only loads 4 by 4 elements: work on them would wait for memory at once."""
    lanes = ", ".join(f"get{name}Flat(index + {lane})" for lane in range(4))
    four = f"get{name}Texel(index >> 2)" if is_multiple(width, 4) else f"vec4({lanes})"
    return f"""
        vec4 fourOf{name}(int index) {{
          return {four};
        }}

        mat4 patchOf{name}(int row, int column) {{
          int index = startOf{name} + row * {width} + column;
          return mat4({", ".join(f"fourOf{name}(index + {i * width})" for i in range(4))});
        }}
    """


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


# A mat4 of scores has a column for each key, and one of results a column for each query.
_STEPS = """
    // What lies past an axis becomes zeros. Multiplying would spread a NaN from there.
    mat4 firstColumns(mat4 fetched, int count) {
      pk_eachLane(fetched[lane] = mix(vec4(0.0), fetched[lane], bvec4(lane < count));)
      return fetched;
    }

    void keepQueries(int feature) {
      mat4 own = firstColumns(transpose(patchOfQ(firstQuery + 4 * x, feature)), FEATURES - feature);
      if (feature < DEPTH) { pk_eachLane(ownQueries[feature + lane].quads[x] = own[lane];) }
    }

    void keepKeys(int feature, mat4 fetched) {
      mat4 own = transpose(fetched);
      if (FEATURES < DEPTH) own = firstColumns(own, FEATURES - feature);
      if (feature < DEPTH) { pk_eachLane(tile[feature + lane].quads[x] = own[lane];) }
    }

    void keepValues(int layer, mat4 own) {
      pk_eachLane(tile[layer + lane].quads[x] = own[lane];)
    }

    vec4 decay(vec4 value) {
      return mix(exp(max(value, -104.0)), value, isnan(value));
    }

    // It also shares this thread's largest scores, where the weights will be.
    mat4 score(int first, out mat4 isSeen) {
      mat4 scores = mat4(0.0);
      for (int f = 0; f < DEPTH; f++) addProducts(scores, tile[f].quads[x], ownQueries[f].quads[y]);
      float scale = getScaleFlat(0);
      pk_eachLane(
        vec4 scaled = opaque(scores[lane] * scale);
        isSeen[lane] = visible(firstQuery + 4 * y, first + 4 * x + lane, scaled);
        scores[lane] = mix(vec4(LOWEST), scaled, bvec4(isSeen[lane]));
      )
      weights[x].quads[(y + x) % QUADS] = max(max(scores[0], scores[1]), max(scores[2], scores[3]));
      return scores;
    }

    // It gives the factor by which the earlier sums shrink.
    vec4 weigh(mat4 scores, mat4 isSeen) {
      vec4 before = largest;
      for (int other = 0; other < QUADS; other++) {
        largest = max(largest, weights[other].quads[(y + other) % QUADS]);
      }
      barrier();
      vec4 shrink = decay(before - largest);
      total *= shrink;
      pk_eachLane(
        vec4 weight = decay(scores[lane] - largest) * isSeen[lane];
        weights[4 * x + lane].quads[y] = weight;
        total += weight;
        seen += isSeen[lane];
      )
      return shrink;
    }

    // As in a softmax, a row is NaN if it holds NaN or +inf, or only -inf.
    vec4 finish() {
      weights[x].quads[y] = total;
      weights[QUADS + x].quads[y] = seen;
      barrier();
      total = seen = vec4(0.0);
      for (int other = 0; other < QUADS; other++) {
        total += weights[other].quads[y];
        seen += weights[QUADS + other].quads[y];
      }
      vec4 factors = mix(vec4(pk_nan), 1.0 / total, greaterThan(total, vec4(0.5)));
      return mix(factors, vec4(pk_nan), isinf(largest));
    }

    void put(int sheet, int column, mat4 sums, vec4 factors) {
      pk_eachLane(sums[lane] = mix(vec4(0.0), sums[lane] * factors[lane], bvec4(seen[lane] > 0.0));)
      int end = column < OUTPUTS ? min(firstQuery + 4 * y + 4, queries) : 0;
      for (int query = firstQuery + 4 * y; query < end; query++) {
        writeFour((sheet * queries + query) * OUTPUTS + column, OUTPUTS - column, sums[0]);
        sums = mat4(sums[1], sums[2], sums[3], sums[0]);
      }
    }
"""


def _result_shape(q: Node, k: Node, v: Node) -> Shape:
    batch = broadcast_shapes("attention", q.shape[:-2], k.shape[:-2], v.shape[:-2])
    return (*batch, q.shape[-2], v.shape[-1])


def block_side(q: Node, k: Node, v: Node) -> int:
    """The largest that the values fill and shared memory holds, or 0 if none is worth it."""
    (queries, features), outputs = q.shape[-2:], v.shape[-1]
    rows = math.prod(_result_shape(q, k, v)[:-1])
    most = _MOST_FEATURES if rows * k.shape[-2] > _MOST_STORED_SCORES else _FAST_FEATURES
    is_suited = largest(queries) >= _LEAST_QUERIES and max(features, outputs) <= most
    if not (is_suited and can_cooperate(rows * outputs)):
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
