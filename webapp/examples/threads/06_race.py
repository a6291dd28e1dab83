"""6. A race: find why this rotation cannot be trusted.

On a GPU it would often give the right answer. But a thread may overwrite its
element before its neighbour has read it. The chart marks the two in red.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check


@cuda.jit
def rotate_thrice(out, a):
    ring = cuda.shared.array(8, cuda.float32)
    own = cuda.threadIdx.x
    ring[own] = a[own]
    for _ in range(3):
        cuda.syncthreads()
        ring[own] = ring[(own + 1) % 8]  # your code here
    out[own] = ring[own]


a = np.arange(8, dtype=np.float32)
check(rotate_thrice, 1, 8, [a], np.roll(a, -3), budget=1)
