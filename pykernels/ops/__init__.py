"""Array, and the functions that users call: they check, promote and hand over to kernels.

The functions need Array and its methods need them, so the methods reach them through this
package's attributes, at the call.
"""

from ..lazy import names_from_stub

__getattr__, __dir__ = names_from_stub(__name__, __file__)
