"""`vmap`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Literal

from compat._ops.promotion import constant
from compat._ops.random import restore_state, saved_state
from compat._ops.shapes import concat, moveaxis, narrow, stack, unstack
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import overridable
from compat._tree import map_with_prefix, tensors_in
from compat._typing import Tensor

Randomness = Literal["error", "different", "same"]


def vmap(f: Callable[..., Any], in_dims: Any = 0, out_dims: Any = 0) -> Callable[..., Any]:
    """Return a function that applies `f` to each slice of a batch, and stacks the results.

    `in_dims` is the batch axis of the positional arguments, and `out_dims` that of the results: a
    number, `None` for no such axis, or a tree of those. Keyword arguments are not mapped. Each
    slice draws its own random numbers.

    On torch this is one batched call, where torch can make one. Otherwise it is a loop, which may
    follow a failed try, so `f` should have no side effects.

    >>> import compat
    >>> rows = compat.asarray([[1.0, 2.0], [3.0, 4.0]])
    >>> compat.autograd.vmap(compat.vecdot)(rows, rows).tolist()
    [5.0, 25.0]
    """
    return batched(f, in_dims, out_dims, "different")


def batched(
    f: Callable[..., Any], in_dims: Any, out_dims: Any, randomness: Randomness
) -> Callable[..., Any]:
    @wraps(f, updated=())
    def mapped(*args: Any, **kwargs: Any) -> Any:
        batches = _batches(args, in_dims)
        last: list[Any] = []

        def on_slices(*slices: Tensor) -> list[Tensor]:
            supply = iter(slices)
            given = map_with_prefix(
                lambda x, dim: x if dim is None else next(supply), args, in_dims
            )
            last[:] = [f(*given, **kwargs)]
            return [y for y, _ in _mapped_leaves(last[0], out_dims, "out_dims")]

        stacked = iter(over_first_axis(on_slices, batches, randomness))
        return map_with_prefix(
            lambda y, dim: y if dim is None else _moved(next(stacked), 0, dim), last[0], out_dims
        )

    return mapped


def _moved(x: Tensor, source: int, destination: int) -> Tensor:
    return x if source == destination else moveaxis(x, source, destination)


def _mapped_leaves(tree: Any, dims: Any, role: str) -> list[tuple[Tensor, int]]:
    tensors_in(tree)  # refuses cycles
    pairs: list[tuple[Tensor, int]] = []

    def note(leaf: Any, dim: Any) -> Any:
        if dim is not None:
            if not isinstance(dim, int):
                raise ValueError(f"{role} holds integers and None, not {dim!r}")
            if not is_tensor(leaf):
                raise ValueError(
                    f"vmap cannot map over a {type(leaf).__name__}. Give it None in {role}."
                )
            pairs.append((leaf, dim))
        return leaf

    map_with_prefix(note, tree, dims)
    return pairs


def _batches(args: tuple[Any, ...], in_dims: Any) -> list[Tensor]:
    """Return the mapped tensors, each with its batch axis first."""
    pairs = _mapped_leaves(args, in_dims, "in_dims")
    if not pairs:
        raise ValueError("vmap needs at least one positional tensor with an axis in in_dims")
    for x, dim in pairs:
        if not -x.ndim <= dim < x.ndim:
            raise ValueError(f"in_dims names axis {dim} of a tensor of shape {tuple(x.shape)}")
    sizes = [x.shape[dim] for x, dim in pairs]
    if len(set(sizes)) > 1:
        raise ValueError(f"vmap needs the same size along every mapped axis, not {sizes}")
    return [_moved(x, dim, 0) for x, dim in pairs]


@overridable
def over_first_axis(
    f: Callable[..., list[Tensor]], batches: Sequence[Tensor], randomness: Randomness
) -> list[Tensor]:
    if batches[0].shape[0] == 0:  # one slice of ones tells the shapes of the results
        padded = [concat([x, constant(x, 1, (1, *x.shape[1:]))]) for x in batches]
        return [narrow(y, 0, 0, 0) for y in over_first_axis(f, padded, randomness)]
    adapter = adapter_of(batches[0])
    state = saved_state(adapter) if randomness == "same" else None
    results = []
    for slices in zip(*[unstack(x) for x in batches], strict=True):
        if state:
            restore_state(adapter, state)
        results.append(f(*slices))
    return [stack(list(column)) for column in zip(*results, strict=True)]
