"""Filters, morphology, measurements and interpolation in any rank, as in `scipy.ndimage`.

`output` is a dtype, or an Array to write to. `mode` says what lies beyond the edges: "reflect",
"mirror", "nearest", "wrap", or "constant" with `cval`. [Images in any rank](ndimage.md) lists the
differences from SciPy.
"""

from ..lazy import names_from_stub as _names_from_stub

__getattr__, __dir__ = _names_from_stub(__name__, __file__)
