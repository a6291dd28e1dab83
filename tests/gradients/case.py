"""A gradient check, as both its sides see it: PyTorch on the host, and pykernels in the browser."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np


@dataclasses.dataclass(frozen=True)
class Case:
    name: str
    call: Callable  # of `xp` and the arrays; it returns one array or a tuple of them
    inputs: Sequence  # shapes, for seeded noise, or arrays. Floats and complex are differentiated.
    torch: Callable | None = None  # the same for `xp=torch`, where `call` does not suit it
    order: int = 2  # the highest that is checked
    tolerance: float = 1e-4  # relative to the largest element of a gradient

    def arrays(self):
        return [
            noise(item, seed) if isinstance(item, tuple) else item
            for seed, item in enumerate(self.inputs)
        ]


@dataclasses.dataclass(frozen=True)
class Edge:
    """A function of each row of one array, whose values and derivatives are judged row by row."""

    name: str
    call: Callable  # of `xp` and all the rows; it returns a number or a row for each
    exact: Callable  # of mpmath and one row, as a list
    inputs: Sequence
    orders: Sequence = (0, 1, 2)  # of the derivatives that are checked
    is_relative_to_each: bool = False  # otherwise errors are relative to the largest in a row

    def rows(self):
        return np.array(self.inputs, np.float32)

    def curved_columns(self):
        """Which elements of the gradient are differentiated again."""
        return range(len(self.inputs[0]) if self.is_relative_to_each else 1)

    @staticmethod
    def weights(count):
        """They sum a row of results to the number that is differentiated."""
        return np.arange(1, count + 1, dtype=np.float32) ** 2


def noise(shape, seed=0):
    return np.asarray(np.random.default_rng(seed).standard_normal(shape), np.float32)


def complex_noise(shape, seed=0):
    return np.asarray(noise(shape, 2 * seed + 50) + 1j * noise(shape, 2 * seed + 51), np.complex64)


def differentiated(arrays):
    return [place for place, array in enumerate(arrays) if array.dtype.kind in "fc"]


def loss(xp, results):
    """A weighted sum. It is not linear, so that its second derivative goes through every rule."""
    total = 0
    for seed, result in enumerate(results if isinstance(results, tuple | list) else [results]):
        is_complex = "complex" in str(result.dtype)
        for shift, part in enumerate(
            [xp.real(result), xp.imag(result)] if is_complex else [result]
        ):
            weights = xp.asarray(noise(tuple(part.shape), 100 + 2 * seed + shift))
            total = total + (weights * part * (1 + 0.25 * part)).sum()
    return total
