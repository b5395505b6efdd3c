"""torch's autograd."""

from __future__ import annotations

import re
from collections.abc import Sequence

import torch

from compat._grad import messages
from compat._typing import Tensor

from .creation import with_memory

is_enabled = torch.is_grad_enabled
detach = torch.Tensor.detach


def set_enabled(flag: bool, /) -> None:
    torch._C._set_grad_enabled(flag)


def requires_grad(x: torch.Tensor, /) -> bool:
    return x.requires_grad


def set_requires_grad(x: torch.Tensor, flag: bool, /) -> None:
    x.requires_grad_(flag)


def grad(
    outputs: Sequence[Tensor],
    inputs: Sequence[Tensor],
    seeds: Sequence[Tensor],
    retain_graph: bool,
    create_graph: bool,
    /,
) -> Sequence[Tensor]:
    found: Sequence[Tensor] = torch.autograd.grad(
        outputs, inputs, seeds, retain_graph, create_graph, allow_unused=True
    )
    return [None if gradient is None else with_memory(gradient) for gradient in found]


def backward(output: Tensor, seed: Tensor, retain_graph: bool, /) -> None:
    output.backward(seed, retain_graph)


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


def assign(x: torch.Tensor, value: torch.Tensor, /) -> None:
    target = x.detach()
    if not torch.compiler.is_compiling() and torch._C._is_alias_of(target, value):  # type: ignore[attr-defined]
        value = value.clone()  # an overlapping copy is refused, or silently scrambled
    target.copy_(value)
