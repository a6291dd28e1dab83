"""9. Softmax: make each row into probabilities.

Divide math.exp of each element by the sum of those of its row. These
values would overflow, so subtract the row's largest from each first.
"""

import math

import numpy as np

import pykernels as pk


@pk.kernel
def softmax(x):
    row, column = pk.index()
    return math.exp(x[row, column] - 100)  # your code here


x = 100 + 2 * np.sin(np.outer(np.arange(24), np.arange(36)) / 40)
result = softmax(x.astype(np.float32)).numpy()
expected = np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)

pk.show(result, title="Yours")
pk.show(expected, title="NumPy")
