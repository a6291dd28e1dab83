"""4. Outer product: make a table from two vectors.

With shape=, the result has its own shape, and pk.index() gives two
numbers.
"""

import numpy as np

import pykernels as pk


@pk.kernel
def outer(a, b):
    row, column = pk.index()
    return a[row] + b[column]  # your code here


a = np.sin(np.arange(24) / 3).astype(np.float32)
b = np.cos(np.arange(36) / 4).astype(np.float32)
result = outer(a, b, shape=(24, 36)).numpy()
expected = np.outer(a, b)

pk.show(result, title="Yours")
pk.show(expected, title="NumPy")
