"""One check, as both its sides see it: SciPy on the host, and pykernels in the browser."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np
from gradients.case import noise


@dataclasses.dataclass(frozen=True)
class Case:
    name: str
    call: Callable  # of `xp`, with `xp.ndimage` and the like, and the arrays: an array or a tuple
    inputs: Sequence  # shapes, for seeded noise, or arrays
    tolerance: float = 1e-5  # relative to the largest finite element of a result of floats
    is_relative_to_each: bool = False
    is_quick: bool = False  # whether the plain run has it too

    def arrays(self):
        return [
            noise(item, seed) if isinstance(item, tuple) else np.asarray(item)
            for seed, item in enumerate(self.inputs)
        ]

    def results(self, xp):
        results = self.call(xp, *(xp.asarray(array.copy()) for array in self.arrays()))
        return list(results) if isinstance(results, tuple | list) else [results]
