"""`torch.linalg`. Bools and integers are refused where a function needs floats."""

from compat._ops.linalg.checks import LinAlgError as LinAlgError
from compat.torch._modules import complete
from compat.torch.linalg._decompositions import (
    cholesky as cholesky,
    cholesky_ex as cholesky_ex,
    eig as eig,
    eigh as eigh,
    eigvals as eigvals,
    eigvalsh as eigvalsh,
    householder_product as householder_product,
    lu as lu,
    lu_factor as lu_factor,
    lu_factor_ex as lu_factor_ex,
    qr as qr,
    svd as svd,
    svdvals as svdvals,
)
from compat.torch.linalg._indefinite import (
    ldl_factor as ldl_factor,
    ldl_factor_ex as ldl_factor_ex,
    ldl_solve as ldl_solve,
)
from compat.torch.linalg._norms import (
    cond as cond,
    det as det,
    matrix_norm as matrix_norm,
    matrix_rank as matrix_rank,
    norm as norm,
    slogdet as slogdet,
    vector_norm as vector_norm,
)
from compat.torch.linalg._products import (
    cross as cross,
    diagonal as diagonal,
    matmul as matmul,
    matrix_exp as matrix_exp,
    matrix_power as matrix_power,
    multi_dot as multi_dot,
    vander as vander,
    vecdot as vecdot,
)
from compat.torch.linalg._solving import (
    inv as inv,
    inv_ex as inv_ex,
    lstsq as lstsq,
    lu_solve as lu_solve,
    pinv as pinv,
    solve as solve,
    solve_ex as solve_ex,
    solve_triangular as solve_triangular,
    tensorinv as tensorinv,
    tensorsolve as tensorsolve,
)

__getattr__ = complete(__name__)
