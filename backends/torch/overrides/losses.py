"""torch's own losses."""

from __future__ import annotations

from typing import Any

import torch
from torch.nn import functional

from compat._ops import nn
from compat._ops.nn.reducing import chosen

from ..dtypes import is_readable
from ._trying import Kernel, is_mixed, tried

_kernels: Any = torch._C._nn  # past the wrappers of torch.nn.functional
_REDUCTIONS = {"none": 0, "mean": 1, "sum": 2}


def _loss(function: Kernel, *, repeatable: bool = True) -> None:
    """torch warns of `size_average` and `reduce`, so they are turned into `reduction`."""
    kernel, names = getattr(functional, function.__name__), function.__code__.co_varnames
    average, reduce, reduction = [names.index(n) for n in ("size_average", "reduce", "reduction")]

    @tried(function, repeatable=repeatable, promotes=True)
    def call(*given: Any) -> Any:
        arguments = list(given)
        arguments[reduction] = chosen(given[average], given[reduce], given[reduction])
        arguments[average] = arguments[reduce] = None
        return kernel(*arguments)


_function: Kernel
for _function in (
    *(nn.poisson_nll_loss, nn.margin_ranking_loss, nn.hinge_embedding_loss),
    *(nn.cosine_embedding_loss, nn.triplet_margin_loss),
):
    _loss(_function)
for _function in (
    *(nn.soft_margin_loss, nn.multilabel_soft_margin_loss),
    *(nn.multi_margin_loss, nn.multilabel_margin_loss),
):
    _loss(_function, repeatable=False)


def _code(size_average: Any, reduce: Any, reduction: str) -> Any:
    """Return the number for a reduction, or `None`, which a kernel refuses."""
    return _REDUCTIONS.get(chosen(size_average, reduce, reduction))


def _are_alike(x: Any, target: Any) -> bool:
    return bool(x.shape == target.shape and x.dtype == target.dtype)


def _are_constant(*weights: Any) -> bool:
    """torch gives a loss's weights no gradient."""
    return not any([weight is not None and weight.requires_grad for weight in weights])


def _over_classes(kernel: Kernel, x: Any, target: Any, weight: Any, *options: Any) -> Any:
    """On the CPU these kernels sum in 16 bits, and overflow, unless autocast widens them."""
    if x.element_size() >= 4 or not x.is_cpu or torch.is_autocast_enabled("cpu"):
        return kernel(x, target, weight, *options)
    if is_mixed(x, (weight,)):
        return NotImplemented
    target = target.float() if target.is_floating_point() else target
    return kernel(x.float(), target, None if weight is None else weight.float(), *options).to(
        x.dtype
    )


@tried(nn.nll_loss)
def nll_loss(
    x: Any, target: Any, weight: Any, average: Any, ignored: int, reduce: Any, reduction: str
) -> Any:
    code = _code(average, reduce, reduction)
    return _over_classes(_kernels.nll_loss_nd, x, target, weight, code, ignored)


@tried(nn.ctc_loss, repeatable=False)
def ctc_loss(x: Any, targets: Any, durations: Any, lengths: Any, *options: Any) -> Any:
    if is_readable(targets):  # the kernel would read stray memory for a label out of range
        is_bad = (targets < 0) | (targets >= x.shape[-1])
        if targets.ndim == 2:
            is_bad &= torch.arange(targets.shape[1], device="cpu") < torch.as_tensor(
                lengths, device="cpu"
            ).reshape(-1, 1)
        if is_bad.any():
            return NotImplemented
    return functional.ctc_loss(x, targets, durations, lengths, *options)


@tried(nn.cross_entropy)
def cross_entropy(
    x: Any,
    target: Any,
    weight: Any,
    average: Any,
    ignored: int,
    reduce: Any,
    reduction: str,
    smoothing: float,
) -> Any:
    if smoothing < 0 or (target.is_floating_point() and is_mixed(x, (target, weight))):
        return NotImplemented
    code = _code(average, reduce, reduction)
    return _over_classes(_kernels.cross_entropy_loss, x, target, weight, code, ignored, smoothing)


@tried(nn.mse_loss)
def mse_loss(x: Any, target: Any, average: Any, reduce: Any, reduction: str, weight: Any) -> Any:
    if weight is not None or not _are_alike(x, target):
        return NotImplemented
    return _kernels.mse_loss(x, target, _code(average, reduce, reduction))


@tried(nn.l1_loss)
def l1_loss(x: Any, target: Any, average: Any, reduce: Any, reduction: str, weight: Any) -> Any:
    if weight is not None or not _are_alike(x, target):
        return NotImplemented
    return _kernels.l1_loss(x, target, _code(average, reduce, reduction))


@tried(nn.smooth_l1_loss)
def smooth_l1_loss(
    x: Any, target: Any, average: Any, reduce: Any, reduction: str, beta: float
) -> Any:
    if not (beta > 0 and _are_alike(x, target)):
        return NotImplemented
    return _kernels.smooth_l1_loss(x, target, _code(average, reduce, reduction), beta)


@tried(nn.huber_loss)
def huber_loss(x: Any, target: Any, reduction: str, delta: float, weight: Any) -> Any:
    if not _are_alike(x, target):
        return NotImplemented
    if weight is None:
        return _kernels.huber_loss(x, target, _REDUCTIONS.get(reduction), delta)
    if not _are_alike(x, weight) or reduction not in _REDUCTIONS:
        return NotImplemented
    dtype = x.dtype
    if x.element_size() < 4:  # which is rounded once, at the end
        if torch.is_autocast_enabled(x.device.type):
            return NotImplemented
        x, target, weight = x.float(), target.float(), weight.float()
    losses = _kernels.huber_loss(x, target, 0, delta) * weight
    return (losses if reduction == "none" else getattr(losses, reduction)()).to(dtype)


@tried(nn.kl_div, promotes=True)
def kl_div(x: Any, target: Any, average: Any, reduce: Any, reduction: str, log_target: bool) -> Any:
    if chosen(average, reduce, reduction) == "batchmean":
        return functional.kl_div(x, target, reduction="batchmean", log_target=log_target)
    return torch.kl_div(x, target, _code(average, reduce, reduction), log_target=log_target)


@tried(nn.binary_cross_entropy, repeatable=False)
def binary_cross_entropy(
    x: Any, target: Any, weight: Any, average: Any, reduce: Any, reduction: str
) -> Any:
    if not _are_constant(weight) or is_mixed(x, (weight,)):
        return NotImplemented
    return functional.binary_cross_entropy(
        x, target, weight, reduction=chosen(average, reduce, reduction)
    )


@tried(nn.binary_cross_entropy_with_logits, repeatable=False, promotes=True)
def binary_cross_entropy_with_logits(
    x: Any, target: Any, weight: Any, average: Any, reduce: Any, reduction: str, pos_weight: Any
) -> Any:
    if not (_are_alike(x, target) and _are_constant(weight, pos_weight)):
        return NotImplemented
    code = _code(average, reduce, reduction)
    return torch.binary_cross_entropy_with_logits(x, target, weight, pos_weight, code)
