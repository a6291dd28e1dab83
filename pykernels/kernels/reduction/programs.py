"""One pass of a reduction: (outer, count, inner) becomes (outer, parts, inner).

Part p combines the elements at positions p, p + parts, p + 2 * parts and so on, so neighbouring
fragments read neighbouring texels. A "row" is one index of `outer`. Every size is a uniform.
"""

import functools
from collections.abc import Iterable

from ...dtypes import Shape
from ...glsl.addressing import read_four
from ...glsl.program import Program
from ...glsl.source import function, lines, sections
from ...glsl.types import SCALAR_TYPE, TEXEL_TYPE
from .reducers import Combiner, snippet_function

_LANES = "xyzw"
# Texels are taken this many at a time, so that their fetches are in flight together. Summing by
# blocks also loses less.
BLOCK_STEPS = 4


class Pass(Program):
    """The first pass lifts elements to states, and the last turns states into results.

    Between passes, a state that is a pair lies in two arrays, X and Y.
    """

    uniforms = {"count": "int", "parts": "int", "inner": "int"}
    reads_per_element = 1
    _output_index = "getOutputIndex()"

    def __init__(self, reducer: Combiner, shape: Shape, is_first: bool, is_last: bool) -> None:
        self.output_shape = shape
        self._reducer, self._is_first, self._is_last = reducer, is_first, is_last
        pair = reducer.pair
        self._read_as = reducer.dtype if is_first or pair is None else pair
        self._fields = ("X",) if is_first or pair is None else ("X", "Y")
        self.variable_names = (*self._fields, *["Divisor"] * (is_last and reducer.divides))
        self.input_dtypes = dict.fromkeys(self.variable_names, self._read_as)
        self._result = reducer.dtype if reducer.result is None else reducer.result
        if is_last or pair is None:
            self.output_dtype = self._result if is_last else reducer.dtype
        else:
            self.output_dtype = {"First": pair, "Second": pair}

        parts = [reducer.declare()]
        if self.packed_inputs:
            signature = "State masked(State state, bool isInside)"
            parts.append(
                function(signature, "State none = IDENTITY;\nreturn isInside ? state : none;")
            )
        if is_first and reducer.lift != "x":
            signature = f"State lift({SCALAR_TYPE[reducer.dtype]} x, int position)"
            parts.append(snippet_function(signature, reducer.lift))
        self._append = "combine"
        if is_first and reducer.combine_in_order:
            self._append = "append"
            signature = "State append(State a, State b)"
            parts.append(snippet_function(signature, reducer.combine_in_order))
        if is_last and reducer.finish != "a":
            parameters = "State a, float divisor" if reducer.divides else "State a"
            signature = f"{SCALAR_TYPE[self._result]} finish({parameters})"
            parts.append(snippet_function(signature, reducer.finish))
        self.user_code = sections(
            *parts, self._definitions(), function("void main()", self._main())
        )

    def _definitions(self) -> str:
        return ""

    def _main(self) -> str:
        raise NotImplementedError

    def _state(self, x: str, y: str, position: str) -> str:
        if self._is_first and self._reducer.lift != "x":
            return f"lift({x}, {position})"
        return f"State({x}, {y})" if "Y" in self.variable_names else x

    def _write(self, *states: str) -> str:
        types = TEXEL_TYPE if self.packed_output else SCALAR_TYPE
        pair = self._reducer.pair
        if not self._is_last and pair is not None:
            return "\n".join(
                f"set{name}({types[pair]}({', '.join(f'{state}.{field}' for state in states)}));"
                for name, field in (("First", "x"), ("Second", "y"))
            )
        if self._is_last and self._reducer.finish != "a":
            divisor = f", getDivisorFlat({self._output_index} + {{}})" * self._reducer.divides
            states = tuple(f"finish({each}{divisor.format(k)})" for k, each in enumerate(states))
        dtype = self._result if self._is_last else self._reducer.dtype
        return f"setOutput({types[dtype]}({', '.join(states)}));"

    def _walk_texels(self, *, is_aligned: bool) -> str:
        """Each lane's total of the four elements at `index`, and every `stride` after it.

        Their `position` along the axis goes up by `parts` each time, and counts only within it.
        """

        def fetch(step: int) -> list[str]:
            vector = TEXEL_TYPE[self._read_as]
            index = f"index + {step} * stride" if step else "index"
            return [
                f"{vector} {name.lower()}{step} = {read_four(name, index, is_aligned)};"
                for name in self._fields
            ]

        def state(step: int, lane: str) -> str:
            position = f"position.{lane} + {step} * parts" if step else f"position.{lane}"
            return self._state(f"x{step}.{lane}", f"y{step}.{lane}", position)

        def append(a: str, b: str) -> str:
            return f"{self._append}({a}, {b})"

        steps = range(BLOCK_STEPS)
        blocks = (
            functools.reduce(append, (state(step, lane) for step in steps)) for lane in _LANES
        )
        edges = (f"masked({state(0, lane)}, isInside.{lane})" for lane in _LANES)

        def take(states: Iterable[str], count: int) -> str:
            return lines(
                *(f"total{k} = {append(f'total{k}', each)};" for k, each in enumerate(states)),
                f"index += {count} * stride;\nposition += {count} * parts;",
            )

        return lines(
            "State total0 = IDENTITY, total1 = IDENTITY, total2 = IDENTITY, total3 = IDENTITY;",
            "// Only the first texel and the last few can hold lanes that are not ours.",
            function(
                "while (position.x < count)",
                *fetch(0),
                "bvec4 isInside = lessThan(uvec4(position), uvec4(count));",
                take(edges, 1),
                function(
                    f"while (position.w + {BLOCK_STEPS - 1} * parts < count)",
                    *(statement for step in steps for statement in fetch(step)),
                    take(blocks, BLOCK_STEPS),
                ),
            ),
        )


class ReduceColumns(Pass):
    """Four neighbouring outputs from each texel. Output rows are padded to whole texels.

    Where `inner` is 1 any lane may take any element, so a row can start within a texel.
    """

    packed_inputs = True
    packed_output = True
    _is_aligned = True

    def _main(self) -> str:
        return lines(
            f"""
            int stride = parts * inner, row = getOutputIndex();
            int column = splitOff(row, (stride + 3) & ~3);
            int start = row * count * inner;
            int index = {"(start & ~3)" if self._is_aligned else "start"} + column;
            ivec4 position = index - start + ivec4(0, 1, 2, 3);
            position = inner == 1 ? position : position / inner;
            """,
            self._walk_texels(is_aligned=self._is_aligned),
            self._write(*(f"total{lane}" for lane in range(4))),
        )


class ReduceUnalignedColumns(ReduceColumns):
    """The same where each four elements must be joined from two texels."""

    reads_per_element = 2
    _is_aligned = False


class ReduceRows(Pass):
    """One output from a whole row."""

    packed_inputs = True

    def _main(self) -> str:
        return lines(
            """
            int start = getOutputIndex() * count, index = start & ~3, stride = 4, parts = 4;
            ivec4 position = index - start + ivec4(0, 1, 2, 3);
            """,
            self._walk_texels(is_aligned=True),
            "State total = combine(combine(total0, total1), combine(total2, total3));",
            self._write("total"),
        )


class ReduceElements(Pass):
    """One element at a time, which suits any sizes and any dtype."""

    def _main(self) -> str:
        state = self._state("getXFlat(index)", "getYFlat(index)", "position")
        return lines(
            f"""
            int stride = parts * inner, row = getOutputIndex(), position = splitOff(row, stride);
            int index = row * count * inner + position;
            splitOff(position, inner);
            State total = IDENTITY;
            for (; position < count; position += parts) {{
              total = {self._append}(total, {state});
              index += stride;
            }}
            """,
            self._write("total"),
        )
