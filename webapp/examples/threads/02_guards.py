"""2. Guards: reverse an array, with more threads than elements.

Threads come in blocks of one size, so the last block seldom fits the data.
`cuda.grid(1)` numbers the threads of all blocks. Keep the spare ones idle.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check


@cuda.jit
def reverse(out, a):
    i = cuda.grid(1)
    out[i] = a[i]  # your code here


a = np.arange(10, dtype=np.float32)
check(reverse, 3, 4, [a], a[::-1], budget=1)
