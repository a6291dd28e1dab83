"""Finds where a traced function asks which object something is, which a stand-in cannot tell."""

import inspect
import types
from collections.abc import Container
from typing import Any

from ..ops.array import Array
from .guards import MISSING, value_or_missing
from .kinds import FIELDS
from .trees import is_container


class NeedsRealObjects(BaseException):
    """The function may be about to tell a stand-in from the argument itself."""


def may_tell_apart(
    operands: tuple[str, ...], frame: types.FrameType, stand_ins: Container[int]
) -> bool:
    """Whether `is` could answer otherwise for the arguments themselves."""
    if frame.f_code.co_name == "__eq__":  # a shortcut to the same answer
        return False
    values = [_value_of(operand, frame) for operand in operands]
    return any(value is MISSING or id(value) in stand_ins for value in values) and all(
        value is MISSING or isinstance(value, Array | float) or is_container(value)
        for value in values
    )


def is_equal_only_to_itself(value: Any) -> bool:
    """For such a container, `==` and hashing ask what `is` does."""
    equality: object = type(value).__eq__
    return is_container(value) and equality is object.__eq__


def may_compare_identities(operands: tuple[str, ...], frame: types.FrameType) -> bool:
    return any(is_equal_only_to_itself(_value_of(operand, frame)) for operand in operands)


def _value_of(operand: str, frame: types.FrameType) -> Any:
    """MISSING unless it can be found without running any of the user's code."""
    name, *attributes = operand.split(".")
    scopes = (frame.f_locals, frame.f_globals, frame.f_builtins)
    value = next((scope[name] for scope in scopes if name in scope), MISSING)
    for attribute in attributes:
        if value is MISSING:
            break
        if isinstance(value, Array):
            return None  # it holds no argument
        found = inspect.getattr_static(value, attribute, MISSING)
        if type(found) in FIELDS:
            found = value_or_missing(getattr, value, attribute)
        value = MISSING if hasattr(type(found), "__get__") and not callable(found) else found
    return value
