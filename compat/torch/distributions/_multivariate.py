"""Normal distributions of vectors."""

from __future__ import annotations

from typing import Any, ClassVar

from compat import torch
from compat._ops.random import draws
from compat._typing import Tensor
from compat.torch import div, linalg, log, matmul, square, unsqueeze
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Builtin, Distribution, Sizes
from compat.torch.distributions._math import (
    LOG_TWO_PI,
    blank,
    diagonal,
    gram,
    identity,
    transposed,
)
from compat.torch.distributions.utils import lazy_property


def _batch_mv(bmat: Tensor, bvec: Tensor) -> Tensor:
    # Not matmul, which would copy each matrix for every draw.
    return torch.einsum("...ij,...j->...i", bmat, bvec)


def _batch_mahalanobis(bL: Tensor, bx: Tensor) -> Tensor:
    """Return the squared length of each vector of `bx`, measured by the Cholesky factor `bL`."""
    shape = torch.broadcast_shapes(bL.shape[:-1], bx.shape)
    # The vectors that share a factor become the columns of one system.
    own = [axis for axis in range(-bL.ndim + 1, -1) if bL.shape[axis - 1] != 1]
    front = list(range(len(own) + 1))
    columns = torch.movedim(torch.broadcast_to(bx, shape), [*own, -1], front)
    sizes = tuple(columns.shape[: len(own) + 1])
    factors = torch.reshape(bL, (*sizes, sizes[-1]))
    count = torch.Size(columns.shape[len(sizes) :]).numel()
    solved = linalg.solve_triangular(factors, torch.reshape(columns, (*sizes, count)), upper=False)
    return torch.sum(
        square(torch.movedim(torch.reshape(solved, columns.shape), front, [*own, -1])), -1
    )


def _inverse(factor: Tensor) -> Tensor:
    return linalg.solve_triangular(factor, identity(factor.shape[-1], factor), upper=False)


def _log_det(factor: Tensor) -> Tensor:
    return 2 * torch.sum(log(diagonal(factor)), -1)


class Gaussian(Builtin):
    """A subclass measures vectors by its covariance, and gives that matrix's log-determinant."""

    support, has_rsample = constraints.real_vector, True
    loc: Tensor
    _squared_distance: Any
    _log_det: Any
    _unbroadcasted_scale_tril: Any

    mean = mode = property(lambda self: self.loc)

    def _set_loc(self, loc: Tensor, *batch_shapes: Sizes) -> None:
        if loc.ndim < 1:
            raise ValueError("loc must be a vector, or a batch of them")
        self._batch_shape = torch.broadcast_shapes(loc.shape[:-1], *batch_shapes)
        self.loc = torch.broadcast_to(loc, (*self._batch_shape, loc.shape[-1]))

    def _batched(self, name: str, matrix: Tensor, columns: int | None = None) -> Tensor:
        size = self.loc.shape[-1]
        if tuple(matrix.shape[-2:]) != (size, size if columns is None else columns):
            raise ValueError(
                f"{name} of the shape {tuple(matrix.shape)} does not fit a loc of {size}"
            )
        return torch.broadcast_to(matrix, (*self._batch_shape, *matrix.shape[-2:]))

    @lazy_property
    def scale_tril(self) -> Tensor:
        return self._batched("scale_tril", self._unbroadcasted_scale_tril)

    @lazy_property
    def covariance_matrix(self) -> Tensor:
        return self._batched("covariance_matrix", gram(self._unbroadcasted_scale_tril))

    @lazy_property
    def precision_matrix(self) -> Tensor:
        inverse = _inverse(self._unbroadcasted_scale_tril)
        return self._batched("precision_matrix", gram(transposed(inverse)))

    def _noise(self, sample_shape: Sizes, size: int) -> Tensor:
        return draws.normal(blank((*sample_shape, *self.batch_shape, size), self.loc))

    def log_prob(self, value: Tensor) -> Tensor:
        distance = self._squared_distance(self._checked(value, self.loc) - self.loc)
        return -0.5 * (distance + self._log_det() + self.event_shape[0] * LOG_TWO_PI)

    def entropy(self) -> Tensor:
        entropy = 0.5 * (self._log_det() + self.event_shape[0] * (1 + LOG_TWO_PI))
        return torch.broadcast_to(entropy, self.batch_shape)


class MultivariateNormal(Gaussian):
    """Given by its covariance, its precision, or, cheapest, the covariance's Cholesky factor."""

    arg_constraints: ClassVar[Any] = {
        "loc": constraints.real_vector,
        "covariance_matrix": constraints.positive_definite,
        "precision_matrix": constraints.positive_definite,
        "scale_tril": constraints.lower_cholesky,
    }

    def __init__(
        self,
        loc: Tensor,
        covariance_matrix: Tensor = None,
        precision_matrix: Tensor = None,
        scale_tril: Tensor = None,
        validate_args: bool | None = None,
    ) -> None:
        names = list(MultivariateNormal.arg_constraints)[1:]
        matrices = zip(names, (covariance_matrix, precision_matrix, scale_tril), strict=True)
        given = [(name, matrix) for name, matrix in matrices if matrix is not None]
        if len(given) != 1:
            raise ValueError(f"MultivariateNormal takes exactly one of {', '.join(names)}")
        ((name, matrix),) = given
        self._set_loc(loc, matrix.shape[:-2])
        batched, vars(self)[name] = (
            self._batched(name, matrix),
            matrix,
        )  # checked once, not by batch
        Distribution.__init__(self, self._batch_shape, loc.shape[-1:], validate_args)
        vars(self)[name] = batched
        if name == "covariance_matrix":
            matrix = linalg.cholesky(matrix)
        elif name == "precision_matrix":
            # With rows and columns reversed, its factor is the inverse of the covariance's.
            reversed_factor = linalg.cholesky(torch.flip(matrix, (-2, -1)))
            matrix = _inverse(transposed(torch.flip(reversed_factor, (-2, -1))))
        self._unbroadcasted_scale_tril = matrix

    @property
    def variance(self) -> Tensor:
        return self._spread(torch.sum(square(self._unbroadcasted_scale_tril), -1), ())

    def _squared_distance(self, offset: Tensor) -> Tensor:
        return _batch_mahalanobis(self._unbroadcasted_scale_tril, offset)

    def _log_det(self) -> Tensor:
        return _log_det(self._unbroadcasted_scale_tril)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        noise = self._noise(sample_shape, self.event_shape[0])
        return self.loc + _batch_mv(self._unbroadcasted_scale_tril, noise)


class LowRankMultivariateNormal(Gaussian):
    """Its covariance is `cov_factor @ cov_factor.mT + diag(cov_diag)`, which is never formed."""

    arg_constraints: ClassVar[Any] = {
        "loc": constraints.real_vector,
        "cov_factor": constraints.independent(constraints.real, 2),
        "cov_diag": constraints.independent(constraints.positive, 1),
    }

    def __init__(
        self, loc: Tensor, cov_factor: Tensor, cov_diag: Tensor, validate_args: bool | None = None
    ) -> None:
        self._set_loc(loc, cov_factor.shape[:-2], cov_diag.shape[:-1])
        if tuple(cov_diag.shape[-1:]) != tuple(loc.shape[-1:]):
            raise ValueError(f"cov_diag must end in the size {loc.shape[-1]}, as loc does")
        rank = cov_factor.shape[-1] if cov_factor.ndim else 0
        self.cov_factor = self._batched("cov_factor", cov_factor, rank)
        self.cov_diag = torch.broadcast_to(cov_diag, self.loc.shape)
        Distribution.__init__(self, self._batch_shape, loc.shape[-1:], validate_args)
        self._factor, self._diagonal = cov_factor, cov_diag
        # By Woodbury's identity, solving with the covariance takes only this small matrix.
        self._projection = div(transposed(cov_factor), unsqueeze(cov_diag, -2))
        capacitance = matmul(self._projection, cov_factor) + identity(rank, loc)
        self._capacitance_tril = linalg.cholesky(capacitance)

    @lazy_property
    def _unbroadcasted_scale_tril(self) -> Tensor:
        return linalg.cholesky(gram(self._factor) + torch.diag_embed(self._diagonal))

    @property
    def variance(self) -> Tensor:
        return self._spread(torch.sum(square(self._factor), -1) + self._diagonal, ())

    def _squared_distance(self, offset: Tensor) -> Tensor:
        shared = _batch_mahalanobis(self._capacitance_tril, _batch_mv(self._projection, offset))
        return torch.sum(div(square(offset), self._diagonal), -1) - shared

    def _log_det(self) -> Tensor:
        return _log_det(self._capacitance_tril) + torch.sum(log(self._diagonal), -1)

    def rsample(self, sample_shape: Sizes = ()) -> Tensor:
        shared = _batch_mv(self._factor, self._noise(sample_shape, self._factor.shape[-1]))
        own = torch.sqrt(self._diagonal) * self._noise(sample_shape, self.event_shape[0])
        return self.loc + shared + own
