"""WGSL for operators, constructors and built-in functions, given their operands' code."""

from ..builtins import ATOMIC_FUNCTIONS, COMPARISONS
from ..tree import Expression, Signature
from ..types import FLOAT, INT, UINT, Type, vector
from .helpers import Helpers, is_missing
from .names import constant, type_name

Code = tuple[str, int]  # text, and the rank of its outermost operator

PRIMARY, UNARY, PRODUCT, SUM, SHIFT, COMPARISON, AND, OR, BIT_AND, BIT_OR, BIT_XOR = range(11)
# Each operator's rank, and the highest that an operand may have without parentheses. WGSL leaves
# many pairs unordered, and would read `a < b >> c` as a template.
_RANKS = {
    **dict.fromkeys("*/%", (PRODUCT, UNARY)),
    **dict.fromkeys("+-", (SUM, PRODUCT)),
    **dict.fromkeys(("<<", ">>"), (SHIFT, UNARY)),
    **dict.fromkeys(("<", ">", "<=", ">=", "==", "!="), (COMPARISON, SUM)),
    "&&": (AND, COMPARISON),
    "||": (OR, COMPARISON),
    "&": (BIT_AND, UNARY),
    "|": (BIT_OR, UNARY),
    "^": (BIT_XOR, UNARY),
}
_RENAMED = {
    "inversesqrt": "inverseSqrt",
    "roundEven": "round",
    "faceforward": "faceForward",
    "barrier": "workgroupBarrier",
    "bitfieldReverse": "reverseBits",
    **{
        f"{verb}{kind}{shape}": f"{verb}{shape}{'float' if kind == 'Half' else kind.lower()}"
        for verb in ("pack", "unpack")
        for kind in ("Snorm", "Unorm", "Half")
        for shape in ("2x16", "4x8")
    },
}
_BIT_COUNTS = {
    "bitCount": "countOneBits",
    "findLSB": "firstTrailingBit",
    "findMSB": "firstLeadingBit",
}
_BITCASTS = ("floatBitsToInt", "floatBitsToUint", "intBitsToFloat", "uintBitsToFloat")
_TAKE_SCALARS = ("min", "max", "clamp", "step", "mix")


def within(code: Code, rank: int) -> str:
    return code[0] if code[1] <= rank else f"({code[0]})"


def applied(function: str, arguments: list[Code]) -> Code:
    if len(arguments) == 1:
        return f"{function}({arguments[0][0]})", PRIMARY
    # Without parentheses, `f(a < b, c > d)` would be read as a template.
    texts = [
        f"({text})" if rank > SHIFT and " < " in text else text for text, rank in arguments[:-1]
    ]
    texts += [text for text, _ in arguments[-1:]]
    return f"{function}({', '.join(texts)})", PRIMARY


def prefixed(operator: str, code: Code) -> Code:
    return operator + within(code, PRIMARY if code[0][0] == "-" else UNARY), UNARY


def infix(operator: str, left: Code, right: Code) -> Code:
    rank, highest = _RANKS[operator]
    is_chain = left[1] == rank and rank not in (SHIFT, COMPARISON)
    return (
        f"{left[0] if is_chain else within(left, highest)} {operator} {within(right, highest)}",
        rank,
    )


def swizzled(code: Code, lanes: tuple[int, ...] | range) -> Code:
    return f"{within(code, PRIMARY)}.{''.join(['xyzw'[lane] for lane in lanes])}", PRIMARY


def converted(code: Code, given: Type, wanted: Type) -> Code:
    """To another scalar type of the same size, or from a scalar to a vector."""
    if given.scalar is not wanted.scalar:
        code = f"{type_name(vector(wanted.scalar, given.size))}({code[0]})", PRIMARY
    return code if given.size == wanted.size else (f"{type_name(wanted)}({code[0]})", PRIMARY)


def unary(operator: str, code: Code, type: Type) -> Code:
    if operator == "+":
        return code
    if operator == "-" and type.is_matrix:
        return infix("*", code, ("-1.0", UNARY))
    if operator == "-" and type.scalar is UINT:
        return infix("-", ("0u", PRIMARY), code)
    return prefixed(operator, code)


def right_operand(
    helpers: Helpers, operator: str, code: Code, node: Expression, result: Type
) -> Code:
    """The right side of an operator on scalars or vectors, in the form that WGSL accepts."""
    if operator in ("<<", ">>"):
        counts = vector(UINT, result.size)
        if node.value is None:
            return converted(code, node.type, counts)
        # WGSL takes a computed count modulo 32, as GPUs do, but refuses a constant that needs it.
        return constant(tuple(count & 31 for count in node.value), counts), PRIMARY
    if operator in "&|^":
        return converted(code, node.type, result)
    if operator in "/%" and node.value is not None and 0 in node.value:
        return applied(helpers.at_run_time(node.type), [code])
    return code


def binary(
    helpers: Helpers, operator: str, left: Code, type: Type, right: Code, node: Expression
) -> Code:
    """`type` is that of the left side, and `node` is the right side."""
    if operator in ("==", "!=") and not type.is_scalar:
        if type.is_vector:
            return applied("all" if operator == "==" else "any", [infix(operator, left, right)])
        equal = applied(helpers.equal(type), [left, right])
        return equal if operator == "==" else prefixed("!", equal)
    if type.is_matrix or node.type.is_matrix:
        if operator == "/" or (operator != "*" and type is not node.type):
            return applied(helpers.by_column(operator, type, node.type), [left, right])
    elif operator == "^^":
        operator = "!="
    elif operator not in "+-*":
        result = node.type if node.type.size > type.size else type
        right = right_operand(helpers, operator, right, node, result)
        if operator in "&|^":
            left = converted(left, type, result)
    return infix(operator, left, right)


def builtin(
    helpers: Helpers, signature: Signature, codes: list[Code], nodes: list[Expression]
) -> Code:
    name, result, types = signature[:3]
    if name in _BITCASTS:
        return applied(f"bitcast<{type_name(result)}>", codes)
    if name in ATOMIC_FUNCTIONS or name == "workgroupUniformLoad":
        return applied(name, [prefixed("&", codes[0]), *codes[1:]])
    if is_missing(signature):
        return applied(helpers.builtin(signature), codes)
    if name in COMPARISONS:
        return infix(COMPARISONS[name], *codes)
    if name == "not":
        return prefixed("!", codes[0])
    if name in _BIT_COUNTS:
        return converted(applied(_BIT_COUNTS[name], codes), types[0], vector(INT, result.size))
    if name == "mix" and types[2].scalar is not FLOAT:
        return applied("select", codes)
    if name in _TAKE_SCALARS:
        codes = [converted(code, type, result) for code, type in zip(codes, types, strict=True)]
    if name == "clamp":
        low, high = nodes[1].value, nodes[2].value
        if low and high and any(a > b for a, b in zip(low, high, strict=True)):
            return applied("min", [applied("max", codes[:2]), codes[2]])
    return applied("atan2" if name == "atan" and codes[1:] else _RENAMED.get(name, name), codes)


def is_direct(type: Type, given: list[Type]) -> bool:
    """Whether `construct` uses each argument's code just once."""
    if not type.is_matrix:
        return not any(argument.is_matrix for argument in given)
    return given == [type.element] * type.columns or given == [FLOAT] * type.size


def construct(type: Type, codes: list[Code], given: list[Type]) -> Code:
    """A scalar, a vector or a matrix."""
    if not is_direct(type, given):
        codes = _scalars(type, codes, given)
    elif given[0].is_scalar and len(given) == 1:
        return converted(codes[0], given[0], type)
    else:
        room, parts = type.size, []
        for code, argument in zip(codes, given, strict=True):
            if argument.size > room:
                code, argument = swizzled(code, range(room)), vector(argument.scalar, room)
            parts.append(converted(code, argument, vector(type.scalar, argument.size)))
            room -= argument.size
        codes = parts
    return codes[0] if len(codes) == 1 else applied(type_name(type), codes)


def _scalars(type: Type, codes: list[Code], given: list[Type]) -> list[Code]:
    scalars = []
    for code, argument in zip(codes, given, strict=True):
        for column in range(argument.columns):
            part = (f"{code[0]}[{column}]", PRIMARY) if argument.is_matrix else code
            for row in range(argument.rows):
                scalar = part if argument.is_scalar else swizzled(part, (row,))
                scalars.append(
                    converted(scalar, vector(argument.scalar, 1), vector(type.scalar, 1))
                )
    first = given[0]
    if not type.is_matrix or (len(scalars) > 1 and not first.is_matrix):
        return scalars[: type.size]
    diagonal = ("1.0", PRIMARY) if first.is_matrix else scalars[0]
    return [
        scalars[column * first.rows + row]
        if column < first.columns and row < first.rows
        else (diagonal if column == row else ("0.0", PRIMARY))
        for column in range(type.columns)
        for row in range(type.rows)
    ]
