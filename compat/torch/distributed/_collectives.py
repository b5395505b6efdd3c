"""torch's collectives, all from a reduction, a broadcast and a gather.

Each is complete when it returns, with `async_op` too. Those that have one receiver send to all.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from enum import Enum
from typing import Any, TypeAlias

from compat._distributed import collectives
from compat._grad.modes import no_grad
from compat._ops import aliasing, shapes
from compat._ops.checks import count_of
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor
from compat.torch._table import FUNCTIONS
from compat.torch.distributed._groups import ProcessGroup, get_rank, get_world_size, require_world

__all__ = [
    "ReduceOp",
    "Work",
    "all_gather",
    "all_gather_into_tensor",
    "all_gather_object",
    "all_reduce",
    "all_to_all",
    "barrier",
    "broadcast",
    "broadcast_object_list",
    "gather",
    "gather_object",
    "monitored_barrier",
    "reduce",
    "reduce_scatter",
    "reduce_scatter_tensor",
    "scatter",
    "scatter_object_list",
]
Group: TypeAlias = ProcessGroup | None


class ReduceOp(Enum):
    """How the ranks' values are combined."""

    SUM, AVG, PRODUCT, MIN, MAX = "sum", "mean", "prod", "min", "max"
    BAND, BOR, BXOR = "bitwise_and", "bitwise_or", "bitwise_xor"


ReduceOp.RedOpType = ReduceOp  # type: ignore[attr-defined]  # torch's name for the members' type


class Work:
    """The handle of a collective, which has already ended."""

    def wait(self, timeout: object = None) -> bool:
        return True

    def is_completed(self) -> bool:
        return True


def _copy(x: Tensor) -> Tensor:
    creation = adapter_of(x).creation
    return creation.clone(creation.dense(x))


@no_grad
def _deliver(targets: Sequence[Tensor], values: Sequence[Tensor], async_op: bool) -> Work | None:
    """Write the results, so that views see them. Only now may a rank raise for itself."""
    needed, given = ([count_of(x.shape) for x in tensors] for tensors in (values, targets))
    if needed != given:
        raise ValueError(f"the outputs must have {needed} elements, and have {given}")
    for target, value in zip(targets, values, strict=True):
        aliasing.write(target, shapes.reshape(value, tuple(target.shape)))
    return Work() if async_op else None


def _root(rank: int | None, group_rank: int | None, group: Group) -> int:
    root, size = rank or group_rank or 0, get_world_size(group)
    if not 0 <= root < size:
        raise ValueError(f"expected a rank from 0 to {size - 1}, not {root}")
    return root


def _reduced(x: Tensor, op: ReduceOp, group: Group) -> Tensor:
    require_world(group)
    if (name := ReduceOp(op).value).startswith("bitwise"):
        return functools.reduce(FUNCTIONS[name], collectives.all_gather(x))
    return collectives.all_reduce(_copy(x), name)


def _gathered(x: Tensor, group: Group) -> list[Tensor]:
    require_world(group)
    return collectives.all_gather(x)


def _stacked(parts: Sequence[Tensor] | None, group: Group) -> Tensor:
    if parts is None or len(parts) != get_world_size(group):
        raise ValueError(f"expected one tensor for each of {get_world_size(group)} ranks")
    return shapes.stack(parts)


def barrier(
    group: Group = None, async_op: bool = False, device_ids: object = None, timeout: object = None
) -> Work | None:
    """Wait for every rank, for as long as the group's own timeout allows."""
    require_world(group)
    collectives.barrier()
    return _deliver([], [], async_op)


def monitored_barrier(
    group: Group = None, timeout: object = None, wait_all_ranks: bool = False
) -> None:
    barrier(group)


def all_reduce(
    tensor: Tensor, op: ReduceOp = ReduceOp.SUM, group: Group = None, async_op: bool = False
) -> Work | None:
    return _deliver([tensor], [_reduced(tensor, op, group)], async_op)


def reduce(
    tensor: Tensor,
    dst: int | None = None,
    op: ReduceOp = ReduceOp.SUM,
    group: Group = None,
    async_op: bool = False,
    group_dst: int | None = None,
) -> Work | None:
    receives = _root(dst, group_dst, group) == get_rank()
    return _deliver([tensor] * receives, [_reduced(tensor, op, group)] * receives, async_op)


def broadcast(
    tensor: Tensor,
    src: int | None = None,
    group: Group = None,
    async_op: bool = False,
    group_src: int | None = None,
) -> Work | None:
    value = collectives.broadcast(_copy(tensor), _root(src, group_src, group))
    return _deliver([tensor], [value], async_op)


def all_gather(
    tensor_list: list[Tensor], tensor: Tensor, group: Group = None, async_op: bool = False
) -> Work | None:
    return _deliver(tensor_list, _gathered(tensor, group), async_op)


def all_gather_into_tensor(
    output_tensor: Tensor, input_tensor: Tensor, group: Group = None, async_op: bool = False
) -> Work | None:
    return _deliver([output_tensor], [shapes.stack(_gathered(input_tensor, group))], async_op)


def gather(
    tensor: Tensor,
    gather_list: list[Tensor] | None = None,
    dst: int | None = None,
    group: Group = None,
    async_op: bool = False,
    group_dst: int | None = None,
) -> Work | None:
    receives = _root(dst, group_dst, group) == get_rank()
    return _deliver(gather_list or [], _gathered(tensor, group) * receives, async_op)


def scatter(
    tensor: Tensor,
    scatter_list: list[Tensor] | None = None,
    src: int | None = None,
    group: Group = None,
    async_op: bool = False,
    group_src: int | None = None,
) -> Work | None:
    root = _root(src, group_src, group)
    parts = scatter_list if root == get_rank() else [tensor] * get_world_size()
    whole = collectives.broadcast(_copy(_stacked(parts, group)), root)
    return _deliver([tensor], [whole[get_rank()]], async_op)


def reduce_scatter(
    output: Tensor,
    input_list: list[Tensor],
    op: ReduceOp = ReduceOp.SUM,
    group: Group = None,
    async_op: bool = False,
) -> Work | None:
    return reduce_scatter_tensor(output, _stacked(input_list, group), op, group, async_op)


def reduce_scatter_tensor(
    output: Tensor,
    input: Tensor,
    op: ReduceOp = ReduceOp.SUM,
    group: Group = None,
    async_op: bool = False,
) -> Work | None:
    parts = shapes.reshape(_reduced(input, op, group), (get_world_size(), -1))
    return _deliver([output], [parts[get_rank()]], async_op)


def all_to_all(
    output_tensor_list: list[Tensor],
    input_tensor_list: list[Tensor],
    group: Group = None,
    async_op: bool = False,
) -> Work | None:
    """Send each rank its own part. All parts have one shape."""
    everything = _gathered(_stacked(input_tensor_list, group), group)
    return _deliver(output_tensor_list, [parts[get_rank()] for parts in everything], async_op)


def _objects(obj: object, group: Group) -> list[Any]:
    require_world(group)
    return collectives.all_gather_object(obj)


def _fill(target: list[Any], values: Sequence[Any]) -> None:
    if len(target) != len(values):
        raise ValueError(f"the list must have {len(values)} items, and has {len(target)}")
    target[:] = values


def all_gather_object(object_list: list[Any], obj: object, group: Group = None) -> None:
    _fill(object_list, _objects(obj, group))


def gather_object(
    obj: object,
    object_gather_list: list[Any] | None = None,
    dst: int | None = None,
    group: Group = None,
    group_dst: int | None = None,
) -> None:
    root, found = _root(dst, group_dst, group), _objects(obj, group)
    if root == get_rank():
        _fill([] if object_gather_list is None else object_gather_list, found)


def _from_root(obj: object, root: int, group: Group) -> Any:
    return _objects(obj if root == get_rank() else None, group)[root]


def broadcast_object_list(
    object_list: list[Any],
    src: int | None = None,
    group: Group = None,
    device: object = None,
    group_src: int | None = None,
) -> None:
    root = _root(src, group_src, group)
    found = _from_root(object_list, root, group)
    if root != get_rank():
        _fill(object_list, found)


def scatter_object_list(
    scatter_object_output_list: list[Any],
    scatter_object_input_list: list[Any] | None = None,
    src: int | None = None,
    group: Group = None,
    group_src: int | None = None,
) -> None:
    found = _from_root(scatter_object_input_list, _root(src, group_src, group), group)
    scatter_object_output_list[0] = found[get_rank()]
