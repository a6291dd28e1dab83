"""Array, and the functions that users call: they check, promote and hand over to kernels.

The functions need Array and its methods need them, so the methods reach them through this
package's attributes, at the call.
"""

from . import conversion, elementwise, manipulation, ordering, products, protocols, reduction
from .manipulation import indexing

__all__ = [
    "conversion",
    "elementwise",
    "indexing",
    "manipulation",
    "ordering",
    "products",
    "protocols",
    "reduction",
]
