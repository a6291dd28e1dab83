"""7. Reduction: find the largest element of each block.

Half of the threads each compare two elements, then a quarter, and so on,
until `best[0]` has the answer. Keep each barrier outside the `if`.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check


@cuda.jit
def block_max(out, a):
    best = cuda.shared.array(8, cuda.float32)
    own = cuda.threadIdx.x
    best[own] = a[cuda.grid(1)]
    cuda.syncthreads()  # your code here
    if own == 0:
        out[cuda.blockIdx.x] = best[0]


a = np.random.default_rng(2).permutation(24).astype(np.float32)
check(block_max, 3, 8, [a], a.reshape(3, 8).max(1), budget=1)
