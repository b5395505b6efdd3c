"""The formulas of `kl_divergence`.

Across families it is the cross-entropy less the entropy of p. The cross-entropy needs only a few
means under p, so there is one formula for each family of q.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf, pi, sqrt
from typing import Any

from compat import torch
from compat._typing import Tensor
from compat.torch import digamma, div, exp, lgamma, log, log1p, square, where, xlogy
from compat.torch.distributions._base import ExponentialFamily
from compat.torch.distributions._bounded import ContinuousBernoulli
from compat.torch.distributions._categorical import Categorical, OneHotCategorical
from compat.torch.distributions._composite import Independent, TransformedDistribution
from compat.torch.distributions._counts import Bernoulli, Binomial, Geometric, Poisson, log_chance
from compat.torch.distributions._derived import Gumbel, HalfNormal, Pareto
from compat.torch.distributions._gamma_family import Beta, Dirichlet, Exponential, Gamma
from compat.torch.distributions._location_scale import Cauchy, Laplace, Normal, Uniform
from compat.torch.distributions._math import LOG_TWO_PI, log_beta, softplus
from compat.torch.distributions._matrices import Wishart
from compat.torch.distributions._multivariate import Gaussian
from compat.torch.distributions.kl import Formula, kl_divergence, no_formula, register_kl
from compat.torch.distributions.utils import _sum_rightmost, euler_constant

_CONTINUOUS = (Beta, Exponential, Gamma, Gumbel, Laplace, Normal, Pareto, Uniform)


def _infinite(p: Any, q: Any) -> Tensor:
    return torch.full_like(p.variance + q.variance, inf)


def _ends(p: Any) -> tuple[Any, Any]:
    return getattr(p.support, "lower_bound", -inf), getattr(p.support, "upper_bound", inf)


def _cross_entropy(type_q: type, *types_p: type) -> Callable[[Formula], Formula]:
    """Register the divergence from the mean of `-q.log_prob` under p, where q covers p."""

    def register(cross_entropy: Formula) -> Formula:
        def divergence(p: Any, q: Any) -> Tensor:
            (low, high), (q_low, q_high) = _ends(p), _ends(q)
            below, above = low < q_low, high > q_high
            if below is True or above is True:
                return _infinite(p, q)
            result = cross_entropy(p, q) - p.entropy()
            for outside in (below, above):
                result = result if outside is False else where(outside, inf, result)
            return result

        for type_p in types_p or _CONTINUOUS:
            register_kl(type_p, type_q)(divergence)
        return cross_entropy

    return register


def _mean_log_between(low: Tensor, high: Tensor) -> Tensor:
    return div(xlogy(high, high) - xlogy(low, low), high - low) - 1


def _mean_log(p: Any) -> Tensor:
    if isinstance(p, Beta):
        return digamma(p.concentration1) - digamma(p.concentration1 + p.concentration0)
    if isinstance(p, Gamma):
        return digamma(p.concentration) - log(p.rate)
    if isinstance(p, Exponential):
        return -log(p.rate) - euler_constant
    if isinstance(p, Pareto):
        return log(p.scale) + torch.reciprocal(p.alpha)
    if isinstance(p, Uniform):
        return _mean_log_between(p.low, p.high)
    return torch.zeros_like(p.mean)  # it reaches below 0, so the divergence is infinite anyway


def _log_mean_exp(p: Any, decay: Tensor) -> Tensor:
    """Return the logarithm of the mean of `exp(-decay * x)`."""
    if isinstance(p, Normal):
        return 0.5 * square(decay * p.scale) - decay * p.loc
    if isinstance(p, Gumbel):
        return lgamma(decay * p.scale + 1) - decay * p.loc
    if isinstance(p, Uniform):
        width = decay * (p.high - p.low)
        return log(div(-torch.expm1(-width), width)) - decay * p.low
    return -getattr(p, "concentration", 1) * log1p(div(decay, p.rate))


@_cross_entropy(ContinuousBernoulli, ContinuousBernoulli, *_CONTINUOUS)
def _to_continuous_bernoulli(p: Any, q: ContinuousBernoulli) -> Tensor:
    return q._log_area() - q.logits * p.mean


@_cross_entropy(Normal, ContinuousBernoulli, *_CONTINUOUS)
def _to_normal(p: Any, q: Normal) -> Tensor:
    return 0.5 * (div(p.variance + square(p.mean - q.loc), q.variance) + LOG_TWO_PI) + log(q.scale)


@_cross_entropy(Exponential, ContinuousBernoulli, *_CONTINUOUS)
def _to_exponential(p: Any, q: Exponential) -> Tensor:
    return q.rate * p.mean - log(q.rate)


@_cross_entropy(Gamma)
def _to_gamma(p: Any, q: Gamma) -> Tensor:
    alpha = q.concentration
    return q.rate * p.mean - (alpha - 1) * _mean_log(p) + lgamma(alpha) - alpha * log(q.rate)


@_cross_entropy(Uniform, ContinuousBernoulli, *_CONTINUOUS)
def _to_uniform(p: Any, q: Uniform) -> Tensor:
    return q.entropy()


@_cross_entropy(Pareto)
def _to_pareto(p: Any, q: Pareto) -> Tensor:
    return (q.alpha + 1) * _mean_log(p) - log(q.alpha) - q.alpha * log(q.scale)


@_cross_entropy(Beta)
def _to_beta(p: Any, q: Beta) -> Tensor:
    a, b = q.concentration1, q.concentration0
    if isinstance(p, Uniform):
        mirrored: Any = Uniform(1 - p.high, 1 - p.low, validate_args=False)
    else:
        mirrored = Beta(p.concentration0, p.concentration1, validate_args=False)
    return log_beta(a, b) - (a - 1) * _mean_log(p) - (b - 1) * _mean_log(mirrored)


@_cross_entropy(Gumbel, Exponential, Gamma, Gumbel, Normal, Uniform)
def _to_gumbel(p: Any, q: Gumbel) -> Tensor:
    decay = torch.reciprocal(q.scale)
    return decay * (p.mean - q.loc) + exp(decay * q.loc + _log_mean_exp(p, decay)) + log(q.scale)


@_cross_entropy(Laplace, Laplace, Normal)
def _to_laplace(p: Any, q: Laplace) -> Tensor:
    z = div(p.loc - q.loc, p.scale)
    if isinstance(p, Laplace):
        distance = torch.abs(z) + exp(-torch.abs(z))
    else:
        distance = z * torch.erf(z * sqrt(0.5)) + sqrt(2 / pi) * exp(-0.5 * square(z))
    return distance * div(p.scale, q.scale) + log(2 * q.scale)


@register_kl(Normal, Normal)
def _normals(p: Normal, q: Normal) -> Tensor:
    ratio = div(p.scale, q.scale)
    return 0.5 * (square(div(p.loc - q.loc, q.scale)) + (square(ratio) - 1)) - log(ratio)


@register_kl(Cauchy, Cauchy)
def _cauchys(p: Cauchy, q: Cauchy) -> Tensor:
    return log1p(div(square(p.loc - q.loc) + square(p.scale - q.scale), 4 * p.scale * q.scale))


@register_kl(Dirichlet, Dirichlet)
def _dirichlets(p: Dirichlet, q: Dirichlet) -> Tensor:
    tilt = torch.sum((p.concentration - q.concentration) * p._mean_log(), -1)
    return tilt + q._log_area() - p._log_area()


@register_kl(Gaussian, Gaussian)
def _gaussians(p: Gaussian, q: Gaussian) -> Tensor:
    if p.event_shape != q.event_shape:
        raise ValueError(f"the event shapes {p.event_shape} and {q.event_shape} differ")
    factor = p._unbroadcasted_scale_tril
    rank = max(len(p.batch_shape), len(q.batch_shape)) + 2
    columns = torch.movedim(
        torch.reshape(factor, (*[1] * (rank - factor.ndim), *factor.shape)), -1, 0
    )
    spread = torch.sum(q._squared_distance(columns), 0) - p.event_shape[0]
    return 0.5 * (spread + q._squared_distance(p.loc - q.loc) + q._log_det() - p._log_det())


def _weighted(p: Tensor, q: Tensor, log_ratio: Tensor) -> Tensor:
    """Return `p * log_ratio`: 0 for what p never draws, and infinite for what only p does."""
    is_regular = torch.logical_and(torch.ne(p, 0), torch.ne(q, 0))
    irregular = where(torch.eq(p, 0), torch.zeros_like(p), inf)
    return where(is_regular, p * where(is_regular, log_ratio, 0), irregular)


@register_kl(Categorical, Categorical)
@register_kl(OneHotCategorical, OneHotCategorical)
def _choices(p: Categorical, q: Categorical) -> Tensor:
    return torch.sum(_weighted(p.probs, q.probs, p.logits - q.logits), -1)


@register_kl(Bernoulli, Bernoulli)
def _coins(p: Any, q: Any) -> Tensor:
    heads = _weighted(p.probs, q.probs, softplus(-q.logits) - softplus(-p.logits))
    return heads + _weighted(1 - p.probs, 1 - q.probs, softplus(q.logits) - softplus(p.logits))


@register_kl(Binomial, Binomial)
def _binomials(p: Binomial, q: Binomial) -> Tensor:
    if torch.any(p.total_count < q.total_count):
        raise no_formula(p, q)
    return where(p.total_count > q.total_count, inf, p.total_count * _coins(p, q))


@register_kl(Geometric, Geometric)
def _geometrics(p: Geometric, q: Geometric) -> Tensor:
    return -log_chance(q.logits, 1, p.mean) - p.entropy()


@register_kl(Poisson, Poisson)
def _poissons(p: Poisson, q: Poisson) -> Tensor:
    return q.rate - p.rate + p.rate * (log(p.rate) - log(q.rate))


@register_kl(Bernoulli, Poisson)
def _coin_to_poisson(p: Bernoulli, q: Poisson) -> Tensor:
    return q.rate - p.probs * log(q.rate) - p.entropy()


register_kl(ContinuousBernoulli, Pareto)(_infinite)
register_kl(Poisson, Bernoulli)(_infinite)
register_kl(Poisson, Binomial)(_infinite)


@register_kl(HalfNormal, HalfNormal)
@register_kl(TransformedDistribution, TransformedDistribution)
def _transformed(p: TransformedDistribution, q: TransformedDistribution) -> Tensor:
    if p.transforms != q.transforms or p.event_shape != q.event_shape:
        raise no_formula(p, q)
    return kl_divergence(p.base_dist, q.base_dist)


@register_kl(Independent, Independent)
def _independents(p: Independent[Any], q: Independent[Any]) -> Tensor:
    if p.reinterpreted_batch_ndims != q.reinterpreted_batch_ndims:
        raise no_formula(p, q)
    return _sum_rightmost(kl_divergence(p.base_dist, q.base_dist), p.reinterpreted_batch_ndims)


@register_kl(ExponentialFamily, ExponentialFamily)
def _one_family(p: ExponentialFamily, q: ExponentialFamily) -> Tensor:
    if type(p) is not type(q):
        raise no_formula(p, q)
    return q._log_normalizer(*q._natural_params) - p._tangent_at(q._natural_params)


@register_kl(Wishart, Wishart)
def _between_wisharts(p: Wishart, q: Wishart) -> Tensor:
    return -q._mean_log_prob(p) - p.entropy()
