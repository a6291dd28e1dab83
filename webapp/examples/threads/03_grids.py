"""3. Grids: fill a table of the distances between two lists of numbers.

Blocks and threads may have two axes. `cuda.grid(2)` gives x first, and x
should run along a row, so that neighbouring threads write neighbours.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check


@cuda.jit
def distances(out, a, b):
    column, row = cuda.grid(2)
    out[row, column] = 0  # your code here


a, b = np.float32([1, 4, 9]), np.float32([0, 2, 3, 7, 8])
check(distances, (2, 2), (3, 2), [a, b], abs(a[:, None] - b), budget=2)
