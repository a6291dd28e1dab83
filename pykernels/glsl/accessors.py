"""The functions that a Program's own code calls: getA, getOutputCoords, setOutput and so on."""

import math

from ..dtypes import FLOAT32, DType, Shape
from . import addressing
from .group import Term
from .program import ProgramSpec, capitalize
from .readers import FORMS, Readers
from .source import SourceBuilder, function
from .strided import broadcast_spec
from .types import SCALAR_TYPE, TEXEL_TYPE

OUTPUT_INDEX = "pk_outputIndex"
_FIELDS = "xyzwuvst"
_OUT_OF_RANGE = {
    "Flat": "index < 0 || index >= {}",
    "Texel": "texel < 0 || texel * 4 >= {}",
    "Run": "index < -3 || index >= {}",
}


def program_result(output: str) -> str:
    """The global that a program's setter writes."""
    return f"pk_result{capitalize(output)}"


def offer_accessors(source: SourceBuilder, readers: Readers, term: Term, spec: ProgramSpec) -> None:
    as_uniform = term.settings.WEBGL_USE_SHAPES_UNIFORMS
    shapes = {name: x.shape for (name, _), x in zip(spec.inputs, term.inputs, strict=True)}
    for name, shape in (*shapes.items(), ("out", spec.shape)):
        source.offer_shape(f"{name}Shape", shape, as_uniform=as_uniform)
        source.offer_shape(f"{name}Size", math.prod(shape), as_uniform=as_uniform)
    for name, _ in spec.uniforms:
        source.withdraw(name)
    readers.declare_uniforms(term, dict(spec.uniforms))
    for rank in range(5, len(_FIELDS) + 1):
        source.offer(f"ivec{rank}", f"struct ivec{rank} {{ int {', '.join(_FIELDS[:rank])}; }};")
    _offer_output(source, spec)
    for (name, dtype), operand in zip(spec.inputs, term.inputs, strict=True):
        _offer_flat_getters(source, readers.name(operand), name, operand, dtype, term)
        _offer_coordinate_getter(source, name, len(operand.shape), dtype, spec.packed_inputs)
        _offer_broadcast_getter(source, readers, name, operand, dtype, term, spec)


def _coordinates_type(rank: int) -> str:
    return "int" if rank < 2 else f"ivec{rank}"


def _offer_output(source: SourceBuilder, spec: ProgramSpec) -> None:
    rank = len(spec.shape)
    coordinates = ", ".join(f"c{axis}" for axis in range(rank)) or "0"
    source.offer(OUTPUT_INDEX, f"int {OUTPUT_INDEX};")
    source.offer("getOutputIndex", function("int getOutputIndex()", f"return {OUTPUT_INDEX};"))
    source.offer(
        "getOutputCoords",
        function(
            f"{_coordinates_type(rank)} getOutputCoords()",
            addressing.unravel(OUTPUT_INDEX, "outShape", rank),
            f"return {_coordinates_type(rank)}({coordinates});",
        ),
    )
    for name, dtype in spec.outputs:
        value_type = (TEXEL_TYPE if spec.packed_output else SCALAR_TYPE)[dtype]
        setter, result = f"set{capitalize(name)}", program_result(name)
        if spec.tiles == 1:
            source.offer(result, f"{value_type} {result} = {value_type}(0);")
            body = function(f"void {setter}({value_type} value)", f"{result} = value;")
        else:
            source.offer(result, f"{value_type} {result}[{spec.tiles}];")
            signature = f"void {setter}(int tile, {value_type} value)"
            body = function(signature, f"{result}[tile] = value;")
        source.offer(setter, body)


def _convert(value: str, held: DType, wanted: DType, types: dict[DType, str]) -> str:
    if wanted.kind == "c" and held.kind != "c":
        return f"{SCALAR_TYPE[wanted]}({value}, 0.0)"
    return value if types[held] == types[wanted] else f"{types[wanted]}({value})"


def _offer_flat_getters(
    source: SourceBuilder, stem: str, name: str, operand: Term, dtype: DType, program: Term
) -> None:
    for form in FORMS:
        types = SCALAR_TYPE if form == "Flat" else TEXEL_TYPE
        getter, parameter = f"get{capitalize(name)}{form}", "texel" if form == "Texel" else "index"
        guard = ""
        if program.settings.DEBUG and dtype == FLOAT32:
            guard = f"if ({_OUT_OF_RANGE[form].format(f'{name}Size')}) return {types[dtype]}(NAN);"
        value = _convert(f"{stem}{form}({parameter})", operand.dtype, dtype, types)
        signature = f"{types[dtype]} {getter}(int {parameter})"
        source.offer(getter, function(signature, guard, f"return {value};"))


def _offer_coordinate_getter(
    source: SourceBuilder, name: str, rank: int, dtype: DType, packed: bool
) -> None:
    getter = f"get{capitalize(name)}"
    value_type = (TEXEL_TYPE if packed else SCALAR_TYPE)[dtype]
    coordinates = [f"c{axis}" for axis in range(rank)]
    definition = function(
        f"{value_type} {getter}({', '.join(f'int {c}' for c in coordinates)})",
        f"return {getter}{'Run' if packed else 'Flat'}"
        f"({addressing.ravel(coordinates, f'{name}Shape')});",
    )
    if rank > 1:
        fields = ", ".join(f"coords.{field}" for field in _FIELDS[:rank])
        signature = f"{value_type} {getter}({_coordinates_type(rank)} coords)"
        definition += "\n\n" + function(signature, f"return {getter}({fields});")
    source.offer(getter, definition)


def _offer_broadcast_getter(
    source: SourceBuilder,
    readers: Readers,
    name: str,
    operand: Term,
    dtype: DType,
    program: Term,
    spec: ProgramSpec,
) -> None:
    getter = f"get{capitalize(name)}AtOutCoords"
    types = TEXEL_TYPE if spec.packed_inputs else SCALAR_TYPE

    def define() -> str:
        _check_broadcasts(getter, operand.shape, spec)
        term = operand
        if math.prod(operand.shape) != math.prod(spec.shape):
            movement = broadcast_spec(operand.shape, spec.shape)
            term = Term(-1, movement, (operand,), spec.shape, operand.dtype, program.settings)
        if not spec.packed_inputs:
            call = f"Flat({OUTPUT_INDEX})"
        else:
            call = f"Texel({OUTPUT_INDEX} >> 2)" if spec.packed_output else f"Run({OUTPUT_INDEX})"
        value = _convert(readers.name(term) + call, operand.dtype, dtype, types)
        return function(f"{types[dtype]} {getter}()", f"return {value};")

    source.offer(getter, define)


def _check_broadcasts(getter: str, shape: Shape, spec: ProgramSpec) -> None:
    padded = (1,) * (len(spec.shape) - len(shape)) + shape
    pairs = zip(padded, spec.shape, strict=False)
    if len(padded) > len(spec.shape) or any(size not in (1, out) for size, out in pairs):
        raise ValueError(
            f"{spec.name} calls {getter}(), but that input's shape {shape} does not broadcast to "
            f"the output's shape {spec.shape}"
        )
