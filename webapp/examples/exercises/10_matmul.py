"""10. Matmul: multiply two matrices.

Each element is the sum of products of a row of a and a column of b.
"""

import numpy as np

import pykernels as pk


@pk.kernel
def matmul(a, b):
    row, column = pk.index()
    return a[row, 0] * b[0, column]  # your code here


a = np.sin(np.outer(np.arange(24), np.arange(7)) / 9).astype(np.float32)
b = np.cos(np.outer(np.arange(7), np.arange(36)) / 11).astype(np.float32)
result = matmul(a, b, shape=(24, 36)).numpy()
expected = a @ b

pk.show(result, title="Yours")
pk.show(expected, title="NumPy")
