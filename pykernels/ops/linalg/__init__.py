"""Linear algebra on matrices in the last two axes.

Results have the precision of the data, and integers give the default float.
"""

from numpy.linalg import LinAlgError

from ...lazy import explain_missing_names
from ..manipulation import matrix_transpose
from ..products import matmul, tensordot, vecdot
from .factors import cholesky, qr
from .least_squares import lstsq, matrix_rank, pinv
from .norms import cond, matrix_norm, norm, vector_norm
from .on_host import eig, eigvals
from .solving import det, inv, matrix_power, slogdet, solve
from .spectra import eigh, eigvalsh, svd, svdvals
from .stacks import cross, diagonal, outer, trace
from .tensors import multi_dot, tensorinv, tensorsolve

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]

explain_missing_names(__name__, "numpy.linalg")
