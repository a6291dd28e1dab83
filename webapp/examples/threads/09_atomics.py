"""9. Atomics: count how often each value occurs.

`+= 1` reads and then writes, and another thread may come between.
`cuda.atomic.add(array, index, value)` is one step, even across blocks.
"""

import numpy as np

from pykernels import cuda
from pykernels.cuda.course import check


@cuda.jit
def histogram(out, values):
    value = values[cuda.grid(1)]
    out[value] += 1  # your code here


values = np.random.default_rng(0).binomial(7, 0.5, 24).astype(np.int32)
counts = np.bincount(values, minlength=8).astype(np.int32)
check(histogram, 3, 8, [values], counts, budget=2)
