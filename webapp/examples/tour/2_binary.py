"""2. Binary ops: two arrays meet, by NumPy's rules of broadcasting.

The row and the column are never expanded. The shader reads them where they are.
"""

import pykernels as pk

row = pk.linspace(-4, 4, 512)
column = row[:, None]

names = ["multiply", "add", "maximum", "arctan2", "hypot", "remainder"]
operation = getattr(pk, pk.menu("operation", names))
waves = pk.slider("waves", 0.5, 6, 2)
pk.show(pk.sin(waves * operation(row, column)), cmap="diverging")
