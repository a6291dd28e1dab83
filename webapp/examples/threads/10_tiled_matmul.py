"""10. Tiled matmul: multiply with a third of the reads.

A block needs whole rows of `a` and columns of `b`. Go along them a tile at a
time: each thread copies one element of each tile, and then all use all.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check

TILE = 3


@cuda.jit
def matmul(out, a, b):
    left = cuda.shared.array((TILE, TILE), cuda.float32)
    right = cuda.shared.array((TILE, TILE), cuda.float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = 0.0
    for start in range(0, a.shape[1], TILE):
        left[y, x], right[y, x] = a[row, start + x], b[start + y, column]
        total += left[y, x] * right[y, x]  # your code here
    out[row, column] = total


a, b = np.random.default_rng(0).integers(0, 5, (2, 6, 6)).astype(np.float32)
check(matmul, (2, 2), (TILE, TILE), [a, b], a @ b, budget=4)
