"""8. Histogram: count how often each value occurs.

No element can add to another, so turn it around: each bin looks through
all the values, and counts its own.
"""

import numpy as np

import pykernels as pk


@pk.kernel
def histogram(values):
    own = pk.index()
    return values[own]  # your code here


values = np.random.default_rng(0).binomial(31, 0.5, 1000).astype(np.int32)
result = histogram(values, shape=32).numpy()
expected = np.bincount(values, minlength=32)

pk.show({"NumPy": expected, "yours": result})
