"""8. Scan: give each element the sum of all up to it.

In each round, a thread adds the total that lies `gap` places before its own,
and the gap doubles. Sixteen elements take four rounds. Mind the race.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check


@cuda.jit
def running_sum(out, a):
    totals = cuda.shared.array(16, cuda.int32)
    own = cuda.threadIdx.x
    totals[own] = a[own]
    cuda.syncthreads()  # your code here
    out[own] = totals[own]


a = np.random.default_rng(0).integers(1, 10, 16, np.int32)
check(running_sum, 1, 16, [a], np.cumsum(a, dtype=np.int32), budget=1)
