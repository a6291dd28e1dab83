"""2. Zip: take the larger of two elements.

A kernel may take several arrays, and use if, min and max as Python does.
"""

import numpy as np

import pykernels as pk


@pk.kernel
def larger(a, b):
    i = pk.index()
    return a[i]  # your code here


a = np.sin(np.arange(64) / 5).astype(np.float32)
b = np.cos(np.arange(64) / 3).astype(np.float32)
result = larger(a, b).numpy()
expected = np.maximum(a, b)

pk.show({"NumPy": expected, "yours": result})
