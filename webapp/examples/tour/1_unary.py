"""1. Unary ops: one function of each element.

Open the Inspector: a chain of them is one draw, until Fusion is switched off.
"""

import pykernels as pk

x = pk.linspace(-3, 3, 601)
curves = {
    "relu": pk.nn.relu(x),
    "elu": pk.nn.elu(x),
    "sigmoid": pk.nn.sigmoid(x),
    "a chain": pk.tanh(pk.exp(pk.sin(3 * x))),
}
pk.show(curves, title="Curves")

# As in NumPy, the logarithm of a negative number is NaN. It shows as magenta.
pk.show(pk.log(pk.cos(x * x[:, None]) + 0.9), title="NaN", vmin=-3, vmax=1)
