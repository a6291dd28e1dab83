"""7. Row sums: loop inside a kernel.

Start a total at 0.0, and add to it in a for loop over range(x.shape[1]).
"""

import numpy as np

import pykernels as pk


@pk.kernel
def row_sums(x):
    row = pk.index()
    return x[row, 0]  # your code here


x = np.sin(np.outer(np.arange(64), np.arange(10)) / 20).astype(np.float32)
result = row_sums(x, shape=64).numpy()
expected = x.sum(axis=1)

pk.show({"NumPy": expected, "yours": result})
