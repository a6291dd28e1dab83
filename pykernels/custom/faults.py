"""What can go wrong as a kernel runs. The GPU and `simulate` raise the same errors."""

from typing import NamedTuple

from .translator.values import INT_WIDTH

BOUNDS = ("raise", "clip", "wrap")


class Fault(NamedTuple):
    type: type[Exception]
    message: str
    is_arithmetic: bool = False  # fast_math leaves these unchecked

    def error(self) -> Exception:
        return self.type(self.message)


class Report(NamedTuple):
    """A fault at a place in the user's source."""

    fault: Fault
    code: str
    function: str
    filename: str
    line: int


OVERFLOW = Fault(
    OverflowError,
    f"an int does not fit in {INT_WIDTH} bits; widen it with pk.int64(...), or wrap it on purpose "
    "with & 0xFFFFFFFF",
    is_arithmetic=True,
)
LONG_OVERFLOW = Fault(
    OverflowError,
    "an int does not fit in 64 bits; use a float, or pk.uint64(...), which wraps",
    is_arithmetic=True,
)
NEGATIVE_UNSIGNED = Fault(
    OverflowError,
    "a negative int shares a variable or a result with an unsigned one; use two variables, or wrap "
    "it on purpose with pk.uint32(...)",
    is_arithmetic=True,
)
ZERO_DIVISION = Fault(ZeroDivisionError, "integer division or modulo by zero", is_arithmetic=True)
NEGATIVE_SHIFT = Fault(ValueError, "negative shift count", is_arithmetic=True)
NEGATIVE_ARGUMENT = Fault(ValueError, "the argument must not be negative", is_arithmetic=True)
NAN_TO_INT = Fault(ValueError, "cannot convert float NaN to integer", is_arithmetic=True)
ARRAY_INDEX = Fault(
    IndexError, 'an index is out of range; test it first, or use bounds="clip" or "wrap"'
)
ITEM_INDEX = Fault(IndexError, "an index is out of range")
EMPTY_AXIS = Fault(IndexError, "an empty axis has no element to read")
ZERO_STEP = Fault(ValueError, "a range's step must not be zero")
WIDE_BOUND = Fault(OverflowError, f"an argument does not fit in a signed int of {INT_WIDTH} bits")
UNEVEN_ZIP = Fault(ValueError, "the arguments of a strict zip differ in length")


def unbound(name: str) -> Fault:
    return Fault(UnboundLocalError, f"{name} has no value on this path")


def too_many_passes(max_iterations: int) -> Fault:
    return Fault(
        RuntimeError,
        f"one element's loops made more than {max_iterations:,} passes; if that is meant, raise "
        "the kernel's max_iterations",
    )


def endless_loop(max_iterations: int) -> Fault:
    return Fault(
        RuntimeError,
        f"a while loop made more than {max_iterations:,} passes in one thread; if that is meant, "
        "raise the kernel's max_iterations",
    )
