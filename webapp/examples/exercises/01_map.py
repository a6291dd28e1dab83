"""1. Map: add ten to each element.

A kernel returns one element of the result. pk.index() says which, and
x[i] reads an input. Replace the marked line, then press Ctrl+Enter.
"""

import numpy as np

import pykernels as pk


@pk.kernel
def add_ten(x):
    i = pk.index()
    return x[i]  # your code here


x = np.sin(np.arange(64) / 5).astype(np.float32)
result = add_ten(x).numpy()
expected = x + 10

pk.show({"NumPy": expected, "yours": result})
