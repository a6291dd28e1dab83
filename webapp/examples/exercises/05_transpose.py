"""5. Transpose: swap rows and columns.

Start from the element that you are computing, and ask where it comes
from.
"""

import numpy as np

import pykernels as pk


@pk.kernel
def transpose(x):
    row, column = pk.index()
    return x[row, column]  # your code here


x = (np.tri(32) * np.arange(32)).astype(np.float32)
result = transpose(x).numpy()
expected = x.T

pk.show(result, title="Yours")
pk.show(expected, title="NumPy")
