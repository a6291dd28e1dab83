"""A kernel's declared types, in Numba's spelling: "void(float32[:, :], int32)"."""

import ast
from types import FunctionType
from typing import Any

import numpy as np

from ..custom.arguments import is_array
from ..dtypes import DType, canonical


class Signature:
    """Arrays must match it, and numbers are converted to it."""

    def __init__(self, function: FunctionType, text: str, is_device_function: bool) -> None:
        self._title = function.__name__
        if is_device_function:
            raise TypeError(
                f"{self._title}: a device function takes its callers' types; omit {text!r}"
            )
        try:
            whole = ast.parse(text.strip().removeprefix("void"), mode="eval").body
            self._types = list(map(_type_of, getattr(whole, "elts", [whole])))
        except (SyntaxError, TypeError):
            raise TypeError(
                f"{self._title}: {text!r} is not a signature such as 'void(float32[:, :], int32)'"
            ) from None
        if len(self._types) != (count := function.__code__.co_argcount):
            raise TypeError(f"{self._title} has {count} parameters, which {text!r} does not")

    def applied(self, arguments: dict[str, Any]) -> dict[str, Any]:
        values = dict(arguments)
        for (name, value), (dtype, rank) in zip(arguments.items(), self._types, strict=False):
            if not rank and isinstance(value, int | float):
                values[name] = dtype.type(value).item()
            elif not is_array(value) or (canonical(value.dtype), value.ndim) != (dtype, rank):
                given = f"{value.dtype} of rank {value.ndim}" if is_array(value) else repr(value)
                raise TypeError(
                    f"{self._title}: {name} is declared as {dtype} of rank {rank}, but is {given}"
                )
        return values


def _type_of(node: ast.expr) -> tuple[DType, int]:
    if not isinstance(node, ast.Subscript):
        return canonical(np.dtype(ast.unparse(node).replace("boolean", "bool"))), 0
    return _type_of(node.value)[0], len(getattr(node.slice, "elts", [node.slice]))
