"""Transforms of vectors and matrices."""

from __future__ import annotations

import math

from compat import torch
from compat._typing import Tensor
from compat.torch import Size, exp, linalg, log
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Sizes
from compat.torch.distributions._math import count_to, diagonal, gram, identity, pad_last, softplus
from compat.torch.distributions._scalar_maps import Fixed, inside_unit, log_tanh_slope
from compat.torch.distributions.transforms import Transform
from compat.torch.distributions.utils import (
    _sum_rightmost,
    tril_matrix_to_vec,
    vec_to_tril_matrix,
)

_MATRICES = constraints.independent(constraints.real, 2)


def _all_but_last(x: Tensor) -> Tensor:
    return torch.narrow(x, -1, 0, x.shape[-1] - 1)


def _with_event(shape: Sizes, old: Sizes, new: Sizes) -> Size:
    cut = len(shape) - len(old)
    if cut < 0 or tuple(shape[cut:]) != tuple(old):
        raise ValueError(f"the shape {tuple(shape)} must end in {tuple(old)}")
    return Size((*shape[:cut], *new))


class ReshapeTransform(Transform):
    """Reshapes the last axes."""

    bijective = True

    def __init__(self, in_shape: Sizes, out_shape: Sizes, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.in_shape, self.out_shape = Size(in_shape), Size(out_shape)
        if self.in_shape.numel() != self.out_shape.numel():
            raise ValueError(f"cannot reshape {tuple(in_shape)} to {tuple(out_shape)}")
        self.domain = constraints.independent(constraints.real, len(in_shape))
        self.codomain = constraints.independent(constraints.real, len(out_shape))

    def forward_shape(self, shape: Sizes) -> Sizes:
        return _with_event(shape, self.in_shape, self.out_shape)

    def inverse_shape(self, shape: Sizes) -> Sizes:
        return _with_event(shape, self.out_shape, self.in_shape)

    def _call(self, x: Tensor) -> Tensor:
        return torch.reshape(x, self.forward_shape(x.shape))

    def _inverse(self, y: Tensor) -> Tensor:
        return torch.reshape(y, self.inverse_shape(y.shape))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return _sum_rightmost(torch.zeros_like(x), len(self.in_shape))


class SoftmaxTransform(Fixed):
    """Onto the simplex, though not one to one."""

    domain, codomain = constraints.real_vector, constraints.simplex
    _inverse = staticmethod(log)

    def _call(self, x: Tensor) -> Tensor:
        return torch.softmax(x, -1)


class StickBreakingTransform(Fixed):
    """Onto the simplex of one more element. Each takes a share of what the earlier ones left."""

    domain, codomain, bijective = constraints.real_vector, constraints.simplex, True

    def _offset(self, x: Tensor) -> Tensor:
        """The log-odds that make zeros give equal shares."""
        return -log(x.shape[-1] - count_to(x.shape[-1], x))

    def _call(self, x: Tensor) -> Tensor:
        shares = inside_unit(torch.sigmoid(x + self._offset(x)))
        return pad_last(shares, 1) * pad_last(torch.cumprod(1 - shares, -1), 1, before=True)

    def _inverse(self, y: Tensor) -> Tensor:
        taken = _all_but_last(y)
        left = torch.clamp(1 - torch.cumsum(taken, -1), min=torch.finfo(y.dtype).tiny)
        return log(taken) - log(left) - self._offset(taken)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.sum(log(_all_but_last(y)) - softplus(x + self._offset(x)), -1)

    def forward_shape(self, shape: Sizes) -> Sizes:
        return Size((*shape[:-1], shape[-1] + 1))

    def inverse_shape(self, shape: Sizes) -> Sizes:
        return Size((*shape[:-1], shape[-1] - 1))


class LowerCholeskyTransform(Fixed):
    """Keeps the lower triangle, and exponentiates the diagonal."""

    domain, codomain = _MATRICES, constraints.lower_cholesky

    def _call(self, x: Tensor) -> Tensor:
        return torch.tril(x, -1) + torch.diag_embed(exp(diagonal(x)))

    def _inverse(self, y: Tensor) -> Tensor:
        return torch.tril(y, -1) + torch.diag_embed(log(diagonal(y)))


class PositiveDefiniteTransform(Fixed):
    """The matrix whose Cholesky factor `LowerCholeskyTransform` gives."""

    domain, codomain = _MATRICES, constraints.positive_definite

    def _call(self, x: Tensor) -> Tensor:
        return gram(LowerCholeskyTransform()(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return LowerCholeskyTransform().inv(linalg.cholesky(y))


class CorrCholeskyTransform(Fixed):
    """To the Cholesky factor of a correlation matrix: stick breaking of each row's unit length."""

    domain, codomain, bijective = constraints.real_vector, constraints.corr_cholesky, True

    def _call(self, x: Tensor) -> Tensor:
        edge = 1 - torch.finfo(x.dtype).eps
        shares = vec_to_tril_matrix(torch.clamp(torch.tanh(x), -edge, edge), -1)
        left = torch.cumprod(torch.sqrt(1 - shares * shares), -1)
        return (shares + identity(left.shape[-1], x)) * pad_last(
            _all_but_last(left), 1, before=True
        )

    def _left(self, y: Tensor) -> Tensor:
        """Return the squared length that a row has left as it comes to each free element."""
        used = pad_last(_all_but_last(torch.cumsum(y * y, -1)), 0, before=True)
        return 1 - tril_matrix_to_vec(used, -1)

    def _inverse(self, y: Tensor) -> Tensor:
        return torch.atanh(tril_matrix_to_vec(y, -1) * torch.rsqrt(self._left(y)))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.sum(0.5 * log(self._left(y)) + log_tanh_slope(x), -1)

    def forward_shape(self, shape: Sizes) -> Sizes:
        size = math.isqrt(2 * shape[-1]) + 1
        return _with_event(shape, [size * (size - 1) // 2], (size, size))

    def inverse_shape(self, shape: Sizes) -> Sizes:
        size = shape[-1]
        return _with_event(shape, (size, size), [size * (size - 1) // 2])
