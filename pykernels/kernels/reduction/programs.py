"""One pass of a reduction: it folds rows of `span` elements down to `width`.

Output j of a row combines its elements j, j + width, j + 2 * width and so on. With the array seen
as (outer, reduced, inner), a row holds reduced * inner elements, and a width of parts * inner
leaves `parts` partial results along the reduced axis. Neighbouring fragments read neighbouring
texels, and every size is a uniform.
"""

from ...dtypes import Shape
from ...glsl.program import Program
from ...glsl.source import function, indent, lines
from ...glsl.types import SCALAR_TYPE, TEXEL_TYPE
from .reducers import Reducer, snippet_function

_LANES = "xyzw"
_UNROLL = 4


def _tree(combine: str, terms: list[str]) -> str:
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return f"{combine}({_tree(combine, terms[:half])}, {_tree(combine, terms[half:])})"


class _Pass(Program):
    """The first pass lifts elements to states, and the last turns states into results.

    Between passes, a state that is a pair lies in two arrays, X and Y.
    """

    uniforms = {"span": "int", "width": "int", "inner": "int"}
    reads_per_element = 1

    def __init__(self, reducer: Reducer, shape: Shape, is_first: bool, is_last: bool) -> None:
        self.output_shape = shape
        self._reducer, self._is_first, self._is_last = reducer, is_first, is_last
        pair = reducer.pair
        self._read_as = reducer.dtype if is_first or pair is None else pair
        self.variable_names = ("X",) if is_first or pair is None else ("X", "Y")
        self.input_dtypes = dict.fromkeys(self.variable_names, self._read_as)
        self._result = reducer.dtype if reducer.result is None else reducer.result
        if is_last or pair is None:
            self.output_dtype = self._result if is_last else reducer.dtype
        else:
            self.output_dtype = {"First": pair, "Second": pair}

        parts = [f"// {reducer.name}\n{reducer.declare()}"]
        if is_first and reducer.lift != "x":
            signature = f"State lift({SCALAR_TYPE[reducer.dtype]} x, int position)"
            parts.append(snippet_function(signature, reducer.lift))
        self._append = "combine"
        if is_first and reducer.combine_in_order:
            self._append = "append"
            signature = "State append(State a, State b)"
            parts.append(snippet_function(signature, reducer.combine_in_order))
        if is_last and reducer.finish != "a":
            signature = f"{SCALAR_TYPE[self._result]} finish(State a)"
            parts.append(snippet_function(signature, reducer.finish))
        self.user_code = "\n\n".join([*parts, function("void main()", self._main())])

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
            states = tuple(f"finish({state})" for state in states)
        dtype = self._result if self._is_last else self._reducer.dtype
        return f"setOutput({types[dtype]}({', '.join(states)}));"

    def _walk_texels(self, *, is_aligned: bool) -> str:
        """Each lane's total of the four elements from `first` on, and every `stride` after.

        Only those from `start` to `end` count. Their `position` goes up by `parts` with each step.
        """

        def fetch(suffix: str, index: str) -> str:
            call = f"Texel(({index}) >> 2)" if is_aligned else f"Run({index})"
            return "\n".join(
                f"{TEXEL_TYPE[self._read_as]} {name.lower()}{suffix} = get{name}{call};"
                for name in self.variable_names
            )

        def state(step: int | str, lane: str, steps: str) -> str:
            position = f"position.{lane} + {steps} * parts"
            return self._state(f"x{step}.{lane}", f"y{step}.{lane}", position)

        whole = [fetch(str(k), f"index + {k} * stride") for k in range(_UNROLL)]
        edges = ["int index = first + step * stride;", fetch("", "index")]
        for offset, lane in enumerate(_LANES):
            total = f"total{offset}"
            block = _tree(self._append, [state(k, lane, f"(done + {k})") for k in range(_UNROLL)])
            whole.append(f"{total} = {self._append}({total}, {block});")
            edges.append(
                f"if (index + {offset} >= start && index + {offset} < end) "
                f"{total} = combine({total}, {state('', lane, 'step')});"
            )
        return lines(
            f"""
            State total0 = {self._reducer.identity};
            State total1 = total0, total2 = total0, total3 = total0;

            // Several fetches are in flight at once, and adding them as a tree loses less.
            int done = int(first < start), stop = end - 3 - {_UNROLL - 1} * stride;
            for (int index = first + done * stride; index < stop; index += {_UNROLL} * stride) {{
            """,
            _block(*whole, f"done += {_UNROLL};"),
            """
            // What is left: a first texel that starts early, and the last few.
            int step = first < start ? 0 : done;
            for (; first + step * stride < end; step = max(step + 1, done)) {
            """,
            _block(*edges),
        )


def _block(*statements: str) -> str:
    return indent(lines(*statements)) + "\n}"


class ReduceColumns(_Pass):
    """Four neighbouring outputs from each texel. No output texel may straddle two rows.

    Where `inner` is 1 any lane may take any element, so a row can start within a texel.
    """

    packed_inputs = True
    packed_output = True
    _is_aligned = True

    def _main(self) -> str:
        return lines(
            f"""
            int row = getOutputIndex(), column = splitOff(row, width);
            int start = row * span, end = start + span, stride = width, parts = width / inner;
            int first = {"(start & ~3)" if self._is_aligned else "start"} + column;
            ivec4 position = first - start + ivec4(0, 1, 2, 3);
            position = inner == 1 ? position : position / inner;
            """,
            self._walk_texels(is_aligned=self._is_aligned),
            self._write(*(f"total{lane}" for lane in range(4))),
        )


class ReduceUnalignedColumns(ReduceColumns):
    """The same where each four elements must be joined from two texels."""

    reads_per_element = 2
    _is_aligned = False


class ReduceRows(_Pass):
    """One output from a whole row."""

    packed_inputs = True

    def _main(self) -> str:
        return lines(
            """
            int start = getOutputIndex() * span, end = start + span, stride = 4, parts = 4;
            int first = start & ~3;
            ivec4 position = first - start + ivec4(0, 1, 2, 3);
            """,
            self._walk_texels(is_aligned=True),
            f"State total = {_tree('combine', [f'total{lane}' for lane in range(4)])};",
            self._write("total"),
        )


class ReduceElements(_Pass):
    """One element at a time, which suits any sizes and any dtype."""

    def _main(self) -> str:
        state = self._state("getXFlat(start + offset)", "getYFlat(start + offset)", "position")
        return lines(
            f"""
            int row = getOutputIndex(), column = splitOff(row, width);
            int start = row * span, position = column / inner, parts = width / inner;
            State total = {self._reducer.identity};
            for (int offset = column; offset < span; offset += width) {{
              total = {self._append}(total, {state});
              position += parts;
            }}
            """,
            self._write("total"),
        )
