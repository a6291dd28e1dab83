"""Run-time checks. Each is first only noted, and written once a call's proof has doubted it.

A check is a statement, so it runs only on the path that Python would take.
"""

import ast

from ..faults import OVERFLOW, WIDE_BOUND, Fault, Report
from .frame import Frame
from .terms import Claim, Need, Site, Term
from .values import INT_MAX, Number, Value, call, infix, integer, literal

_LONGEST_QUOTE = 60  # characters


def site_of(frame: Frame, fault: Fault) -> Site:
    """None if this fault goes unchecked here."""
    node = frame.node
    if fault.is_arithmetic and not frame.checks_arithmetic:
        return None
    if fault is OVERFLOW and node in frame.wrapping:
        return None
    return frame.source.filename, node.lineno, node.col_offset, node.end_col_offset, fault


def is_doubted(frame: Frame, fault: Fault, claim: Claim = None) -> bool:
    """Note that the fault happens unless the claim holds, and say whether to write its check."""
    if (site := site_of(frame, fault)) is None:
        return False
    frame.ledger.steps.append(Need(site, claim))
    return site in frame.unit.doubts


def outcome(frame: Frame, operation: str, *operands: Number) -> tuple[Term, bool]:
    """The term for an operation that may overflow, and whether to write its check."""
    site = site_of(frame, OVERFLOW)
    term = frame.ledger.derive(operation, *map(frame.term, operands), site=site)
    return term, site in frame.unit.doubts


def report(frame: Frame, fault: Fault, is_bad: Number) -> None:
    user = frame.unit.users_frame()
    text = ast.unparse(user.node).partition("\n")[0].rstrip(":")
    text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
    entry = Report(fault, text, user.source.name, user.source.filename, user.node.lineno)
    code = frame.unit.reports.setdefault(entry, len(frame.unit.reports) + 1)
    frame.emit(f"pk_check({is_bad.code}, {code}u);")
    frame.has_effects = True


def not_negative(frame: Frame, x: Number, fault: Fault) -> Number:
    if x.type == "int" and x.low < 0 and is_doubted(frame, fault, frame.claim(x, ">=", literal(0))):
        report(frame, fault, infix("bool", x := frame.pin(x), "<", literal(0)))
    return x


def not_zero(frame: Frame, x: Number, fault: Fault) -> Number:
    if x.constant or (x.type == "int" and (x.low > 0 or x.high < 0)):
        return x
    if is_doubted(frame, fault, frame.claim(x, "!=", literal(0))):
        x = frame.pin(x)
        report(frame, fault, infix("bool", x, "==", call(x.type, x.type, literal(0))))
    return x


def signed(frame: Frame, value: Value, purpose: str) -> Number:
    """An int, from a value that may be unsigned."""
    result = integer(value, purpose)
    is_unsigned = isinstance(value, Number) and value.type == "uint"
    if is_unsigned and result.constant is None and is_doubted(frame, WIDE_BOUND):
        report(frame, WIDE_BOUND, infix("bool", result := frame.pin(result), "<", literal(0)))
    return result


def saturated(value: Value, purpose: str) -> Number:
    """The same, where any int too large is as good as another."""
    if isinstance(value, Number) and value.type == "uint" and value.constant is not None:
        return literal(min(value.constant, INT_MAX))
    if isinstance(value, Number) and value.type == "uint":
        return Number("int", f"int(min({value.code}, {INT_MAX}u))", low=0)
    return integer(value, purpose)
