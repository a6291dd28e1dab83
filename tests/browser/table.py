"""One row for each function drives its comparison with NumPy."""

import dataclasses
import warnings
from collections.abc import Callable, Sequence

import numpy as np
import pytest
from support import SPECIAL_FLOATS, assert_matches, sample

import pykernels as pk

FLOAT = (np.float32,)
INTEGERS = (np.int32, np.uint32, np.uint8)
REAL = (*FLOAT, *INTEGERS)
ALL = (*REAL, np.bool_, np.complex64)
AWKWARD_SHAPES = ((), (0, 3), (7,), (3, 5, 6))


@dataclasses.dataclass(frozen=True)
class Row:
    """`call(xp, *arrays)` runs under NumPy and under pykernels; without one, `xp.<name>` does."""

    name: str
    call: Callable | None = None
    arity: int = 1
    shapes: Sequence = AWKWARD_SHAPES  # each is one shape for all arrays, or a list with one each
    dtypes: Sequence = REAL
    special: bool = True  # whether to try NaN, infinities and zeros too
    reference: Callable | None = None  # of the arrays, where NumPy lacks the function
    rtol: float = 1e-5
    atol: float = 1e-6

    def run(self, xp, arrays):
        return self.call(xp, *arrays) if self.call else getattr(xp, self.name)(*arrays)

    def inputs(self):
        for shape in self.shapes:
            shapes = shape if isinstance(shape, list) else [shape] * self.arity
            for dtype in self.dtypes:
                yield [sample(each, dtype, seed) for seed, each in enumerate(shapes)]
            if self.special and np.float32 in self.dtypes:
                choose = np.random.default_rng(0).choice
                yield [np.asarray(choose(SPECIAL_FLOATS, each)) for each in shapes]


def check(row):
    for arrays in row.inputs():
        with warnings.catch_warnings(action="ignore"):
            expected = row.reference(*arrays) if row.reference else row.run(np, arrays)
        actual = row.run(pk, [pk.asarray(array) for array in arrays])
        if not isinstance(expected, tuple | list):
            actual, expected = [actual], [expected]
        try:
            for result, wanted in zip(actual, expected, strict=True):
                assert_matches(result, wanted, row.rtol, row.atol)
        except AssertionError as error:
            error.add_note(f"with inputs {[(array.dtype.name, array.shape) for array in arrays]}")
            raise


def each_row(rows):
    """Decorates `def test_x(row): check(row)`."""
    return pytest.mark.parametrize("row", rows, ids=lambda row: row.name)
