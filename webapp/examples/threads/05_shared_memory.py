"""5. Shared memory: sum each run of four elements, with few reads.

The values are right already, but global memory is slow. Have the block copy
the 11 elements that it needs into `window`, wait for each other with
`cuda.syncthreads()`, and then add from there.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check


@cuda.jit
def moving_sum(out, a):
    window = cuda.shared.array(8 + 3, cuda.float32)
    i, own = cuda.grid(1), cuda.threadIdx.x
    window[own] = a[i]
    out[i] = window[own] + a[i + 1] + a[i + 2] + a[i + 3]  # your code here


a = np.arange(19, dtype=np.float32) ** 2
sums = a[:-3] + a[1:-2] + a[2:-1] + a[3:]
check(moving_sum, 2, 8, [a], sums, budget=2)
