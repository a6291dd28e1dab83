"""Vectors of two to four floats, as plain Python. In a kernel they become GLSL's own."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from . import floats

_Operand: TypeAlias = "Vector | float"
_Method: TypeAlias = Callable[["Vector", _Operand], "Vector"]


def swizzle(name: str, size: int) -> list[int] | None:
    """The components that a name such as `xy` or `bgr` chooses, if a vector has them."""
    for letters in ("xyzw"[:size], "rgba"[:size]):
        if len(name) <= 4 and set(name) <= set(letters):
            return [letters.index(letter) for letter in name]
    return None


def _operators(function: Callable[[float, float], float]) -> tuple[_Method, _Method]:
    def forward(self: "Vector", other: _Operand) -> "Vector":
        return Vector(*map(function, self, _sized(len(self), (other,))))

    def reflected(self: "Vector", other: _Operand) -> "Vector":
        return forward(_sized(len(self), (other,)), self)

    return forward, reflected


class Vector:
    """An immutable vector, made by `pk.vec2`, `pk.vec3` or `pk.vec4`.

    Arithmetic acts on each component. They are read by index, by unpacking, or as `.x .y .z .w`
    and `.r .g .b .a`, which combine: `colour.bgr`.
    """

    __slots__ = ("_components",)
    __array_ufunc__ = None  # so that a NumPy number on the left leaves the result a Vector

    def __init__(self, *components: float) -> None:
        self._components = tuple(map(float, components))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not (chosen := swizzle(name, len(self))):
            raise AttributeError(f"a vector has no attribute {name!r}")
        return Vector(*(self[k] for k in chosen)) if len(chosen) > 1 else self[chosen[0]]

    def __getitem__(self, index: int) -> float:
        return self._components[index]

    def __iter__(self) -> Iterator[float]:
        return iter(self._components)

    def __len__(self) -> int:
        return len(self._components)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Vector) or len(other) != len(self):
            return False
        return all(map(operator.eq, self, other))

    def __hash__(self) -> int:
        return hash(self._components)

    def __repr__(self) -> str:
        return f"vec{len(self)}{self._components}"

    __add__, __radd__ = _operators(operator.add)
    __sub__, __rsub__ = _operators(operator.sub)
    __mul__, __rmul__ = _operators(operator.mul)
    __truediv__, __rtruediv__ = _operators(floats.divide)
    __floordiv__, __rfloordiv__ = _operators(floats.floor_divide)
    __mod__, __rmod__ = _operators(floats.modulo)
    __pow__, __rpow__ = _operators(floats.power)

    def __neg__(self) -> "Vector":
        return self.map(operator.neg)

    def __pos__(self) -> "Vector":
        return self

    def __abs__(self) -> "Vector":
        return self.map(abs)

    def map(self, function: Callable[[float], float]) -> "Vector":
        """Apply a function, such as `math.sin`, to each component."""
        return Vector(*map(function, self))

    def clip(self, low: float, high: float) -> "Vector":
        """Limit each component to a range."""
        return Vector(*(min(max(component, low), high) for component in self))

    # The rest keep to the kernel language, since they are translated as they stand.

    def dot(self, other: "Vector") -> float:
        return sum(self * other)

    def length(self) -> float:
        return math.sqrt(self.dot(self))

    def normalized(self) -> "Vector":
        return self / self.length()

    def cross(self, other: "Vector") -> "Vector":
        product: Vector = self.yzx * other.zxy - self.zxy * other.yzx
        return product


def _sized(size: int, parts: tuple[_Operand, ...]) -> Vector:
    if len(parts) == 1 and not isinstance(parts[0], Vector):
        parts *= size
    components = [c for part in parts for c in (part if isinstance(part, Vector) else [part])]
    if len(components) != size:
        raise ValueError(f"vec{size} needs {size} components or one number, not {len(components)}")
    return Vector(*components)


def vec2(*parts: _Operand) -> Vector:
    """A vector of two floats, for use in or with kernels. One number fills both."""
    return _sized(2, parts)


def vec3(*parts: _Operand) -> Vector:
    """A vector of three floats, from numbers and shorter vectors. One number fills them all."""
    return _sized(3, parts)


def vec4(*parts: _Operand) -> Vector:
    """A vector of four floats, from numbers and shorter vectors. One number fills them all."""
    return _sized(4, parts)
