"""`torch.optim.optimizer`, with the private helpers that optimizers written for torch import."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from compat._dtypes import COMPLEX, default_dtype, dtype_name, native_dtype
from compat._grad.modes import set_grad_enabled
from compat._models.hooks import Hook, RemovableHandle, add_hook
from compat._ops.promotion import category_of
from compat._optim import hooks
from compat._optim.optimizer import Optimizer as Optimizer, Params, Required
from compat._registry.dispatch import is_tensor
from compat._typing import DType, Tensor
from compat.torch._modules import complete
from compat.torch._table import FUNCTIONS

ParamsT: TypeAlias = Params
StateDict: TypeAlias = dict[str, Any]
_RequiredParameter = Required
required = Required()
_global_optimizer_pre_hooks = hooks.global_pre_hooks
_global_optimizer_post_hooks = hooks.global_post_hooks

# Libraries build their docstrings from these.
_params_doc = "params: the tensors to optimize, or dicts that describe groups of them"
_foreach_doc = "foreach: whether to update many tensors with each kernel"
_fused_doc = "fused: whether to do the whole update with one kernel"
_capturable_doc = "capturable: whether a step may be captured in a device graph"
_differentiable_doc = "differentiable: whether gradients flow through a step"
_maximize_doc = "maximize: whether to raise the objective instead of lowering it"


def register_optimizer_step_pre_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(optimizer, args, kwargs)` before the step of every optimizer."""
    return add_hook(hooks.global_pre_hooks, hook)


def register_optimizer_step_post_hook(hook: Hook) -> RemovableHandle:
    """Call `hook(optimizer, args, kwargs)` after the step of every optimizer."""
    return add_hook(hooks.global_post_hooks, hook)


def _use_grad_for_differentiable(func: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(func)
    def step(self: Optimizer, *args: Any, **kwargs: Any) -> Any:
        with set_grad_enabled(bool(self.defaults.get("differentiable"))):
            return func(self, *args, **kwargs)

    return step


def _disable_dynamo_if_unsupported(single_tensor_fn: object = None) -> Callable[[Any], Any]:
    return lambda function: function


def _get_value(x: Any) -> Any:
    return x.item() if is_tensor(x) else x


def _to_scalar(x: Any) -> Any:
    return FUNCTIONS["squeeze"](x) if is_tensor(x) else x


def _stack_if_compiling(x: Any) -> Any:
    return x


def _get_scalar_dtype(is_fused: bool | None = None) -> DType:
    wide = dtype_name(default_dtype()) == "float64" and not is_fused
    return native_dtype("float64" if wide else "float32")


def _get_capturable_supported_devices(supports_xla: bool = True) -> list[str]:
    return ["cuda", "xpu"]


def _default_to_fused_or_foreach(
    params: Sequence[Tensor], differentiable: bool, use_fused: bool = False
) -> tuple[bool, bool]:
    """Choose neither: here `_foreach_*` is a loop, and gains nothing."""
    return False, False


def _view_as_real(params: list[Tensor], *state_and_grads: list[Tensor]) -> None:
    for position in [i for i, x in enumerate(params) if category_of(x) == COMPLEX]:
        for tensors in (params, *state_and_grads):
            tensors[position] = FUNCTIONS["view_as_real"](tensors[position])


__getattr__ = complete(__name__)
