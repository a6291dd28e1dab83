"""What each operation means: its result's shape and dtype, its derivative, and its batching.

Primitives are functions from nodes to nodes, and trust their arguments: the layers above check,
promote and explain. The module of the same name in `kernels` says how each is computed.
Derivatives reach other families through this package's attributes, so those load when needed.
"""

from ..lazy import names_from_stub

__getattr__, __dir__ = names_from_stub(__name__, __file__)
