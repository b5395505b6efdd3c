"""Paddle's parameters."""

from __future__ import annotations

from copy import deepcopy
from functools import cached_property
from importlib import import_module
from typing import Any

import paddle
from paddle.base.framework import EagerParamBase

from compat._dtypes import dtype_name
from compat._typing import Tensor


class Parameter(EagerParamBase):  # type: ignore[misc]
    """Paddle's own comes back from a pickle as a plain tensor, and keeps its defaults in `vars`."""

    regularizer = do_model_average = _init_func = _init_op_creator = None
    need_clip, is_distributed = True, False
    __setattr__ = paddle.Tensor.__setattr__

    @cached_property
    def optimize_attr(self) -> dict[str, float]:
        return {"learning_rate": 1.0}

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        public = import_module("compat.nn").Parameter  # a name that will last
        return public, (self.detach(), not self.stop_gradient), _own_attributes(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        copy = memo[id(self)] = parameter_of_class(type(self), self.detach().clone())
        copy.stop_gradient = self.stop_gradient
        copy.__dict__.update(deepcopy(_own_attributes(self), memo))
        return copy


def _own_attributes(x: Tensor) -> dict[str, Any]:
    return {key: a for key, a in vars(x).items() if not key.startswith("_compat_")}


def parameter(data: Tensor, /) -> Tensor:
    return parameter_of_class(Parameter, data)


def parameter_of_class(cls: type[Any], data: Tensor, /) -> Tensor:
    made = EagerParamBase.__new__(cls)
    EagerParamBase.__init__(made, list(data.shape), dtype_name(data.dtype), trainable=False)
    made.__dict__.clear()
    _rebind(made, data)
    return made


def is_parameter(x: object, /) -> bool:
    return isinstance(x, EagerParamBase)


def _rebind(x: Tensor, data: Tensor) -> None:
    if 0 in data.shape:  # which Paddle takes for a tensor without data, and will not share
        x.get_tensor()._share_data_with(data.get_tensor())
    else:
        data.detach()._share_underline_tensor_to(x)


def replace_data(x: Tensor, data: Tensor, gradient: Tensor | None, /) -> None:
    _rebind(x, data)
    if gradient is not None:
        with paddle.no_grad():
            x._grad_ivar().get_tensor()._share_data_with(gradient.get_tensor())
