"""torch's autograd."""

from __future__ import annotations

import re
from collections import OrderedDict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import torch

from compat._grad import messages
from compat._typing import Tensor

from .creation import with_memory

if TYPE_CHECKING:
    from compat._contract.grad import Hooks

is_enabled = torch.is_grad_enabled
detach = torch.Tensor.detach
_is_batched = torch._C._functorch.is_batchedtensor


def set_enabled(flag: bool, /) -> None:
    torch._C._set_grad_enabled(flag)


def requires_grad(x: torch.Tensor, /) -> bool:
    if x.requires_grad:
        return True
    # Under vmap a tensor denies it, and its gradient would be taken for zero.
    return _is_batched(x) and requires_grad(torch._C._functorch.get_unwrapped(x))


def set_requires_grad(x: torch.Tensor, flag: bool, /) -> None:
    x.requires_grad_(flag)


def grad(
    outputs: Sequence[Tensor],
    inputs: Sequence[Tensor],
    grad_outputs: Sequence[Tensor],
    retain_graph: bool,
    create_graph: bool,
    /,
) -> Sequence[Tensor]:
    found: Sequence[Tensor] = torch.autograd.grad(
        outputs, inputs, grad_outputs, retain_graph, create_graph, allow_unused=True
    )
    return [None if gradient is None else with_memory(gradient) for gradient in found]


def backward(output: Tensor, gradient: Tensor, retain_graph: bool, /) -> None:
    output.backward(gradient, retain_graph)


def backward_from_all(
    outputs: Sequence[Tensor], grad_outputs: Sequence[Tensor], retain_graph: bool, /
) -> None:
    torch.autograd.backward(outputs, grad_outputs, retain_graph)


def explain(error: Exception, /) -> Exception | None:
    text = str(error)
    if type(error) in (TypeError, RuntimeError) and re.match(
        "expected (Variable|Tensor) or None", text
    ):
        return messages.bad_gradient("a Function", "it gave something that is no tensor")
    if type(error) not in (RuntimeError, NotImplementedError):
        return None
    if "backward through the graph a second time" in text:
        return messages.graph_freed()
    if "modified by an inplace operation" in text:
        return messages.changed_in_place()
    if bad := re.match(r"[Ff]unction (\w+?)Backward (returned .*)", text):
        return messages.bad_gradient(bad[1], f"it {bad[2]}")
    if missing := re.search(r"derivative for '?([\w:]+)'? is not implemented", text):
        return messages.missing_rule(missing[1])
    return None


def clear_grad(x: torch.Tensor, /) -> None:
    x.grad = None


def gradient_of(x: torch.Tensor, /) -> Tensor | None:
    return x.grad


def set_gradient(x: torch.Tensor, gradient: Tensor | None, /) -> None:
    x.grad = gradient


def accumulate(x: torch.Tensor, gradient: torch.Tensor, /) -> None:
    if not x.is_leaf and not x.retains_grad:
        x.retain_grad()
        x.grad = gradient.clone()
    elif x.is_leaf:
        x.grad = gradient.clone() if x.grad is None else x.grad + gradient
        for hook in list((x._post_accumulate_grad_hooks or {}).values()):
            hook(x)


def hook_table(x: torch.Tensor, /) -> Hooks:
    hooks: Hooks = OrderedDict()

    def run(gradient: Tensor) -> Tensor:
        for hook in list(hooks.values()):
            changed = hook(gradient)
            gradient = gradient if changed is None else changed
        return gradient

    cast("Any", x).register_hook(run)
    return hooks


def accumulation_hook_table(x: torch.Tensor, /) -> Hooks:
    hooks: Hooks = OrderedDict()

    def run(owner: Tensor) -> None:
        for hook in list(hooks.values()):
            hook(owner)

    cast("Any", x).register_post_accumulate_grad_hook(run)
    return hooks


def retain_grad(x: torch.Tensor, /) -> None:
    x.retain_grad()


def retains_grad(x: torch.Tensor, /) -> bool:
    return x.retains_grad


def assign(x: torch.Tensor, value: torch.Tensor, /) -> None:
    target = x.detach()
    if not torch.compiler.is_compiling() and torch._C._is_alias_of(target, value):  # type: ignore[attr-defined]
        value = value.clone()  # an overlapping copy is refused, or silently scrambled
    target.copy_(value)
