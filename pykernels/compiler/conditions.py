"""Evaluates the integer expression of an #if."""

from .errors import MAX_EXPRESSION_NESTING, Mistake
from .folding import apply_operator, wrap
from .lexer import integer_value
from .tree import PRECEDENCE


def is_true(tokens: list[str]) -> bool:
    pending = ["", *reversed(tokens)]
    value = _evaluate(pending, 0, 0, is_needed=True)
    if pending[-1]:
        raise Mistake(pending[-1], "unexpected token after conditional expression")
    return value != 0


def _evaluate(pending: list[str], above: int, depth: int, is_needed: bool) -> int:
    """What a short circuit skips is not needed, and may be undefined."""
    left = _operand(pending, depth, is_needed)
    while PRECEDENCE.get(pending[-1], 0) > above:
        operator = pending.pop()
        is_skipped = operator == ("||" if left else "&&")
        right = _evaluate(pending, PRECEDENCE[operator], depth + 1, is_needed and not is_skipped)
        try:
            left = wrap(int(apply_operator(operator, left, right)))
        except ArithmeticError:
            if is_needed:
                raise Mistake(operator, "the result is undefined") from None
    return left


def _operand(pending: list[str], depth: int, is_needed: bool) -> int:
    token = pending.pop()
    if depth > MAX_EXPRESSION_NESTING:
        raise Mistake(token, f"expression is nested more than {MAX_EXPRESSION_NESTING} deep")
    if token == "(":
        value = _evaluate(pending, 0, depth + 1, is_needed)
        if pending.pop() != ")":
            raise Mistake("(", "is never closed")
        return value
    if token in ("+", "-", "~", "!"):
        value = _operand(pending, depth + 1, is_needed)
        return {"+": value, "-": -value, "~": ~value, "!": int(not value)}[token]
    number = integer_value(token)
    if number is None and (is_needed or not token.isidentifier()):
        raise Mistake(token, "unexpected token in conditional expression")
    return wrap(number or 0)
