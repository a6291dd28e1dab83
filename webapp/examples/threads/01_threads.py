"""1. Threads: have each thread square one element.

Every thread runs the same function, and only `cuda.threadIdx.x` tells them
apart. A kernel returns nothing: it writes to `out`.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check


@cuda.jit
def square(out, a):
    i = cuda.threadIdx.x
    out[i] = a[0]  # your code here


a = np.arange(2, 10, dtype=np.float32)
check(square, 1, 8, [a], a**2, budget=1)
