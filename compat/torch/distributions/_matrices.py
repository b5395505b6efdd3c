"""Distributions of covariance and correlation matrices."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from compat import torch
from compat._ops.random import draws
from compat._typing import Tensor
from compat.torch import Size, div, linalg, log, square, unsqueeze
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Builtin, Distribution, Number, Sizes, as_floats
from compat.torch.distributions._gamma_family import Beta, Chi2, all_positive
from compat.torch.distributions._math import blank, count_to, diagonal, gram
from compat.torch.distributions._multivariate import MultivariateNormal, _log_det
from compat.torch.distributions.utils import vec_to_tril_matrix


class Wishart(Builtin):
    """The scatter matrix of `df` draws from a centred normal distribution of vectors."""

    arg_constraints: ClassVar[Any] = {
        "covariance_matrix": constraints.positive_definite,
        "precision_matrix": constraints.positive_definite,
        "scale_tril": constraints.lower_cholesky,
        "df": constraints.positive,
    }
    support, has_rsample = constraints.positive_definite, True

    covariance_matrix = property(lambda self: self._normal.covariance_matrix)
    precision_matrix = property(lambda self: self._normal.precision_matrix)
    scale_tril = property(lambda self: self._normal.scale_tril)
    mean = property(lambda self: self._times(self.df, self.covariance_matrix))

    def __init__(
        self,
        df: Number,
        covariance_matrix: Tensor = None,
        precision_matrix: Tensor = None,
        scale_tril: Tensor = None,
        validate_args: bool | None = None,
    ) -> None:
        matrices = covariance_matrix, precision_matrix, scale_tril
        given = [matrix for matrix in matrices if matrix is not None]
        if len(given) != 1 or given[0].ndim < 2:
            raise ValueError(
                "Wishart takes one matrix: covariance_matrix, precision_matrix or scale_tril"
            )
        df, size = as_floats(df, blank((), given[0])), given[0].shape[-1]
        batch = torch.broadcast_shapes(df.shape, given[0].shape[:-2])
        self.df = torch.broadcast_to(df, batch)
        centre = torch.zeros_like(blank((*batch, size), given[0]))
        self._normal = MultivariateNormal(centre, *matrices, validate_args)
        Distribution.__init__(self, batch, (size, size), False)
        self._validate_args = self._normal._validate_args
        self._require("the parameter df", df, constraints.greater_than(size - 1))

    @staticmethod
    def _times(numbers: Tensor, matrices: Tensor) -> Tensor:
        return torch.reshape(numbers, (*numbers.shape, 1, 1)) * matrices

    @property
    def mode(self) -> Tensor:
        factor = self.df - (self.event_shape[0] + 1)
        return self._times(torch.where(factor > 0, factor, math.nan), self.covariance_matrix)

    @property
    def variance(self) -> Tensor:
        own = diagonal(self.covariance_matrix)
        products = unsqueeze(own, -1) * unsqueeze(own, -2)
        return self._times(self.df, square(self.covariance_matrix) + products)

    def _degrees(self) -> Tensor:
        return unsqueeze(self.df, -1) - count_to(self.event_shape[0], self.df)

    def _draw(self, sample_shape: Sizes) -> Tensor:
        """By Bartlett's decomposition."""
        size, floor = self.event_shape[0], torch.finfo(self.df.dtype).eps
        lengths = torch.clamp(torch.sqrt(Chi2(self._degrees()).rsample(sample_shape)), min=floor)
        below = draws.normal(blank((*lengths.shape[:-1], size * (size - 1) // 2), lengths))
        factor = torch.diag_embed(lengths) + (vec_to_tril_matrix(below, -1) if size > 1 else 0)
        return gram(torch.matmul(self.scale_tril, factor))

    def rsample(self, sample_shape: Sizes = (), max_try_correction: int | None = None) -> Tensor:
        """Draw. On the CPU, a matrix that rounding made singular is drawn again."""
        tries = 10 if max_try_correction is None else max_try_correction
        sample = self._draw(sample_shape)
        if tries:  # torch drops a first draw that is sound, and a seed must give its numbers
            sample = self._draw(sample_shape)
        for _ in range(tries - 1 if draws.is_on_cpu(sample) else 0):
            is_sound = self.support.check(sample.detach())
            if torch.all(is_sound):
                break
            keeps = torch.reshape(is_sound, (*is_sound.shape, 1, 1))
            sample = torch.where(keeps, sample, self._draw(sample_shape))
        return sample

    def _log_density(self, value: Tensor, log_det: Tensor) -> Tensor:
        size = self.event_shape[0]
        trace = torch.sum(diagonal(torch.cholesky_solve(value, self.scale_tril)), -1)
        volume = self.df * (_log_det(self.scale_tril) + size * math.log(2))
        exponent = 0.5 * ((self.df - (size + 1)) * log_det - trace - volume)
        return exponent - torch.mvlgamma(0.5 * self.df, size)

    def log_prob(self, value: Tensor) -> Tensor:
        value = self._checked(value, self.df)
        return self._log_density(value, linalg.slogdet(value)[1])

    def _mean_log_prob(self, p: Wishart) -> Tensor:
        """Return the mean of `log_prob` over draws of `p`."""
        log_det = torch.sum(torch.digamma(0.5 * p._degrees()) + math.log(2), -1)
        return self._log_density(p.mean, log_det + _log_det(p.scale_tril))

    def entropy(self) -> Tensor:
        return -self._mean_log_prob(self)


class LKJCholesky(Builtin):
    """The Cholesky factor of a correlation matrix. At a concentration of 1 all are as likely."""

    arg_constraints = all_positive("concentration")
    support = constraints.corr_cholesky
    concentration: Tensor

    def __init__(
        self, dim: int, concentration: Number = 1.0, validate_args: bool | None = None
    ) -> None:
        if dim < 2:
            raise ValueError(f"a correlation matrix has at least 2 rows, not {dim}")
        self.dim, batch = dim, self._store(concentration=concentration)
        Distribution.__init__(self, batch, Size((dim, dim)), validate_args)

    def sample(self, sample_shape: Sizes = ()) -> Tensor:
        """Draw each row as a length and a direction, with torch's parameters for the length."""
        eta = unsqueeze(self.concentration.detach(), -1)
        earlier = torch.clamp(count_to(self.dim, eta) - 1, min=0)
        shares = Beta(earlier + 0.5, eta + 0.5 * (self.dim - 2 - earlier)).sample(sample_shape)
        noise = torch.tril(draws.normal(blank(self._extended_shape(sample_shape), eta)), -1)
        tiny = torch.finfo(eta.dtype).tiny
        lengths = torch.clamp(torch.sum(square(noise), -1), min=tiny)
        below = noise * unsqueeze(torch.sqrt(div(shares, lengths)), -1)
        left = torch.clamp(1 - torch.sum(square(below), -1), min=tiny)
        return below + torch.diag_embed(torch.sqrt(left))

    def log_prob(self, value: Tensor) -> Tensor:
        eta, rest = self.concentration, self.dim - 1
        roots = torch.narrow(diagonal(self._checked(value, eta)), -1, 1, rest)
        powers = 2 * unsqueeze(eta, -1) + (rest - 3 - count_to(rest, eta))
        middle = eta + 0.5 * rest
        constant = torch.mvlgamma(middle - 0.5, rest) - rest * torch.lgamma(middle)
        return torch.sum(powers * log(roots), -1) - (constant + 0.5 * rest * math.log(math.pi))
