"""The members of a tensor that concern its gradient."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from compat._devices.placement import device_of
from compat._dtypes import dtype_name
from compat._errors import GradError
from compat._grad import backprop, flags
from compat._models import hooks
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._typing import Tensor
from compat.torch._nodes import Node
from compat.torch._table import attribute, method


@method()
def backward(
    self: Tensor,
    gradient: Tensor | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    inputs: Tensor | Sequence[Tensor] | Mapping[str, Tensor] | None = None,
) -> None:
    inputs = list(inputs.values()) if isinstance(inputs, Mapping) else inputs
    backprop.accumulate([self], [gradient], inputs, retain_graph, create_graph)


@attribute()
def requires_grad(self: Tensor) -> bool:
    return adapter_of(self).grad.requires_grad(self)


@requires_grad.setter
def _set_requires_grad(self: Tensor, flag: bool) -> None:
    if not isinstance(flag, bool):
        raise GradError(f"requires_grad must be a bool, not {type(flag).__name__}")
    flags.set_requires_grad(self, flag)


@method()
def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
    return flags.set_requires_grad(self, requires_grad)


@attribute()
def is_leaf(self: Tensor) -> bool:
    return not flags.requires_grad(self) or bool(self.is_leaf)


@attribute()
def grad_fn(self: Tensor) -> Node | None:
    graph = adapter_of(self).graph
    native = graph.node_of(self) if flags.requires_grad(self) else None
    return None if native is None else Node(native, graph.identity(native))


@attribute("_grad")
def grad(self: Tensor) -> Tensor | None:
    return adapter_of(self).grad.gradient_of(self)


@grad.setter
def _set_grad(self: Tensor, gradient: Tensor | None) -> None:
    adapter = adapter_of(self)
    if gradient is not None:
        if not is_tensor(gradient):
            raise TypeError(f".grad must be a tensor or None, not {type(gradient).__name__}")
        require_same_framework(adapter, [gradient])
        if gradient is self:
            raise GradError("a tensor cannot be its own .grad. Assign a clone().")
        found, wanted = _describe(gradient), _describe(self)
        if found != wanted:
            raise GradError(
                "cannot assign a .grad of {} and shape {} on {} to a tensor of {} and shape {} "
                "on {}".format(*found, *wanted)
            )
    adapter.grad.set_gradient(self, gradient)


def _describe(x: Tensor) -> tuple[object, ...]:
    return dtype_name(x.dtype), tuple(x.shape), device_of(x)


def _require_gradients(x: Tensor, action: str) -> None:
    if not flags.requires_grad(x):
        raise GradError(f"cannot {action} a tensor that does not require grad")


@method()
def retain_grad(self: Tensor) -> None:
    _require_gradients(self, "retain the gradient of")
    if not self.is_leaf and not retains_grad.get(self):
        adapter_of(self).grad.retain_grad(self)


@attribute()
def retains_grad(self: Tensor) -> bool:
    return adapter_of(self).grad.retains_grad(self)


@method()
def register_hook(self: Tensor, hook: Callable[[Tensor], Tensor | None]) -> hooks.RemovableHandle:
    _require_gradients(self, "register a hook on")
    return hooks.add_hook(adapter_of(self).grad.hook_table(self), hook)


@method()
def register_post_accumulate_grad_hook(
    self: Tensor, hook: Callable[[Tensor], None]
) -> hooks.RemovableHandle:
    _require_gradients(self, "register a hook on")
    if not self.is_leaf:
        raise GradError("only a leaf accumulates gradients. Use register_hook on other tensors.")
    return hooks.add_hook(adapter_of(self).grad.accumulation_hook_table(self), hook)
