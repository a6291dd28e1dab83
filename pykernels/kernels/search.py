"""Binary search in sorted rows."""

from ..dtypes import INT32, UINT32, DType, Shape
from ..glsl.program import Program
from ..glsl.source import function, tidy
from ..glsl.types import SCALAR_TYPE, TEXEL_TYPE
from ..graph.node import Node
from ..primitives.search import count_below, searchsorted
from ..primitives.sort import key_dtype
from .build import launch, lowers, specialize
from .keys import KEY_CODE


class SearchSorted(Program):
    """Four searches at a time, so that their fetches overlap.

    Each goes by the last lanes of texels to the one that holds its answer, and counts within it.
    """

    variable_names = ("Sorted", "Values")
    uniforms = {"count": "int", "valuesPerRow": "int", "firstStep": "int", "isRight": "int"}
    packed_inputs = True
    packed_output = True
    output_dtype = INT32

    def __init__(self, shape: Shape, dtype: DType) -> None:
        self.output_shape = shape
        self.input_dtypes = dict.fromkeys(self.variable_names, dtype)
        vector = TEXEL_TYPE[dtype]
        key, keys = SCALAR_TYPE[key_dtype(dtype)], TEXEL_TYPE[key_dtype(dtype)]
        code = f"""
            {keys} keysOf({vector} x) {{
              return {keys}(keyOf(x.x), keyOf(x.y), keyOf(x.z), keyOf(x.w));
            }}

            int rowOf(int index) {{
              splitOff(index, valuesPerRow);
              return index;
            }}

            // Counts the row's elements up to the end of a texel, less those above the bound.
            int countThrough(int texel, int start, {key} bound) {{
              ivec4 place = 4 * texel - start + ivec4(0, 1, 2, 3);
              ivec4 counts = ivec4(lessThanEqual(keysOf(getSortedTexel(texel)), {keys}(bound)));
              counts &= ivec4(lessThan(uvec4(place), uvec4(count)));
              return max(place.x, 0) + counts.x + counts.y + counts.z + counts.w;
            }}

            void main() {{
              int index = getOutputIndex();
              {keys} key = keysOf(getValuesTexel(index >> 2)), bound = key - {key}(1 - isRight);
              ivec4 start =
                  count * ivec4(rowOf(index), rowOf(index + 1), rowOf(index + 2), rowOf(index + 3));
              ivec4 texel = start >> 2, last = (start + count - 1) >> 2;
              for (int stride = firstStep; stride > 0; stride >>= 1) {{
                ivec4 probe = texel + stride - 1;
                {keys} found = keysOf({vector}(
                    getSortedTexel(probe.x).w, getSortedTexel(probe.y).w,
                    getSortedTexel(probe.z).w, getSortedTexel(probe.w).w));
                ivec4 isPassed = ivec4(lessThanEqual(found, bound)) & ivec4(lessThan(probe, last));
                texel += stride * isPassed;
              }}
              ivec4 place = ivec4(
                  countThrough(texel.x, start.x, bound.x), countThrough(texel.y, start.y, bound.y),
                  countThrough(texel.z, start.z, bound.z), countThrough(texel.w, start.w, bound.w));
              // Nothing lies left of the lowest key, whose bound has wrapped.
              setOutput(place * ivec4(lessThanEqual(bound, key)));
            }}
        """
        key_of = function(f"{key} keyOf({SCALAR_TYPE[dtype]} x)", KEY_CODE[dtype])
        self.user_code = f"{key_of}\n\n{tidy(code)}"


@lowers(searchsorted)
def _searchsorted(rows: Node, values: Node, *, side: str) -> Node:
    count = rows.shape[-1]
    uniforms = {
        "count": count,
        "valuesPerRow": values.size * count // rows.size,
        "firstStep": 1 << ((count + 2) // 4).bit_length() >> 1,
        "isRight": int(side == "right"),
    }
    return launch(specialize(SearchSorted, values.shape, values.dtype), [rows, values], uniforms)


class CountBelow(Program):
    """One search finds a texel's first count. The others lie near it, so they gallop from there."""

    variable_names = ("Keys",)
    input_dtypes = {"Keys": UINT32}
    uniforms = {"count": "int", "first": "int", "firstStep": "int"}
    packed_output = True
    output_dtype = INT32
    user_code = """
        bool areBelow(int keys, uint bound) {
          uint last = getKeysFlat(keys - 1);
          return keys <= count && last < bound;
        }

        int search(int found, int stride, uint bound) {
          for (; stride > 0; stride >>= 1) found += stride * int(areBelow(found + stride, bound));
          return found;
        }

        int gallop(int found, uint bound) {
          int stride = 1;
          for (; areBelow(found + stride, bound); stride <<= 1) found += stride;
          return search(found, stride >> 1, bound);
        }

        void main() {
          uint bound = uint(getOutputIndex() + first);
          ivec4 found = ivec4(search(0, firstStep, bound));
          if (areBelow(found.x + 1, bound + 3u)) {
            found.y = gallop(found.x, bound + 1u);
            found.z = gallop(found.y, bound + 2u);
            found.w = gallop(found.z, bound + 3u);
          }
          setOutput(found);
        }
    """

    def __init__(self, size: int) -> None:
        self.output_shape = (size,)


@lowers(count_below)
def _count_below(keys: Node, *, start: int, stop: int) -> Node:
    uniforms = {"count": keys.size, "first": start, "firstStep": 1 << keys.size.bit_length() >> 1}
    return launch(specialize(CountBelow, stop - start), [keys], uniforms)
