"""The rows of `compat.torch`'s linear algebra."""

from functools import partial

import numpy as np

from tests.table.linalg import FLOATING, crossing, measuring, oblong, square
from tests.table.rows import FLOAT, FULL, INT, NUMERIC, Named, call, torch_row

row = partial(torch_row, dtypes=FLOATING, prefix="torch.", special=False, tolerance=3)
ORDERS = ("fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf)


def hermitian(d):
    x = d.square()
    return x + np.conj(np.swapaxes(x, -1, -2))


def sides(d, x):
    return d.array((*d.smaller(x.shape[:-2]), x.shape[-1], d.size()))


def system(d):
    x = d.square()
    vectors = d.array(d.pick(x.shape[-1:], x.shape[:-1]))
    if d.flag():
        return call(x, d.pick(vectors, sides(d, x)))
    return call(x, d.array((*x.shape[:-2], 5, x.shape[-1])), left=False)


def triangular(d):
    x, left = d.square(), d.flag()
    b = sides(d, x)
    options = {"upper": d.flag(), "left": left, "unitriangular": d.flag()}
    return call(x, b if left else np.swapaxes(b, -1, -2), **options)


def shuffled(d):
    """Return matrices whose rows must be swapped."""
    x = d.generic(d.size(), d.size())
    return call(x[..., d.rng.permutation(x.shape[-2]), :])


def factored(d):
    x = d.generic(size := d.size(1), size)
    pivots = d.rng.integers(np.arange(size), size, x.shape[:-1]).astype("int32") + 1
    return x, pivots, d.array(x.shape)


def cholesky_factor(d):
    upper = d.flag()
    x = d.generic(size := d.size(1), size)
    return (np.triu if upper else np.tril)(x + np.conj(np.swapaxes(x, -1, -2))), upper


def sizes(namespace, function, *args, **kwargs):
    """Vectors are defined only up to their sign or phase."""
    return [namespace.abs(part) for part in function(*args, **kwargs)]


def eigenvalues(namespace, function, x):
    found = function(x)
    return namespace.sort(namespace.real(getattr(found, "eigenvalues", found))).values


def reflections(d):
    columns = d.size(1)
    x = d.matrices(columns + d.int(0, 2), columns) / 3
    return x, d.array((*x.shape[:-2], d.int(1, columns)), 0, 1)


def reflecting(d):
    x = reflections(d)[0]
    tau = d.array((*x.shape[:-2], x.shape[-1]), 0, 1)
    other = d.array((*x.shape[:-1], x.shape[-2]))
    return call(x, tau, other, d.flag(), d.flag())


def by_torchs_names(d):
    (x,), options = measuring(d)
    return call(x, options["ord"], options["axis"], options["keepdims"])


def least_squares(d):
    x = d.generic(d.size(1), d.size(1))
    b = d.array(d.pick(x.shape[:-1], (*x.shape[:-1], 2)))
    return call(x, b, driver=d.pick(None, "gels", "gelsd"))


def solution_and_residuals(namespace, function, *args, **kwargs):
    found = function(*args, **kwargs)
    return found.solution, found.residuals.detach(), found.rank, found.singular_values.detach()


def two_sets(d):
    rows = d.pick(d.size(), 26)
    x1, x2 = d.array((*d.shape(0, 1), rows, width := d.size(1))), d.array((d.size(), width)) + 7
    return call(x1, x2, d.pick(2, 2, 1, 3, np.inf))


row("linalg.inv linalg.inv_ex inverse linalg.det det linalg.slogdet slogdet logdet", square)
row("linalg.solve linalg.solve_ex", system)
row("linalg.solve_triangular", triangular)
row("triangular_solve", lambda d: call(sides(d, x := d.square()), x, d.flag(), d.flag(), d.flag()))
row(
    "linalg.cholesky linalg.cholesky_ex cholesky",
    lambda d: call(hermitian(d), upper=d.flag()),
)
row("cholesky_inverse", lambda d: call(*cholesky_factor(d)))
row(
    "cholesky_solve",
    lambda d: call(sides(d, (found := cholesky_factor(d))[0]), *found),
)
row("linalg.lu linalg.lu_factor linalg.lu_factor_ex lu", shuffled)
row("linalg.lu_solve", lambda d: call(*factored(d), left=d.flag(), adjoint=d.flag()))
row("lu_solve", lambda d: call((found := factored(d))[2], *found[:2]))
row("lu_unpack", lambda d: call(*factored(d)[:2]))
row("linalg.qr qr linalg.svdvals linalg.pinv pinverse linalg.matrix_rank", oblong)
row("linalg.pinv[hermitian]", lambda d: call(hermitian(d), hermitian=True, atol=1e-3))
row("linalg.svd", lambda d: oblong(d, full_matrices=False), wrap=sizes)
row("svd", oblong, wrap=sizes)
row("linalg.eigh", lambda d: call(hermitian(d), d.pick("L", "U")), wrap=sizes)
row("linalg.eigvalsh", lambda d: call(hermitian(d), d.pick("L", "U")))
row("linalg.eig linalg.eigvals", square, wrap=eigenvalues)
row("linalg.householder_product orgqr", lambda d: call(*reflections(d)))
row("geqrf", oblong, gradient=False)
row("ormqr", reflecting)
row("linalg.lstsq", least_squares, wrap=solution_and_residuals)
row("linalg.matrix_power matrix_power", lambda d: call(d.square() / 4, d.int(-2, 4)))
row(
    "linalg.matrix_exp matrix_exp",
    lambda d: call(
        d.matrices(
            size := d.size(),
            size,
        )
        * d.pick(0.1, 0.6)
    ),
)
row("linalg.cond", lambda d: call(d.generic(size := d.size(1), size), d.pick(None, *ORDERS)))
row("linalg.vector_norm norm", by_torchs_names, dtypes=FLOAT + FLOATING[2:])
row("norm[default]", lambda d: call(d.array(), dtype=d.pick(None, Named("float64"))), dtypes=FULL)
row(
    "linalg.matrix_norm linalg.norm",
    lambda d: call(
        d.generic(d.size(1), d.size(1)), d.pick(*ORDERS), d.pick((-2, -1), (-1, -2)), d.flag()
    ),
)
row("linalg.norm[vector]", lambda d: call(x := d.array(d.shape(1)), dim=d.pick(None, d.axis(x))))
row("dist", lambda d: call(x := d.array(d.shape(least=1)), d.array(x.shape), d.pick(2, 1, 3)))
row("renorm", lambda d: call(x := d.array(d.shape(2, least=1)), d.pick(1, 2), d.axis(x), 2.1))
row("cdist", two_sets, dtypes=FULL)
row("linalg.matmul", lambda d: call(x := d.square(), sides(d, x)))
row("linalg.vecdot", lambda d: call(x := d.array(d.shape(1)), d.array(x.shape), dim=d.axis(x)))
row(
    "linalg.cross", lambda d: call(*(found := crossing(d))[0], dim=found[1]["axis"]), dtypes=NUMERIC
)
row(
    "linalg.multi_dot",
    lambda d: call([d.array((3,)), d.array((3, n := d.size())), d.array((n, 2))]),
)
row("linalg.diagonal", lambda d: call(d.matrices(), offset=d.int(-2, 2)))
row(
    "linalg.vander",
    lambda d: call(d.array(d.shape(1, 2), -2, 2), N=d.int(2, 4)),
    dtypes=FLOATING + INT,
)
row("vander", lambda d: call(d.array(d.shape(1, 1), -2, 2), d.int(0, 4), d.flag()), dtypes=FULL)
row(
    "linalg.tensorinv",
    lambda d: call((d.array((6, 6)) / 8 + 3 * np.eye(6, dtype=d.dtype)).reshape(2, 3, 6)),
)
row(
    "linalg.tensorsolve",
    lambda d: call(
        (d.array((6, 6)) / 8 + 3 * np.eye(6, dtype=d.dtype)).reshape(6, 2, 3), d.array((6,))
    ),
)


def indefinite(d):
    x = d.matrices(size := d.int(1, 6), size)
    x = x + d.rng.uniform(-0.1, 0.1, x.shape).astype(x.dtype)  # no ties among the pivots
    return call(x, hermitian=d.flag())


def factor_and_solve(namespace, function, x, **options):
    return function(*namespace.linalg.ldl_factor(x, **options), x, **options)


row("linalg.ldl_factor linalg.ldl_factor_ex", indefinite, gradient=False, tolerance=10)
row("linalg.ldl_solve", indefinite, gradient=False, wrap=factor_and_solve, tolerance=30)
