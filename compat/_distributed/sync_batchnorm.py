"""Batch norm with the statistics of all ranks."""

from __future__ import annotations

import math
from typing import Any

from compat._distributed.collectives import all_reduce
from compat._distributed.group import get_world_size
from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._grad.function import Function
from compat._grad.higher_order import mode
from compat._models.layers.batchnorm import _BatchNorm
from compat._ops import nn as F, reductions
from compat._ops.conversion import assign
from compat._ops.datatypes import astype, result_type
from compat._ops.elementwise import add, divide, multiply, rsqrt, square, subtract
from compat._ops.promotion import constant
from compat._ops.shapes import reshape
from compat._registry.dispatch import adapter_of
from compat._registry.selection import use_backend
from compat._typing import DeviceLike, DType, Tensor


class _SumOverRanks(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        return all_reduce(adapter_of(x).creation.clone(x))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return _SumOverRanks.apply(gradient)


def _batch_norm(
    input: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor,
    bias: Tensor,
    training: bool,
    momentum: float,
    eps: float,
) -> Tensor:
    """`functional.batch_norm` of the ranks' inputs taken as one batch."""
    x = astype(input, result_type(input.dtype, "float32"), copy=False)
    others, per_channel = (0, *range(2, x.ndim)), (-1, *[1] * (x.ndim - 2))
    own_count = math.prod([x.shape[axis] for axis in others])
    count = astype(all_reduce(constant(x, own_count, (), "int64")), x.dtype)

    def mean_of(values: Tensor) -> Tensor:
        return divide(_SumOverRanks.apply(reductions.sum(values, axis=others)), count)

    mean = mean_of(x)
    centred = subtract(x, reshape(mean, per_channel))
    variance = mean_of(square(centred))
    if running_mean is not None and not mode.recomputing:
        unbiased = multiply(variance, divide(count, subtract(count, 1)))
        for running, found in ((running_mean, mean), (running_var, unbiased)):
            assign(running, add(multiply(running, 1 - momentum), multiply(detach(found), momentum)))
    scale = rsqrt(add(variance, eps))
    y = multiply(
        centred, reshape(scale if weight is None else multiply(scale, weight), per_channel)
    )
    y = y if bias is None else add(y, reshape(bias, per_channel))
    return astype(y, input.dtype, copy=False)


class SyncBatchNorm(_BatchNorm):
    """In training, normalises with the statistics of all ranks' batches. Each rank must call it."""

    _compat_ranks = tuple(range(2, 10))

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
        device: DeviceLike = None,
        dtype: DType = None,
        *,
        bias: bool = True,
    ) -> None:
        settings = eps, momentum, affine, track_running_stats
        super().__init__(num_features, *settings, device, dtype, bias=bias)
        self.process_group = process_group

    def _compat_function(self, *args: Any) -> Tensor:
        if not self.training or get_world_size() == 1:
            return F.batch_norm(*args)
        if self.process_group is not None and self.process_group.size() != get_world_size():
            raise UnsupportedError("SyncBatchNorm works over all ranks. Leave out process_group.")
        return _batch_norm(*args)

    @classmethod
    def convert_sync_batchnorm(cls, module: Any, process_group: Any = None) -> Any:
        """Return `module` with each batch norm replaced by one of these, with the same tensors."""
        if not isinstance(module, _BatchNorm):
            for name, child in list(module.named_children()):
                setattr(module, name, cls.convert_sync_batchnorm(child, process_group))
            return module
        settings = module.eps, module.momentum, module.affine, module.track_running_stats
        with use_backend(module._compat_backend):
            made = cls(module.num_features, *settings, process_group)
        for table in ("_parameters", "_buffers", "_modules"):
            getattr(made, table).update(getattr(module, table))
        return made.train(module.training)
