"""Walking torch's graphs, and recomputing parts of them."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import torch

from compat._typing import Tensor

# Before torch 2.8 there is no way to ask.
_innermost_hooks: Callable[[bool], object] = getattr(
    torch._C._autograd, "_top_saved_tensors_default_hooks", lambda _: None
)
# Their own backward leaves out how the saved mean and variance depend on the input.
_FLAWED = {
    "NativeLayerNormBackwardBackward0": "layer_norm",
    "NativeBatchNormBackwardBackward0": "batch_norm",
    "CudnnBatchNormBackwardBackward0": "batch_norm",
    "MiopenBatchNormBackwardBackward0": "batch_norm",
}


def flawed(
    nodes: Sequence[Any], outputs: Sequence[Tensor], inputs: Sequence[Tensor], /
) -> str | None:
    return next((_FLAWED[name] for node in nodes if (name := node.name()) in _FLAWED), None)


def node_of(x: Tensor, /) -> Any:
    return x.grad_fn


def identity(node: Any, /) -> Hashable:
    return id(node)


def parents(node: Any, /) -> Iterable[Any]:
    return [parent for parent, _ in node.next_functions if not hasattr(parent, "variable")]


def leaves(node: Any, /) -> Iterable[Hashable]:
    return [id(p.variable) for p, _ in node.next_functions if hasattr(p, "variable")]


def leaf_identity(x: Tensor, /) -> Hashable:
    return id(x)


def version(x: Tensor, /) -> int:
    return int(x._version)


def snapshot(x: Tensor, /) -> Tensor:
    return x


def leaf_tensors(nodes: Sequence[Any], /) -> list[Tensor]:
    found = [p.variable for node in nodes for p, _ in node.next_functions if hasattr(p, "variable")]
    return list({id(x): x for x in found}.values())


def checkpoint(
    run: Callable[[], Any], rerun: Callable[[], Any], inputs: Sequence[Tensor], /
) -> Any:
    from torch.utils.checkpoint import checkpoint as native

    passes, hooks = iter([run]), _innermost_hooks(True)
    try:
        # The inputs tell torch which device's autocast to restore.
        return native(
            lambda *_: next(passes, rerun)(), *inputs, use_reentrant=False, preserve_rng_state=False
        )
    except KeyboardInterrupt as interrupt:
        # It may have come between the push of torch's hooks and the block that pops them. They
        # belong to a generator in the frames of the traceback, which would pop them when freed.
        traceback.clear_frames(interrupt.__traceback__)
        while _innermost_hooks(True) not in (hooks, None):
            torch._C._autograd._pop_saved_tensors_default_hooks()
        raise
