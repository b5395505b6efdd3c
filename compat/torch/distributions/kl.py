"""`kl_divergence`, and its table of formulas by the classes of both distributions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from compat._typing import Tensor
from compat.torch._modules import complete
from compat.torch.distributions._base import Distribution

Formula: TypeAlias = Callable[[Any, Any], Tensor]
_KL_REGISTRY: dict[tuple[type, type], Formula] = {}


def register_kl(type_p: type, type_q: type) -> Callable[[Formula], Formula]:
    """Return a decorator that registers `formula(p, q)` for these classes and their subclasses."""
    if not (isinstance(type_p, type) and isinstance(type_q, type)):
        raise TypeError(f"register_kl takes two classes, not {type_p!r} and {type_q!r}")

    def register(formula: Formula) -> Formula:
        _KL_REGISTRY[type_p, type_q] = formula
        _dispatch_kl.cache_clear()
        return formula

    return register


@cache
def _dispatch_kl(type_p: type, type_q: type) -> Any:
    """Return the formula of the nearest classes. That of `p` counts first."""
    pairs = ((p, q) for p in type_p.__mro__ for q in type_q.__mro__)
    return next((_KL_REGISTRY[pair] for pair in pairs if pair in _KL_REGISTRY), NotImplemented)


def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """Return the mean of `p.log_prob(x) - q.log_prob(x)` over draws `x` of `p`, by a formula.

    >>> from compat.torch.distributions import Normal, kl_divergence
    >>> float(kl_divergence(Normal(1.0, 1.0), Normal(0.0, 1.0)))
    0.5
    """
    formula = _dispatch_kl(type(p), type(q))  # type: ignore[arg-type]
    if formula is NotImplemented:
        raise no_formula(p, q)
    return formula(p, q)


def no_formula(p: Distribution, q: Distribution) -> NotImplementedError:
    return NotImplementedError(
        f"no KL divergence is known from this {type(p).__name__} to this {type(q).__name__}. "
        "Add one with register_kl, or estimate it from draws."
    )


__getattr__ = complete(__name__)
