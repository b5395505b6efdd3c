"""Transforms of single numbers, vectors and matrices."""

from __future__ import annotations

import math
from typing import Any

from compat import torch
from compat._registry.dispatch import is_tensor
from compat._typing import Tensor
from compat.torch import Size, div, exp, linalg, log
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Distribution, Number, Sizes, delegated
from compat.torch.distributions._math import count_to, diagonal, gram, identity, pad_last, softplus
from compat.torch.distributions.transforms import Transform, widened
from compat.torch.distributions.utils import (
    _sum_rightmost,
    broadcast_all,
    tril_matrix_to_vec,
    vec_to_tril_matrix,
)

_MATRICES = constraints.independent(constraints.real, 2)


class _Fixed(Transform):
    """A transform with no parameters, so equal to any other of its class."""

    domain: Any = constraints.real

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)


class _Rising(_Fixed):
    bijective, sign = True, 1


def _inside_unit(x: Tensor) -> Tensor:
    limits = torch.finfo(x.dtype)
    return torch.clamp(x, limits.tiny, 1 - limits.eps)


def _log_tanh_slope(x: Tensor) -> Tensor:
    return math.log(4) - softplus(2 * x) - softplus(-2 * x)


def _all_but_last(x: Tensor) -> Tensor:
    return torch.narrow(x, -1, 0, x.shape[-1] - 1)


class ExpTransform(_Rising):
    codomain = constraints.positive
    _call, _inverse = staticmethod(exp), staticmethod(log)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return x


class SigmoidTransform(_Rising):
    codomain = constraints.unit_interval

    def _call(self, x: Tensor) -> Tensor:
        return _inside_unit(torch.sigmoid(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return torch.logit(_inside_unit(y))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return -(softplus(x) + softplus(-x))


class SoftplusTransform(_Rising):
    codomain = constraints.positive
    _call = staticmethod(softplus)

    def _inverse(self, y: Tensor) -> Tensor:
        return y + log(-torch.expm1(-y))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return -softplus(-x)


class TanhTransform(_Rising):
    """Its results round to 1 and -1, which have no inverse, so give it `cache_size=1`."""

    codomain = constraints.interval(-1.0, 1.0)
    _call, _inverse = staticmethod(torch.tanh), staticmethod(torch.atanh)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return _log_tanh_slope(x)


class AbsTransform(_Fixed):
    codomain = constraints.positive
    _call = staticmethod(torch.abs)

    def _inverse(self, y: Tensor) -> Tensor:
        return y


class _Parametric(Transform):
    """A map of single numbers, whose parameters broadcast with them."""

    bijective = True
    _settings: Any

    def forward_shape(self, shape: Sizes) -> Sizes:
        shapes = [x.shape for x in self._settings if is_tensor(x)]
        return Size(torch.broadcast_shapes(shape, *shapes))

    inverse_shape = forward_shape

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and all(
            torch.all(torch.eq(*broadcast_all(a, b)))
            for a, b in zip(self._settings, other._settings, strict=True)
        )


class PowerTransform(_Parametric):
    """`x ** exponent`."""

    domain = codomain = constraints.positive
    sign = property(lambda self: torch.sign(self.exponent))
    _settings = property(lambda self: (self.exponent,))

    def __init__(self, exponent: Number, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        (self.exponent,) = broadcast_all(exponent)

    def _call(self, x: Tensor) -> Tensor:
        return torch.pow(x, self.exponent)

    def _inverse(self, y: Tensor) -> Tensor:
        return torch.pow(y, torch.reciprocal(self.exponent))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return log(torch.abs(torch.mul(self.exponent, div(y, x))))


class AffineTransform(_Parametric):
    """`loc + scale * x`."""

    _settings = property(lambda self: (self.loc, self.scale))

    def __init__(self, loc: Number, scale: Number, event_dim: int = 0, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.loc, self.scale = loc, scale
        self.domain = self.codomain = widened(constraints.real, event_dim)

    @property
    def sign(self) -> Any:
        if is_tensor(self.scale):
            return torch.sign(self.scale)
        return int(self.scale > 0) - int(self.scale < 0)

    def _call(self, x: Tensor) -> Tensor:
        return torch.add(torch.mul(x, self.scale), self.loc)

    def _inverse(self, y: Tensor) -> Tensor:
        return div(torch.sub(y, self.loc), self.scale)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        scale = self.scale if is_tensor(self.scale) else torch.full_like(x, self.scale)
        return _sum_rightmost(broadcast_all(log(torch.abs(scale)), x)[0], self.event_dim)


class CumulativeDistributionTransform(Transform):
    """The `cdf` of a distribution."""

    bijective, sign, codomain = True, 1, constraints.unit_interval
    domain = delegated("distribution", "support")
    _call, _inverse = delegated("distribution", "cdf"), delegated("distribution", "icdf")

    def __init__(self, distribution: Distribution, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.distribution = distribution

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return self.distribution.log_prob(x)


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


class SoftmaxTransform(_Fixed):
    """Onto the simplex, though not one to one."""

    domain, codomain = constraints.real_vector, constraints.simplex
    _inverse = staticmethod(log)

    def _call(self, x: Tensor) -> Tensor:
        return torch.softmax(x, -1)


class StickBreakingTransform(_Fixed):
    """Onto the simplex of one more element. Each takes a share of what the earlier ones left."""

    domain, codomain, bijective = constraints.real_vector, constraints.simplex, True

    def _offset(self, x: Tensor) -> Tensor:
        """The log-odds that make zeros give equal shares."""
        return -log(x.shape[-1] - count_to(x.shape[-1], x))

    def _call(self, x: Tensor) -> Tensor:
        shares = _inside_unit(torch.sigmoid(x + self._offset(x)))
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


class LowerCholeskyTransform(_Fixed):
    """Keeps the lower triangle, and exponentiates the diagonal."""

    domain, codomain = _MATRICES, constraints.lower_cholesky

    def _call(self, x: Tensor) -> Tensor:
        return torch.tril(x, -1) + torch.diag_embed(exp(diagonal(x)))

    def _inverse(self, y: Tensor) -> Tensor:
        return torch.tril(y, -1) + torch.diag_embed(log(diagonal(y)))


class PositiveDefiniteTransform(_Fixed):
    """The matrix whose Cholesky factor `LowerCholeskyTransform` gives."""

    domain, codomain = _MATRICES, constraints.positive_definite

    def _call(self, x: Tensor) -> Tensor:
        return gram(LowerCholeskyTransform()(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return LowerCholeskyTransform().inv(linalg.cholesky(y))


class CorrCholeskyTransform(_Fixed):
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
        return torch.sum(0.5 * log(self._left(y)) + _log_tanh_slope(x), -1)

    def forward_shape(self, shape: Sizes) -> Sizes:
        size = math.isqrt(2 * shape[-1]) + 1
        return _with_event(shape, [size * (size - 1) // 2], (size, size))

    def inverse_shape(self, shape: Sizes) -> Sizes:
        size = shape[-1]
        return _with_event(shape, (size, size), [size * (size - 1) // 2])
