"""Walking torch's graphs, and recomputing parts of them."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

import torch

from compat._typing import Tensor

# Before torch 2.8 there is no way to ask.
_innermost_hooks: Callable[[bool], object] = getattr(
    torch._C._autograd, "_top_saved_tensors_default_hooks", lambda _: None
)
_PUSHES = torch.autograd.graph.saved_tensors_hooks.__enter__.__code__
_POPS = torch.autograd.graph.saved_tensors_hooks.__exit__.__code__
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
    except BaseException as error:
        _take_hooks_back(error, hooks)
        raise


def _take_hooks_back(error: BaseException, earlier: object) -> None:
    """torch's checkpoint pushes hooks in a generator, which a traceback may keep from popping."""
    frames = list(traceback.walk_tb(error.__traceback__))[1:]
    frames = list(takewhile(lambda entry: entry[0].f_globals is not globals(), frames))
    # Ctrl-C can also come just after the push, or just before the pop.
    is_parted = any(
        frame.f_code is (_POPS if line == frame.f_code.co_firstlineno else _PUSHES)
        for frame, line in frames
    )
    for frame, _ in frames:
        frame.clear()
    if is_parted and _innermost_hooks(True) is None:
        with suppress(RuntimeError):
            torch._C._autograd._pop_saved_tensors_default_hooks()
    while _innermost_hooks(True) not in (earlier, None):
        torch._C._autograd._pop_saved_tensors_default_hooks()
