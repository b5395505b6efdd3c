"""`Transform`, and the transforms that are made of others."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Any

from compat import torch
from compat._typing import Tensor
from compat.torch._modules import complete
from compat.torch.distributions import constraints
from compat.torch.distributions._base import Sizes, delegated
from compat.torch.distributions.utils import _sum_rightmost


class Transform:
    """A map with a known inverse and Jacobian.

    A subclass sets `domain` and `codomain`, and defines `_call`, `_inverse` and
    `log_abs_det_jacobian`. With `cache_size=1`, inverting the last result gives back its input.
    """

    bijective: Any = False
    domain: Any
    codomain: Any

    def __init__(self, cache_size: int = 0) -> None:
        if cache_size not in (0, 1):
            raise ValueError(f"cache_size is 0 or 1, not {cache_size}")
        self._cache_size = cache_size
        self._cached_x_y: tuple[Tensor, Tensor] = (None, None)
        super().__init__()  # a subclass may be a module too

    @property
    def event_dim(self) -> int:
        if self.domain.event_dim != self.codomain.event_dim:
            raise ValueError("this transform changes event_dim. Ask its domain or its codomain.")
        return int(self.domain.event_dim)

    @property
    def inv(self) -> Transform:
        return _InverseTransform(self)

    @property
    def sign(self) -> Any:
        """1 where a map of single numbers rises, and -1 where it falls."""
        raise NotImplementedError(f"{type(self).__name__} does not define sign")

    def with_cache(self, cache_size: int = 1) -> Transform:
        if cache_size == self._cache_size:
            return self
        cached = copy(self)
        cached._cache_size, cached._cached_x_y = cache_size, (None, None)
        return cached

    def __call__(self, x: Tensor) -> Tensor:
        if x is self._cached_x_y[0]:
            return self._cached_x_y[1]
        y = self._call(x)
        if self._cache_size:
            self._cached_x_y = x, y
        return y

    def _inv_call(self, y: Tensor) -> Tensor:
        if y is self._cached_x_y[1]:
            return self._cached_x_y[0]
        x = self._inverse(y)
        if self._cache_size:
            self._cached_x_y = x, y
        return x

    def _call(self, x: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define _call")

    def _inverse(self, y: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define _inverse")

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        """Return how much the map stretches volume at `x`, whose image is `y`, as a logarithm."""
        raise NotImplementedError(f"{type(self).__name__} does not define log_abs_det_jacobian")

    def forward_shape(self, shape: Sizes) -> Sizes:
        return shape

    def inverse_shape(self, shape: Sizes) -> Sizes:
        return shape

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class _InverseTransform(Transform):
    domain, codomain = delegated("_inv", "codomain"), delegated("_inv", "domain")
    bijective, sign = delegated("_inv", "bijective"), delegated("_inv", "sign")
    forward_shape = delegated("_inv", "inverse_shape")
    inverse_shape = delegated("_inv", "forward_shape")
    inv = property(lambda self: self._inv)

    def __init__(self, transform: Transform) -> None:
        super().__init__()
        self._inv = transform

    def with_cache(self, cache_size: int = 1) -> Transform:
        return self._inv.with_cache(cache_size).inv

    def _call(self, x: Tensor) -> Tensor:
        return self._inv._inv_call(x)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return -self._inv.log_abs_det_jacobian(y, x)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _InverseTransform) and self._inv == other._inv

    def __repr__(self) -> str:
        return f"{self._inv}.inv"


def widened(constraint: Any, event_dim: int) -> Any:
    extra = event_dim - constraint.event_dim
    return constraints.independent(constraint, extra) if extra else constraint


class ComposeTransform(Transform):
    """`parts`, one after another."""

    bijective = property(lambda self: all(part.bijective for part in self.parts))
    sign = property(lambda self: math.prod(part.sign for part in self.parts))
    inv = property(lambda self: ComposeTransform([part.inv for part in reversed(self.parts)]))
    codomain = delegated("inv", "domain")

    def __init__(self, parts: Sequence[Transform], cache_size: int = 0) -> None:
        super().__init__()
        self.parts = [part.with_cache(cache_size) if cache_size else part for part in parts]

    @property
    def domain(self) -> Any:
        event_dim = 0
        for part in reversed(self.parts):
            event_dim = max(event_dim - part.codomain.event_dim, 0) + part.domain.event_dim
        return widened(self.parts[0].domain, event_dim) if self.parts else constraints.real

    def with_cache(self, cache_size: int = 1) -> Transform:
        return ComposeTransform([part.with_cache(cache_size) for part in self.parts])

    def _call(self, x: Tensor) -> Tensor:
        for part in self.parts:
            x = part(x)
        return x

    def _inverse(self, y: Tensor) -> Tensor:
        return self.inv(y)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        total, event_dim = None, self.domain.event_dim
        for position, part in enumerate(self.parts, 1):
            image = y if position == len(self.parts) else part(x)
            spare = event_dim - part.domain.event_dim
            term = _sum_rightmost(part.log_abs_det_jacobian(x, image), spare)
            total = term if total is None else total + term
            x, event_dim = image, spare + part.codomain.event_dim
        return torch.zeros_like(x) if total is None else total

    def forward_shape(self, shape: Sizes) -> Sizes:
        for part in self.parts:
            shape = part.forward_shape(shape)
        return shape

    inverse_shape = delegated("inv", "forward_shape")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ComposeTransform) and self.parts == other.parts

    def __repr__(self) -> str:
        return f"ComposeTransform({self.parts})"


identity_transform = ComposeTransform([])


class IndependentTransform(Transform):
    """`base_transform`, with more of the last axes taken as one event."""

    bijective, sign = delegated("base_transform", "bijective"), delegated("base_transform", "sign")
    _call, _inverse = delegated("base_transform", "__call__"), delegated("base_transform", "inv")
    forward_shape = delegated("base_transform", "forward_shape")
    inverse_shape = delegated("base_transform", "inverse_shape")

    def __init__(
        self, base_transform: Transform, reinterpreted_batch_ndims: int, cache_size: int = 0
    ) -> None:
        super().__init__(cache_size)
        self.base_transform = base_transform
        self.reinterpreted_batch_ndims = reinterpreted_batch_ndims
        self.domain = constraints.independent(base_transform.domain, reinterpreted_batch_ndims)
        self.codomain = constraints.independent(base_transform.codomain, reinterpreted_batch_ndims)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        each = self.base_transform.log_abs_det_jacobian(x, y)
        return _sum_rightmost(each, self.reinterpreted_batch_ndims)


class _Piecewise(Transform):
    """One transform for each piece of a tensor along `dim`."""

    _pieces: Callable[[Tensor], Sequence[Tensor]]
    _joined: Callable[[list[Tensor], int], Tensor]
    bijective = property(lambda self: all(part.bijective for part in self.transforms))

    def __init__(self, tseq: Sequence[Transform], dim: int = 0, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.transforms, self.dim = list(tseq), dim

    def _paired(self, *tensors: Tensor) -> Iterator[tuple[Any, ...]]:
        return zip(self.transforms, *map(self._pieces, tensors), strict=True)

    def _call(self, x: Tensor) -> Tensor:
        return self._joined([part(piece) for part, piece in self._paired(x)], self.dim)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._joined([part.inv(piece) for part, piece in self._paired(y)], self.dim)


class StackTransform(_Piecewise):
    """One transform for each slice along `dim`."""

    _joined = staticmethod(torch.stack)
    domain = property(lambda s: constraints.stack([t.domain for t in s.transforms], s.dim))
    codomain = property(lambda s: constraints.stack([t.codomain for t in s.transforms], s.dim))

    def _pieces(self, x: Tensor) -> Any:
        return torch.unbind(x, self.dim)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        terms = [part.log_abs_det_jacobian(a, b) for part, a, b in self._paired(x, y)]
        return torch.stack(terms, self.dim)


class CatTransform(_Piecewise):
    """One transform for each run of `lengths` elements along `dim`."""

    _joined = staticmethod(torch.cat)
    length = property(lambda self: sum(self.lengths))

    def __init__(
        self,
        tseq: Sequence[Transform],
        dim: int = 0,
        lengths: Sequence[int] | None = None,
        cache_size: int = 0,
    ) -> None:
        super().__init__(tseq, dim, cache_size)
        self.lengths = [1] * len(self.transforms) if lengths is None else list(lengths)
        self.domain = constraints.cat([t.domain for t in self.transforms], dim, lengths)
        self.codomain = constraints.cat([t.codomain for t in self.transforms], dim, lengths)

    def _pieces(self, x: Tensor) -> Any:
        return torch.split(x, self.lengths, self.dim)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        terms = [
            _sum_rightmost(part.log_abs_det_jacobian(a, b), self.event_dim - part.event_dim)
            for part, a, b in self._paired(x, y)
        ]
        axis = self.dim % x.ndim - x.ndim + self.event_dim
        return torch.cat(terms, axis) if axis < 0 else sum(terms)


__getattr__ = complete(__name__)
