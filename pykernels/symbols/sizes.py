"""Stand-ins for the sizes of a traced function's arrays, and for its ints.

They pass through shapes, plans and uniforms as ints would. Their arithmetic is kept as formulas,
which each replay works out again. Whatever else is learnt of one becomes a condition for a replay,
so code that knows nothing of them is still right, and at worst is traced again.
"""

import contextlib
import functools
import math
import numbers
import operator
import sys
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from . import polynomials
from .polynomials import Polynomial
from .stand_ins import NeedsRealNumbers, StandIn, pinned, pinning

# A replay serves sizes up to a ceiling, for which its kernels' loops are planned.
_HEADROOM, _LEAST_CEILING = 8, 1024
_MOST_CONDITIONS = 4096  # `size in range(...)` would make one for each item

open_traces: list["Sizes"] = []  # of any task, so that plain calls can tell at once that none is


class Atom(NamedTuple):
    """A variable of the polynomials: a function of earlier sizes, or else one that is given."""

    function: Callable[..., int] | None
    operands: tuple[Any, ...]


class Sizes:
    """What one trace did with its sizes. It is true until that trace ends."""

    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self.limits: dict[Size, list[float]] = {}  # the least and the greatest that each may be
        self.exclusions: dict[tuple[Size, int], None] = {}
        self._known: dict[Hashable, Any] = {}
        self._is_open = True

    def __bool__(self) -> bool:
        return self._is_open

    @classmethod
    @contextlib.contextmanager
    def opened(cls) -> Iterator["Sizes"]:
        sizes = cls()
        try:
            open_traces.append(sizes)
            yield sizes
        finally:
            sizes._is_open, sizes._known = False, {}
            open_traces.remove(sizes)

    def given(self, value: int) -> Any:
        """A stand-in for the next size that a replay takes from its arguments."""
        ceiling = _ceiling_for(value)
        size = self._atom(Atom(None, ()), value, ceiling)
        self.limits[size] = [0, ceiling]
        return size

    def call(self, function: Callable[..., int], *operands: Any) -> Any:
        key = (function, *map(_key_of, operands))
        if key not in self._known:
            value = ceiling = function(*map(typical, operands))
            if min(at_ceiling := [_at_ceiling(x) for x in operands]) > 0:
                ceiling = function(*at_ceiling)
            self._known[key] = self._atom(Atom(function, operands), value, ceiling)
        return self._known[key]

    def calculate(self, function: Callable[..., Any], a: Any, b: Any) -> Any:
        """Arithmetic, or a test. The layers of a model repeat the same ones."""
        key = (function, _key_of(a), _key_of(b), 0)
        if (result := self._known.get(key)) is None:
            self._known[key] = result = _RULES[function](self, a, b)
        return result

    def _atom(self, atom: Atom, value: int, ceiling: int) -> Any:
        self.atoms.append(atom)
        return self._size({(len(self.atoms) - 1,): 1}, value, ceiling)

    def _size(self, terms: Polynomial, value: int, ceiling: int) -> Any:
        """One object for each formula, so that caches can go by identity."""
        if not any(terms):
            return terms.get((), 0)
        if (key := frozenset(terms.items())) not in self._known:
            self._known[key] = Size(self, terms, value, ceiling)
        return self._known[key]

    def _sum(self, a: Any, b: Any, times: int = 1) -> Any:
        terms = polynomials.add(_terms(a), _terms(b), times)
        return self._size(terms, *(of(a) + times * of(b) for of in (typical, _at_ceiling)))

    def _product(self, a: Any, b: Any) -> Any:
        terms = polynomials.multiply(_terms(a), _terms(b))
        return self._size(terms, *(of(a) * of(b) for of in (typical, _at_ceiling)))

    def _quotient(self, a: Any, b: Any) -> Any:
        if not b:
            raise ZeroDivisionError("division by zero")
        if b < 0:
            return -a // -b
        if type(b) is int:
            whole, rest = polynomials.split(_terms(a), b)
            parts = self._evaluated(whole), self._evaluated(rest)
            return parts[0] + (self.call(operator.floordiv, parts[1], b) if any(rest) else 0)
        exact = polynomials.exact_quotient(_terms(a), _terms(b))
        return self.call(operator.floordiv, a, b) if exact is None else self._evaluated(exact)

    def _evaluated(self, terms: Polynomial) -> Any:
        def at(of: Callable[[Any], int]) -> int:
            return sum(
                factor * math.prod(of(self._known[frozenset([((k,), 1)])]) for k in term)
                for term, factor in terms.items()
            )

        return self._size(terms, at(typical), at(_at_ceiling))

    def _is_at_least(self, a: Any, b: Any) -> bool:
        holds = typical(a) >= typical(b)
        if type(excess := a - b if holds else b - a - 1) is Size:
            scale, terms, shift = polynomials.normalized(excess._terms)
            ends = self.limits.setdefault(self._evaluated(terms), [-math.inf, math.inf])
            if scale > 0:
                ends[0] = max(ends[0], -(shift // scale))
            else:
                ends[1] = min(ends[1], shift // -scale)
        return holds

    def _is_equal(self, a: Any, b: Any) -> bool:
        if typical(a) == typical(b):
            return bool(a >= b and b >= a)
        if type(difference := a - b) is Size:
            scale, terms, shift = polynomials.normalized(difference._terms)
            if not shift % scale:
                self.exclusions[self._evaluated(terms), -shift // scale] = None
            if len(self.exclusions) > _MOST_CONDITIONS:
                raise NeedsRealNumbers
        return False


_RULES: dict[Callable[..., Any], Callable[[Sizes, Any, Any], Any]] = {
    operator.add: Sizes._sum,
    operator.sub: functools.partial(Sizes._sum, times=-1),
    operator.mul: Sizes._product,
    operator.floordiv: Sizes._quotient,
    operator.mod: lambda _, a, b: a - a // b * b,
    divmod: lambda _, a, b: (a // b, a % b),
    operator.pow: lambda _, a, b: math.prod([a] * int(b)) if 0 <= b <= 4 else int(a) ** int(b),
    operator.lshift: lambda _, a, b: a * (1 << int(b)),
    operator.rshift: lambda _, a, b: a // (1 << int(b)),
    operator.ge: Sizes._is_at_least,
    operator.le: lambda sizes, a, b: sizes._is_at_least(b, a),
    operator.gt: lambda sizes, a, b: not sizes._is_at_least(b, a),
    operator.lt: lambda sizes, a, b: not sizes._is_at_least(a, b),
    operator.eq: Sizes._is_equal,
    operator.ne: lambda sizes, a, b: not sizes._is_equal(a, b),
}
_ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge)


class Size(StandIn):
    """Once its trace has ended, it is only its value."""

    __slots__ = ("_ceiling", "_sizes", "_terms")

    imag = 0

    def __init__(self, sizes: Sizes, terms: Polynomial, value: int, ceiling: int) -> None:
        self._sizes, self._terms, self._value, self._ceiling = sizes, terms, value, ceiling

    def _pinned(self) -> Any:
        return self._value if self == self._value else None

    @property
    def real(self) -> "Size":
        return self

    def __hash__(self) -> int:
        """Our own caches must not take it for the int, whose entry would then pin it."""
        is_ours = str(sys._getframe(1).f_globals.get("__name__")).startswith("pykernels.")
        return id(self) >> 4 if is_ours else hash(self._pinned())

    def __bool__(self) -> bool:
        return bool(operator.ne(self, 0))

    def __neg__(self) -> Any:
        return operator.sub(0, self)

    def __abs__(self) -> Any:
        return -self if operator.lt(self, 0) else self


def _binary(function: Callable[[Any, Any], Any], *, is_reflected: bool = False) -> Any:
    def method(self: Size, other: Any) -> Any:
        sizes = self._sizes
        if type(other) is Size and other._sizes is not sizes:
            other = other._pinned()
        elif type(other) is bool:
            other = int(other)
        elif type(other) is float and function in _ORDERINGS and not math.isnan(other):
            rounded = math.ceil if function in (operator.lt, operator.ge) else math.floor
            if math.isinf(other):
                return function(0, other)
            other = rounded(other)
        operands = (other, self) if is_reflected else (self, other)
        if sizes and function in _RULES and type(other) in (int, Size):
            return sizes.calculate(function, *operands)
        if not isinstance(other, numbers.Number) and not hasattr(other, "__array_interface__"):
            return NotImplemented
        return function(*map(pinned if sizes else typical, operands))

    return method


for _name in "add sub mul floordiv mod pow lshift rshift truediv and or xor divmod".split():  # noqa: SIM905
    _function = getattr(operator, f"__{_name}__", divmod)
    setattr(Size, f"__{_name}__", _binary(_function))
    setattr(Size, f"__r{_name}__", _binary(_function, is_reflected=True))
for _function in (*_ORDERINGS, operator.eq, operator.ne):
    setattr(Size, f"__{_function.__name__}__", _binary(_function))
for _function in (operator.index, operator.invert, int, round):
    setattr(Size, f"__{_function.__name__}__", pinning(_function))
for _function in (operator.pos, math.floor, math.ceil, math.trunc):
    setattr(Size, f"__{_function.__name__}__", lambda self: self)


def _key_of(x: Any) -> Hashable:
    """It is never compared with a size, which would make a condition."""
    return id(x) if type(x) is Size else (x,)


def _terms(x: Any) -> Polynomial:
    return x._terms if type(x) is Size else {(): x} if x else {}


def _ceiling_for(value: int) -> int:
    return max(_HEADROOM * value, _LEAST_CEILING)


def _at_ceiling(x: Any) -> int:
    return x._ceiling if type(x) is Size else x


def varies(*values: Any) -> bool:
    """Whether any is a size that a replay may change."""
    return bool(open_traces) and any(type(x) is Size and x._sizes for x in values)


def as_index(value: Any) -> int:
    """`operator.index`, which leaves a size free to change."""
    free: int = value
    return free if varies(free) else operator.index(value)


def computed(function: Callable[..., int], *operands: Any) -> int:
    """A pure function of ints, such as `min`, which makes no condition however it branches."""
    if not varies(*operands):
        return function(*operands)
    return next(filter(varies, operands))._sizes.call(function, *operands)  # type: ignore[no-any-return]


def largest(x: int) -> int:
    """An int that it passes in no replay. It is far enough away that this seldom limits them."""
    size: Any = x
    if not varies(size):
        return typical(size)
    most = size._ceiling if size._ceiling >= size._value else _ceiling_for(size._value)
    return most if size <= most else size._value


def span_of(x: int) -> tuple[int, int]:
    """Two ints that it lies between in every replay."""
    if not varies(x):
        return typical(x), typical(x)
    return (0, largest(x)) if x >= 0 else (-largest(-x), 0)


# These make no condition, so they are only for a choice between ways that are always right.


def typical(x: Any) -> int:
    """Its value in the traced call."""
    return x._value if type(x) is Size else x  # type: ignore[no-any-return]


def is_always(a: Any, b: Any) -> bool:
    """Whether two ints, or two shapes, are equal in every replay."""
    if not open_traces:
        return a == b  # type: ignore[no-any-return]
    if type(a) is tuple:
        return len(a) == len(b) and all(map(is_always, a, b))
    return a is b if varies(a, b) else bool(a == b)


def is_multiple(x: int, step: int) -> bool:
    """Whether it is in every replay."""
    return is_always(x % step, 0)
