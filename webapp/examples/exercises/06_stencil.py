"""6. Stencil: average each element with its two neighbours.

At an end, the element itself stands in for the missing one. Mind that
x[-1] is the last element, as it is in Python.
"""

import numpy as np

import pykernels as pk


@pk.kernel
def smooth(x):
    i = pk.index()
    return x[i]  # your code here


x = (np.arange(64) / 16 + np.arange(64) % 3).astype(np.float32)
result = smooth(x).numpy()
expected = np.convolve(np.pad(x, 1, "edge"), np.ones(3) / 3, "valid")

pk.show({"NumPy": expected, "yours": result})
