"""Turning samples into tensors, and lists of samples into batches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, MutableMapping, MutableSequence, Sequence
from copy import copy
from typing import Any, TypeAlias

import numpy as np

from compat._devices.spec import CPU
from compat._ops.conversion import asarray
from compat._ops.shapes import stack
from compat._registry.dispatch import Tensor

CollateMap: TypeAlias = dict[Any, Callable[..., Any]]


def default_convert(data: Any) -> Any:
    """Return one sample with tensors in place of its NumPy numbers and arrays."""
    if isinstance(data, (np.ndarray, np.generic)):
        return asarray(data, device=CPU) if data.dtype.kind in "biufc" else data
    if isinstance(data, Mapping):
        return _rebuilt(data, [default_convert(data[key]) for key in data])
    if isinstance(data, Sequence) and not isinstance(data, (str, bytes)):
        return _rebuilt(data, [default_convert(item) for item in data])
    return data


def default_collate(batch: Any) -> Any:
    """Return a list of samples as one batch: tensors, arrays and numbers gain a first axis.

    Mappings and sequences keep their layout, but a plain tuple becomes a list. Strings stay as they
    are. Python floats become float64.

    >>> from compat.data import default_collate
    >>> batch = default_collate([{"id": 1, "name": "a"}, {"id": 2, "name": "b"}])
    >>> batch["id"].tolist(), batch["name"]
    ([1, 2], ['a', 'b'])
    """
    return collate(batch, collate_fn_map=default_collate_fn_map)


def collate(batch: Any, *, collate_fn_map: CollateMap | None = None) -> Any:
    """Collate with the function that `collate_fn_map` has for each leaf's type."""
    first, functions = batch[0], collate_fn_map or {}
    function = functions.get(type(first)) or next(
        (function for kind, function in functions.items() if isinstance(first, kind)), None
    )
    if function is not None:
        return function(batch, collate_fn_map=collate_fn_map)
    columns: list[Sequence[Any]]
    if isinstance(first, Mapping):
        columns = [[sample[key] for sample in batch] for key in first]
    elif isinstance(first, Sequence) and not isinstance(first, str):
        _require_alike("lengths", [len(sample) for sample in batch])
        columns = list(zip(*batch, strict=True))
    else:
        raise _cannot_collate(type(first).__name__)
    return _rebuilt(first, [collate(column, collate_fn_map=collate_fn_map) for column in columns])


def _rebuilt(container: Any, values: list[Any]) -> Any:
    """Return `values` in the type of `container` if it can be built, or else in a dict or list."""
    kind, is_mapping = type(container), isinstance(container, Mapping)
    if isinstance(container, tuple):
        return kind(*values) if hasattr(container, "_fields") else values
    plain = dict(zip(container, values, strict=True)) if is_mapping else values
    if kind is type(plain):
        return plain
    try:
        if not isinstance(container, (MutableMapping, MutableSequence)):
            return kind(plain)
        rebuilt = copy(container)  # which keeps its attributes
        for key, value in plain.items() if isinstance(plain, dict) else enumerate(plain):
            rebuilt[key] = value
    except TypeError:
        return plain
    return rebuilt


def _cannot_collate(what: object) -> TypeError:
    return TypeError(
        f"a sample holds {what}, but default_collate takes tensors, NumPy arrays of numbers, "
        "numbers, strings, mappings and sequences. Convert it, or give the loader a collate_fn."
    )


def _require_alike(what: str, found: Sequence[object]) -> None:
    for position, value in enumerate(found):
        if value != found[0]:
            raise RuntimeError(
                f"the samples of a batch must have equal {what}, but sample 0 has {found[0]} and "
                f"sample {position} has {value}. Give the loader a collate_fn that pads them."
            )


def collate_tensor_fn(batch: Any, *, collate_fn_map: CollateMap | None = None) -> Any:
    """Stack tensors."""
    try:
        return stack(list(batch))
    except ValueError:
        _require_alike("shapes", [tuple(x.shape) for x in batch])
        raise


def collate_numpy_array_fn(batch: Any, *, collate_fn_map: CollateMap | None = None) -> Any:
    """Stack NumPy arrays or scalars into a tensor."""
    if batch[0].dtype.kind not in "biufc":
        raise _cannot_collate(f"an array of {batch[0].dtype}")
    _require_alike("shapes", [np.shape(array) for array in batch])
    return asarray(np.array(batch), device=CPU)


def collate_float_fn(batch: Any, *, collate_fn_map: CollateMap | None = None) -> Any:
    """Make a float64 tensor."""
    return asarray(list(batch), dtype="float64", device=CPU)


def collate_int_fn(batch: Any, *, collate_fn_map: CollateMap | None = None) -> Any:
    """Make a tensor of integers or bools."""
    return asarray(list(batch), device=CPU)


def collate_str_fn(batch: Any, *, collate_fn_map: CollateMap | None = None) -> Any:
    """Leave strings as they are."""
    return batch


default_collate_fn_map: CollateMap = {
    Tensor: collate_tensor_fn,
    (np.ndarray, np.bool_, np.number): collate_numpy_array_fn,
    float: collate_float_fn,
    int: collate_int_fn,
    str: collate_str_fn,
    bytes: collate_str_fn,
}
"""What `default_collate` does with each type. Add an entry to teach it another."""
