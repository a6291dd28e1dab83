"""The matrix product for any shapes, reading both operands where they lie."""

from ...dtypes import DType, Shape
from ...glsl.addressing import unravel
from ...glsl.program import Program
from ...glsl.source import function, lines
from ...glsl.types import TEXEL_TYPE


def round_up(size: int, step: int) -> int:
    return -(-size // step) * step


def matrix_number(shape: str, coordinates: list[str]) -> str:
    """An expression for the place in its stack of the matrix that broadcasts to the coordinates."""
    number = "0"
    for axis, coordinate in enumerate(coordinates):
        place = f"min({coordinate}, {shape}[{axis}] - 1)"
        number = f"({number} * {shape}[{axis}] + {place})" if axis else place
    return number


class MatMulProgram(Program):
    """A fragment computes four columns of one row in each tile, which share the fetches of B.

    The output is (tile, part of the inner axis, *batch, row in the tile, column). Rows and columns
    that fill up the last tile and the last texel hold garbage.
    """

    variable_names = ("A", "B")
    uniforms = {"partDepth": "int"}
    packed_inputs = True
    packed_output = True

    def __init__(
        self,
        a_shape: Shape,
        b_shape: Shape,
        dtype: DType,
        transpose_b: bool,
        tiles: int,
        parts: int,
    ) -> None:
        *_, rows, depth = a_shape
        columns = b_shape[-2 if transpose_b else -1]
        batch = tuple(map(max, a_shape[:-2], b_shape[:-2]))
        self.output_shape = (tiles, parts, *batch, -(-rows // tiles), round_up(columns, 4))
        self.input_dtypes = {"A": dtype, "B": dtype}
        self.output_dtype = dtype
        self._tiles = tiles

        axis, vector = len(batch), TEXEL_TYPE[dtype]
        coordinates = [f"c{2 + each}" for each in range(axis)]
        a_form, a_shift = _fetch_for_rows_of(depth)
        b_form, b_shift = _fetch_for_rows_of(b_shape[-1])
        if transpose_b:
            b_start, b_step = "column * bRow + k", f"4{b_shift}"
            b_rows = [f"{vector}({', '.join(f'b{i}.{lane}' for i in range(4))})" for lane in "xyzw"]
            last_b = ", ".join(f"getBFlat(bFirst + (column + {i}) * bRow + k)" for i in range(4))
        else:
            b_start, b_step = "k * bRow + column", "4 * bStride"
            b_rows = [f"b{i}" for i in range(4)]
            last_b = "getBRun(bFirst + k * bRow + column)"

        four_terms = [f"{vector} b{i} = getB{b_form}(b + {i} * bStride);" for i in range(4)]
        one_term = [f"{vector} last = {vector}({last_b});"]
        for j in range(tiles):
            four_terms.append(f"{vector} a{j} = getA{a_form}(a + {j} * aStride);")
            four_terms += [
                f"sum{j} += a{j}.{x} * {b};" for x, b in zip("xyzw", b_rows, strict=True)
            ]
            one_term.append(f"sum{j} += getAFlat(aFirst + {j} * aTile + k) * last;")
        self.user_code = function(
            "void main()",
            unravel("getOutputIndex()", "outShape", axis + 4),
            f"""
            int row = c{axis + 2}, column = c{axis + 3};
            int depth = AShape[{axis + 1}], bRow = BShape[{axis + 1}];
            int aFirst = ({matrix_number("AShape", coordinates)} * AShape[{axis}] + row) * depth;
            int bFirst = {matrix_number("BShape", coordinates)} * BShape[{axis}] * bRow;
            int aTile = outShape[{axis + 2}] * depth;
            int k = c1 * partDepth, end = min(k + partDepth, depth);
            int a = (aFirst + k){a_shift}, aStride = aTile{a_shift};
            int b = (bFirst + {b_start}){b_shift}, bStride = bRow{b_shift};
            """,
            *(f"{vector} sum{j} = {vector}(0);" for j in range(tiles)),
            function(f"for (; k + 4 <= end; k += 4, a += 4{a_shift}, b += {b_step})", *four_terms),
            function("for (; k < end; k++)", *one_term) if depth % 4 else "",
            set_tiles([f"sum{j}" for j in range(tiles)]),
        )


def set_tiles(values: list[str]) -> str:
    if len(values) == 1:
        return f"setOutput({values[0]});"
    return lines(*(f"setOutput({tile}, {value});" for tile, value in enumerate(values)))


def _fetch_for_rows_of(length: int) -> tuple[str, str]:
    """The getter, and what turns an index into its argument. An unaligned one fetches twice."""
    return ("Run", "") if length % 4 else ("Texel", " >> 2")
