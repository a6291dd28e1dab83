"""4. Strides: double 30 elements with only 8 threads.

Let each thread step through the array by `cuda.gridsize(1)`, the number of
threads. Then neighbours always read neighbours, which a GPU does fastest.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check


@cuda.jit
def double(out, a):
    first = cuda.grid(1)
    out[first] = 2 * a[first]  # your code here


a = np.arange(1, 31, dtype=np.float32)
check(double, 2, 4, [a], 2 * a, budget=4)
