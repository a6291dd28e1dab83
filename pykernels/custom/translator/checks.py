"""Run-time checks. Each is first only noted, and written once a call's proof has doubted it.

A check is a statement, so it runs only on the path that Python would take.
"""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ..faults import LONG_OVERFLOW, OVERFLOW, WIDE_BOUND, Fault, Report
from .number_types import LONG, LONGS
from .terms import Claim, Need, Site, Term
from .values import (
    INT_MAX,
    INT_MIN,
    UINT_MAX,
    Number,
    Value,
    bounded,
    call,
    convert,
    infix,
    integer,
    literal,
)

if TYPE_CHECKING:
    from .frame import Frame

_LONGEST_QUOTE = 60  # characters


def site_of(frame: Frame, fault: Fault) -> Site:
    """None if this fault goes unchecked here."""
    if fault.is_arithmetic and not frame.checks_arithmetic:
        return None
    if (mask := frame.wrapping.get(frame.node)) is not None and (
        fault is LONG_OVERFLOW or (fault is OVERFLOW and mask <= UINT_MAX)
    ):
        return None
    return _site(frame, fault)


def _site(frame: Frame, fault: Fault) -> Site:
    node = frame.node
    return frame.source.filename, node.lineno, node.col_offset, node.end_col_offset, fault


def may_outgrow_long(frame: Frame) -> bool:
    """Note an operation on int64s that may overflow, and say whether to write its check."""
    frame.unit.widened.add(_site(frame, OVERFLOW))
    return is_doubted(frame, LONG_OVERFLOW)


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


def code_of(frame: Frame, fault: Fault) -> int:
    """What stands for a fault at the present place."""
    user = frame.unit.users_frame()
    text = ast.unparse(user.node).partition("\n")[0].rstrip(":")
    text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
    entry = Report(fault, text, user.source.name, user.source.filename, user.node.lineno)
    return frame.unit.reports.setdefault(entry, len(frame.unit.reports) + 1)


def report(frame: Frame, fault: Fault, is_bad: Number) -> None:
    frame.emit(f"pk_check({is_bad.code}, {code_of(frame, fault)}u);")
    frame.has_effects = True


def is_negative(x: Number) -> Number:
    return infix("bool", x, "<", convert(literal(0), x.type))


def not_negative(frame: Frame, x: Number, fault: Fault) -> Number:
    if x.may_be_negative and is_doubted(frame, fault, frame.claim(x, ">=", literal(0))):
        report(frame, fault, is_negative(x := frame.pin(x)))
    return x


def not_zero(frame: Frame, x: Number, fault: Fault) -> Number:
    if x.constant or (x.type == "int" and (x.low > 0 or x.high < 0)):
        return x
    if is_doubted(frame, fault, frame.claim(x, "!=", literal(0))):
        x = frame.pin(x)
        report(frame, fault, infix("bool", x, "==", call(x.type, x.type, literal(0))))
    return x


def signed(frame: Frame, value: Value, purpose: str, fault: Fault = WIDE_BOUND) -> Number:
    """An int, from a value that may be unsigned or have 64 bits."""
    result = integer(value, purpose)
    assert isinstance(value, Number)
    if value.type in ("bool", "int") or result.constant is not None:
        return result
    if is_doubted(frame, fault):
        value = frame.pin(value)
        result = integer(value, purpose)
        if value.type == LONG:
            report(frame, fault, infix("bool", convert(result, LONG), "!=", value))
        else:
            report(frame, fault, infix("bool", value, ">", convert(literal(INT_MAX), value.type)))
    return result


def saturated(value: Value, purpose: str) -> Number:
    """The same, where any int too large is as good as another."""
    if not isinstance(value, Number) or value.type not in ("uint", *LONGS):
        return integer(value, purpose)
    if value.constant is not None:
        return literal(max(min(value.constant, INT_MAX), INT_MIN))
    least, most = (convert(literal(end), value.type) for end in (INT_MIN, INT_MAX))
    if value.may_be_negative:
        return convert(call(LONG, "clamp", value, least, most), "int")
    return bounded(convert(call(value.type, "min", value, most), "int"), 0, INT_MAX)
