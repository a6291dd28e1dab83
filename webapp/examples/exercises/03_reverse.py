"""3. Reverse: read from another place.

A kernel cannot choose where it writes, but it can read from anywhere.
x.shape[0] is the length.
"""

import numpy as np

import pykernels as pk


@pk.kernel
def reverse(x):
    i = pk.index()
    return x[i]  # your code here


x = np.linspace(0, 3, 64, dtype=np.float32) ** 2 % 2
result = reverse(x).numpy()
expected = x[::-1]

pk.show({"NumPy": expected, "yours": result})
