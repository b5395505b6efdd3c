"""Walking torch's graphs, and recomputing parts of them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from compat._typing import Tensor

# Their own backward leaves out how the saved mean and variance depend on the input.
_FLAWED = {
    "NativeLayerNormBackwardBackward0": "layer_norm",
    "NativeBatchNormBackwardBackward0": "batch_norm",
    "CudnnBatchNormBackwardBackward0": "batch_norm",
    "MiopenBatchNormBackwardBackward0": "batch_norm",
}


def flawed(nodes: Sequence[Any], inputs: Sequence[Tensor], /) -> str | None:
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


def checkpoint(
    run: Callable[[], Any], rerun: Callable[[], Any], inputs: Sequence[Tensor], /
) -> Any:
    from torch.utils.checkpoint import checkpoint as native

    passes = iter([run])
    # The inputs tell torch which device's autocast to restore.
    return native(
        lambda *_: next(passes, rerun)(), *inputs, use_reentrant=False, preserve_rng_state=False
    )
