"""How each operation on 64-bit scalars is spelled with 32-bit ones. `{0}` is its first operand."""

from ..types import BOOL, DOUBLE, FLOAT, INT, INT64, UINT, UINT64, Type

_SAME = "{0}"
_OF_ALL = {"mix": "{2} ? {1} : {0}", "+x": _SAME}
_OF_INTEGERS = _OF_ALL | {
    **{operator: f"{{0}} {operator} {{1}}" for operator in ("&", "|", "^", "==", "!=")},
    "+": "pk64_add({0}, {1})",
    "-": "pk64_subtract({0}, {1})",
    "*": "pk64_multiply({0}, {1})",
    "<<": "pk64_shiftLeft({0}, {1})",
    "-x": "pk64_subtract(uvec2(0u), {0})",
    "~x": "~{0}",
}


def _ordered_by(less: str, at_most: str, least: str, most: str) -> dict[str, str]:
    return {
        "<": less,
        "<=": at_most,
        ">": less.format("{1}", "{0}"),
        ">=": at_most.format("{1}", "{0}"),
        "min": f"{least}({{0}}, {{1}})",
        "max": f"{most}({{0}}, {{1}})",
        "clamp": f"{least}({most}({{0}}, {{1}}), {{2}})",
    }


# Under the type of the first operand.
OPERATIONS: dict[Type | None, dict[str, str]] = {
    INT64: _OF_INTEGERS
    | _ordered_by("pk64_less({0}, {1})", "!pk64_less({1}, {0})", "pk64_min", "pk64_max")
    | {
        "/": "pk64_divideSigned({0}, {1}).xy",
        "%": "pk64_divideSigned({0}, {1}).zw",
        ">>": "pk64_shiftRightSigned({0}, {1})",
        "abs": "pk64_abs({0})",
        "sign": "pk64_sign({0})",
        "int64BitsToDouble": _SAME,
    },
    UINT64: _OF_INTEGERS
    | _ordered_by(
        "pk64_below({0}, {1})", "!pk64_below({1}, {0})", "pk64_minUnsigned", "pk64_maxUnsigned"
    )
    | {
        "/": "pk64_divide({0}, {1}).xy",
        "%": "pk64_divide({0}, {1}).zw",
        ">>": "pk64_shiftRight({0}, {1})",
        "highestBit64": "pk64_highestBit({0})",
        "multiplyHigh64": "pk64_fullProduct({0}, {1}).zw",
        "scaledDouble": "pk64_round(0u, {0}, {1})",
        "uint64BitsToDouble": _SAME,
    },
    DOUBLE: _OF_ALL
    | _ordered_by(
        "pk64_lessDoubles({0}, {1})",
        "pk64_atMostDoubles({0}, {1})",
        "pk64_minDoubles",
        "pk64_maxDoubles",
    )
    | {
        "+": "pk64_addDoubles({0}, {1})",
        "-": "pk64_addDoubles({0}, {1} ^ PK64_SIGN)",
        "*": "pk64_multiplyDoubles({0}, {1})",
        "/": "pk64_divideDoubles({0}, {1})",
        "==": "pk64_equalDoubles({0}, {1})",
        "!=": "!pk64_equalDoubles({0}, {1})",
        "-x": "{0} ^ PK64_SIGN",
        "abs": "{0} & ~PK64_SIGN",
        "sign": "pk64_signOfDouble({0})",
        "sqrt": "pk64_sqrt({0})",
        "inversesqrt": "pk64_divideDoubles(PK64_ONE, pk64_sqrt({0}))",
        "floor": "pk64_floor({0})",
        "fract": "pk64_fract({0})",
        "mod": "pk64_mod({0}, {1})",
        "ceil": "pk64_ceil({0})",
        "trunc": "pk64_whole({0}, 0)",
        "roundEven": "pk64_whole({0}, 2)",
        "isnan": "pk64_isNan({0})",
        "isinf": "pk64_isInfinite({0})",
        "ldexp64": "pk64_ldexp({0}, {1})",
        "doubleBitsToInt64": _SAME,
        "doubleBitsToUint64": _SAME,
    },
}
_WIDE_INTEGERS = (INT64, UINT64)
_CONVERSIONS = {
    (FLOAT, DOUBLE): "pk64_floatToDouble({0})",
    (BOOL, DOUBLE): "({0} ? PK64_ONE : uvec2(0u))",
    (INT, DOUBLE): "pk64_intToDouble({0})",
    (UINT, DOUBLE): "pk64_wordToDouble(0u, {0})",
    (INT64, DOUBLE): "pk64_integerToDouble({0})",
    (UINT64, DOUBLE): "pk64_round(0u, {0}, 0)",
    (DOUBLE, FLOAT): "pk64_doubleToFloat({0})",
    (DOUBLE, BOOL): "(!pk64_isZero({0}))",
    (INT64, FLOAT): "pk64_integerToFloat({0})",
    (UINT64, FLOAT): "pk64_roundToFloat(0u, {0}, 0)",
    **{
        pair: spelling
        for wide in _WIDE_INTEGERS
        for pair, spelling in [
            ((INT, wide), "pk64_fromInt({0})"),
            ((UINT, wide), "uvec2({0}, 0u)"),
            ((BOOL, wide), "uvec2({0}, 0u)"),
            ((FLOAT, wide), "pk64_floatToInteger({0})"),
            ((DOUBLE, wide), "pk64_doubleToInteger({0})"),
            ((wide, INT), "int({0}.x)"),
            ((wide, UINT), "{0}.x"),
            ((wide, BOOL), "({0} != uvec2(0u))"),
        ]
    },
}


def converted(text: str, held: Type, wanted: Type) -> str:
    """A scalar under another type. Both texts bind as tightly as a name does."""
    if held is wanted or (held in _WIDE_INTEGERS and wanted in _WIDE_INTEGERS):
        return text
    if not (held.is_wide or wanted.is_wide):
        return f"{wanted}({text})"
    if spelling := _CONVERSIONS.get((held, wanted)):
        return spelling.format(text)
    return converted(converted(text, held, INT64), INT64, wanted)
