"""Transforms from all real numbers onto a constraint's set, for optimizing within it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from compat._registry.dispatch import is_tensor
from compat.torch._modules import complete
from compat.torch.distributions import _scalar_maps, _vector_maps, constraints, transforms
from compat.torch.distributions.transforms import ComposeTransform, Transform

Factory: TypeAlias = Callable[[Any], Transform]


class ConstraintRegistry:
    """Called with a constraint, it returns the transform that is registered for its class."""

    def __init__(self) -> None:
        self._registry: dict[type, Factory] = {}

    def register(self, constraint: Any, factory: Factory | None = None) -> Any:
        """Register `factory(constraint)` for a constraint's class. It is also a decorator."""
        kind = constraint if isinstance(constraint, type) else type(constraint)
        if not issubclass(kind, constraints.Constraint):
            raise TypeError(f"expected a Constraint or a class of them, not {constraint!r}")
        if factory is None:
            return lambda decorated: self.register(kind, decorated)
        self._registry[kind] = factory
        return factory

    def __call__(self, constraint: constraints.Constraint) -> Transform:
        if type(constraint) not in self._registry:
            raise NotImplementedError(f"no transform is registered for {type(constraint).__name__}")
        return self._registry[type(constraint)](constraint)


def _ray(start: Any, direction: int) -> Transform:
    return ComposeTransform(
        [_scalar_maps.ExpTransform(), _scalar_maps.AffineTransform(start, direction)]
    )


def _interval(constraint: Any) -> Transform:
    low, high = constraint.lower_bound, constraint.upper_bound
    if not (is_tensor(low) or is_tensor(high)) and (low, high) == (0, 1):
        return _scalar_maps.SigmoidTransform()
    return ComposeTransform(
        [_scalar_maps.SigmoidTransform(), _scalar_maps.AffineTransform(low, high - low)]
    )


def _with_common_entries() -> ConstraintRegistry:
    find = ConstraintRegistry()
    find._registry = {
        constraints._Real: lambda c: transforms.identity_transform,
        constraints.greater_than: lambda c: _ray(c.lower_bound, 1),
        constraints.greater_than_eq: lambda c: _ray(c.lower_bound, 1),
        constraints.less_than: lambda c: _ray(c.upper_bound, -1),
        constraints.interval: _interval,
        constraints.half_open_interval: _interval,
        constraints._CorrCholesky: lambda c: _vector_maps.CorrCholeskyTransform(),
        constraints.independent: lambda c: transforms.IndependentTransform(
            find(c.base_constraint), c.reinterpreted_batch_ndims
        ),
        constraints.cat: lambda c: transforms.CatTransform([*map(find, c.cseq)], c.dim, c.lengths),
        constraints.stack: lambda c: transforms.StackTransform([*map(find, c.cseq)], c.dim),
    }
    return find


biject_to = _with_common_entries()
"""Its transforms are one to one, and have a Jacobian."""
biject_to.register(constraints.simplex, lambda c: _vector_maps.StickBreakingTransform())

transform_to = _with_common_entries()
"""Its transforms may have spare inputs, which suits an optimizer."""
transform_to.register(constraints.simplex, lambda c: _vector_maps.SoftmaxTransform())
transform_to.register(constraints.lower_cholesky, lambda c: _vector_maps.LowerCholeskyTransform())
transform_to.register(
    constraints.positive_definite, lambda c: _vector_maps.PositiveDefiniteTransform()
)
transform_to.register(
    constraints.positive_semidefinite, lambda c: _vector_maps.PositiveDefiniteTransform()
)

__getattr__ = complete(__name__)
