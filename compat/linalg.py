"""The standard's linear algebra extension.

Bools and integers are cast to the default floating dtype where a function needs floats, and
16-bit floats are solved and decomposed in float32.
"""

from compat._ops.linalg.basics import cross, diagonal, outer, trace
from compat._ops.linalg.decompositions import qr
from compat._ops.linalg.determinants import det, slogdet
from compat._ops.linalg.eigen import eig, eigh, eigvals, eigvalsh
from compat._ops.linalg.norms import matrix_norm, vector_norm
from compat._ops.linalg.singular import matrix_rank, pinv, svd, svdvals
from compat._ops.linalg.solving import inv, matrix_power, solve
from compat._ops.linalg.triangular import cholesky
from compat._ops.products import matmul, tensordot, vecdot
from compat._ops.shapes import matrix_transpose

__all__ = [
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]
