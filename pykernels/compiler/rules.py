"""GLSL's typing rules. Each function checks its operands, and makes a node with its value."""

import functools

from . import folding, tree
from .builtins import ATOMIC_FUNCTIONS, COLLECTIVE_FUNCTIONS, COSTLY_FUNCTIONS
from .errors import MAX_SCALARS, Mistake
from .lexer import integer_value
from .tree import Expression, Signature
from .types import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    INT64,
    SAMPLERS,
    UINT,
    UINT64,
    VOID,
    Type,
    matrix,
    vector,
)
from .widening import widened, wider

_INDICES = (INT, UINT)
_INTEGERS = (*_INDICES, INT64, UINT64)
_NUMBERS = (FLOAT, DOUBLE, *_INTEGERS)
_OPAQUE = frozenset([VOID, *SAMPLERS.values()])


@functools.lru_cache(maxsize=1024)
def literal(token: str) -> tree.Literal:
    if token in ("true", "false"):
        return tree.Literal(token, BOOL, (token == "true",))
    if (whole := integer_value(plain := token.removesuffix("l"))) is not None:
        type = UINT if plain[-1] in "uU" else INT
        type = type if plain == token else wider(type)
        if whole >> (64 if type.is_wide else 32):
            raise Mistake(token, "integer overflow")
        return tree.Literal(token, type, folding.converted([whole], type))
    type = DOUBLE if token.endswith("lf") else FLOAT
    digits = token[: -1 - type.is_wide] if token.endswith(("f", "F")) else token
    if not digits.isdigit() and not digits.strip("0123456789.eE+-") and "_" not in digits:
        try:
            return tree.Literal(token, type, folding.converted([float(digits)], type))
        except ValueError:
            pass
    raise Mistake(token, "invalid number" if token[1:] else "syntax error")


def is_value(type: Type) -> bool:
    """Whether a variable can hold it."""
    return (type.element or type) not in _OPAQUE and type.size > 0


def array_of(element: Type, length: int) -> Type:
    if element.is_array or element is VOID:
        raise Mistake("[", f"cannot declare an array of '{element}'")
    if element.size * length > MAX_SCALARS:
        raise Mistake("[", f"an array may hold at most {MAX_SCALARS} scalars")
    return element.array(length)


def constant_integer(token: str, node: Expression) -> int:
    if node.value is None or node.type not in _INDICES:
        raise Mistake(token, "a constant integer expression is required")
    return int(node.value[0])


def condition(token: str, node: Expression) -> Expression:
    if node.type is not BOOL:
        raise Mistake(token, f"boolean expression expected, not '{node.type}'")
    return node


def check_same(token: str, given: Type, wanted: Type) -> None:
    if given is not wanted:
        raise Mistake(token, f"cannot convert from '{given}' to '{wanted}'")


def fitted(token: str, node: Expression, wanted: Type) -> Expression:
    if wanted.is_wide and wider(node.type) is wanted:
        return widened(node)
    check_same(token, node.type, wanted)
    return node


def widened_to(signature: Signature, arguments: list[Expression]) -> list[Expression] | None:
    """The arguments under the parameters' types, if widening some is enough for that."""
    if len(arguments) != len(signature.types):
        return None
    result = []
    for node, type, direction in zip(arguments, signature.types, signature.directions, strict=True):
        if node.type is not type and (direction != "in" or wider(node.type) is not type):
            return None
        result.append(fitted(signature.name, node, type))
    return result


def unary(operator: str, operand: Expression) -> Expression:
    type = operand.type
    scalars = _INTEGERS if operator == "~" else _NUMBERS
    if not (type is BOOL if operator == "!" else type.scalar in scalars):
        raise _wrong_operand(operator, type)
    node = tree.Unary(operator, operand)
    if operand.value is not None:
        node.value = folding.unary(operator, operand.value, type)
    return node


def _wrong_operand(operator: str, type: Type) -> Mistake:
    complaint = f"no operation '{operator}' exists that takes an operand of type '{type}'"
    return Mistake(operator, f"wrong operand type - {complaint}")


def binary(operator: str, left: Expression, right: Expression) -> Expression:
    if left.type.is_wide is not right.type.is_wide and operator not in ("<<", ">>"):
        left, right = widened(left), widened(right)
    node = tree.Binary(operator, left, right, _result(operator, left.type, right.type))
    if not node.traits:
        node.value = folding.binary(operator, left, right, node.type)
    elif operator in "/%" and right.traits and node.type.scalar is not FLOAT:
        node.traits |= tree.IS_COSTLY
    return node


def comma(left: Expression, right: Expression) -> Expression:
    node = tree.Binary(",", left, right, right.type)
    node.traits |= tree.VARIES
    return node


@functools.lru_cache(maxsize=1024)
def _result(operator: str, left: Type, right: Type) -> Type:
    if operator in ("==", "!="):
        result = BOOL if left is right and is_value(left) else None
    elif operator in ("&&", "||", "^^"):
        result = BOOL if left is right is BOOL else None
    elif operator in ("<", ">", "<=", ">="):
        result = BOOL if left is right and left in _NUMBERS else None
    elif operator in ("<<", ">>"):
        are_integers = left.scalar in _INTEGERS and right.scalar in _INTEGERS
        result = left if are_integers and right.size in (1, left.size) else None
    else:
        result = _arithmetic_result(operator, left, right)
    if result is None:
        raise Mistake(
            operator,
            f"wrong operand types - no operation '{operator}' exists that takes a left-hand "
            f"operand of type '{left}' and a right operand of type '{right}'",
        )
    return result


def _arithmetic_result(operator: str, left: Type, right: Type) -> Type | None:
    scalars = _NUMBERS if operator in "+-*/" else _INTEGERS
    if left.scalar is not right.scalar or left.scalar not in scalars:
        return None
    if left.is_scalar or right.is_scalar:
        return right if left.is_scalar else left
    if operator != "*" or not (left.is_matrix or right.is_matrix):
        return left if left is right else None
    if left.length != right.rows:
        return None
    if left.is_vector:
        return vector(FLOAT, right.columns)
    return matrix(right.columns, left.rows) if right.is_matrix else left.element


def conditional(test: Expression, then: Expression, otherwise: Expression) -> Expression:
    if then.type.is_wide is not otherwise.type.is_wide:
        then, otherwise = widened(then), widened(otherwise)
    if then.type is not otherwise.type or not (then.type is VOID or is_value(then.type)):
        raise Mistake("?", f"mismatching operand types '{then.type}' and '{otherwise.type}'")
    node = tree.Conditional(condition("?", test), then, otherwise)
    if not node.traits and test.value is not None:
        node.value = (then if test.value[0] else otherwise).value
    return node


def assignment(token: str, target: Expression, source: Expression) -> Expression:
    operator = token[:-1]
    _note_write(token, target)
    if target.type.is_wide and operator not in ("<<", ">>"):
        source = widened(source)
    given = _result(operator, target.type, source.type) if operator else source.type
    check_same(token, given, target.type)
    return tree.Assignment(operator, target, source)


def increment(token: str, target: Expression, is_prefix: bool) -> Expression:
    if target.type.scalar not in _NUMBERS:
        raise _wrong_operand(token, target.type)
    _note_write(token, target)
    return tree.Increment(token[0], target, is_prefix)


def _note_write(token: str, target: Expression) -> None:
    if not is_value(target.type):
        raise Mistake(token, f"l-value required (can't modify a '{target.type}')")
    while isinstance(target, tree.Index | tree.Field | tree.Swizzle):
        if isinstance(target, tree.Swizzle) and len(set(target.lanes)) < len(target.lanes):
            raise Mistake(token, "l-value of swizzle cannot have duplicate components")
        target = target.base
    if not isinstance(target, tree.Name):
        raise Mistake(token, "l-value required")
    variable = target.variable
    if variable.is_readonly:
        kind = {"in": "const", "buffer": "readonly buffer"}.get(variable.storage, variable.storage)
        raise Mistake(token, f'l-value required (can\'t modify the {kind} "{variable.name}")')
    if variable.storage in ("local", "in"):
        variable.is_written = True


def call(signature: Signature, arguments: list[Expression]) -> Expression:
    name, traits = signature.name, 0
    if signature.overload is not None or name in COLLECTIVE_FUNCTIONS:
        traits = tree.VARIES | tree.CALLS
    elif name in ATOMIC_FUNCTIONS:
        traits = tree.VARIES | tree.CALLS
        array = getattr(getattr(arguments[0], "base", None), "variable", None)
        if array is None or "atomic" not in array.layout:
            raise Mistake(name, "needs an item of an array that is declared with layout(atomic)")
    elif name in COSTLY_FUNCTIONS and any(argument.traits for argument in arguments):
        traits = tree.IS_COSTLY
    for direction, argument in zip(signature.directions, arguments, strict=True):
        if direction != "in":
            _note_write(name, argument)
            traits |= tree.WRITES
    node = tree.Call(signature, arguments, traits)
    if not node.traits:
        node.value = folding.call(name, arguments, node.type)
    return node


def construct(type: Type, arguments: list[Expression]) -> Expression:
    if not arguments or (type.element or type) in _OPAQUE:
        raise Mistake(type.name, "a constructor needs a type that holds values, and arguments")
    if type.scalar is not None:
        _check_components(type, [argument.type for argument in arguments])
        if type.scalar is DOUBLE:
            arguments = [widened(x) if x.type.scalar is FLOAT else x for x in arguments]
    else:
        members = list(type.fields.values())
        if type.element is not None:
            type = array_of(type.element, type.length or len(arguments))
            members = [type.element or type] * type.length
        if len(members) != len(arguments):
            complaint = f"constructor takes {len(members)} arguments, not {len(arguments)}"
            raise Mistake(type.name, complaint)
        arguments = [fitted(type.name, *pair) for pair in zip(arguments, members, strict=True)]
    node = tree.Construct(type, arguments)
    if not node.traits:
        node.value = folding.construct(type, arguments)
    return node


def _check_components(type: Type, given: list[Type]) -> None:
    count = 0
    for argument in given:
        if argument.scalar is None:
            raise Mistake(type.name, f"cannot convert from '{argument}' in a constructor")
        if count >= type.size:
            raise Mistake(type.name, "too many arguments for constructor")
        if type.is_matrix and argument.is_matrix:
            if len(given) > 1:
                raise Mistake(type.name, "a matrix made from a matrix takes one argument")
            return
        count += argument.size
    if 1 < count < type.size:
        raise Mistake(type.name, "not enough data provided for construction")


def index(base: Expression, subscript: Expression) -> Expression:
    type = base.type
    if type.element is None:
        raise Mistake("[", "left of '[' is not of type array, matrix, or vector")
    if subscript.type not in _INDICES:
        raise Mistake("[", "integer expression required")
    node = tree.Index(base, subscript, type.element)
    if subscript.value is not None:
        at = subscript.value[0]
        if at < 0 or at >= type.length > 0:
            raise Mistake("[", f"index {at} is out of range for '{type}'")
        if base.value is not None:
            size = type.element.size
            node.value = base.value[at] if type.is_array else base.value[at * size :][:size]
    return node


def member(base: Expression, name: str) -> Expression:
    type = base.type
    node: Expression
    if type.is_vector:
        lanes = _lanes(name, type.size)
        node = tree.Swizzle(base, lanes, vector(type.scalar, len(lanes)))
        if base.value is not None:
            node.value = tuple(base.value[lane] for lane in lanes)
    elif name in type.fields:
        node = tree.Field(base, name)
        if base.value is not None:
            node.value = base.value[list(type.fields).index(name)]
    elif type.fields:
        raise Mistake(name, "no such field in structure")
    else:
        raise Mistake(name, "field selection requires structure or vector on left hand side")
    return node


@functools.lru_cache(maxsize=512)
def _lanes(name: str, size: int) -> tuple[int, ...]:
    for letters in ("xyzw", "rgba", "stpq"):
        if 0 < len(name) <= 4 and not name.strip(letters):
            lanes = tuple(map(letters.index, name))
            if max(lanes) >= size:
                raise Mistake(name, "vector field selection out of range")
            return lanes
    raise Mistake(name, "illegal vector field selection")


def length(base: Expression) -> Expression:
    if not base.type.is_array:
        raise Mistake("length", "length can only be called on arrays")
    return tree.Length(base)
