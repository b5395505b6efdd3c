"""The dtypes that layer functions compute in, and the checks that they share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from compat._dtypes import CATEGORY, HALVES, name_of
from compat._ops.checks import UNKNOWN, as_ints, known
from compat._ops.promotion import ONLY_FLOATING, Domain, cast, promoted
from compat._ops.shapes import expand_dims, squeeze
from compat._registry.dispatch import adapter_of, require_same_framework
from compat._typing import Shape, ShapeLike, Tensor


def alike(
    function: str, x: Tensor, *others: Tensor | None, domain: Domain = ONLY_FLOATING
) -> list[Any]:
    """Return the tensors in one dtype of `domain`. A `None` stays as it is."""
    given, adapter = [other for other in others if other is not None], adapter_of(x)
    require_same_framework(adapter, given)
    for check in adapter.DEVICE_CHECKS:
        check(x, *given)
    name = name_of(adapter, x)
    is_uniform = not [other for other in given if name_of(adapter, other) != name]
    if is_uniform and CATEGORY[name] in domain.categories:
        return [x, *others]
    _, found = promoted(function, domain, x, *given)
    return [None if other is None else found.pop(0) for other in (x, *others)]


def widened(function: str, x: Tensor, *others: Tensor | None) -> tuple[str, list[Any]]:
    """Return the floating dtype of the result, and the tensors in 32 bits or more.

    A composition of 16-bit steps would round, and overflow, at each of them.
    """
    tensors = alike(function, x, *others)
    dtype = dtype_name(tensors[0])
    if dtype in HALVES:
        tensors = [None if t is None else rounded(t, "float32") for t in tensors]
    return dtype, tensors


def dtype_name(x: Tensor) -> str:
    return name_of(adapter_of(x), x)


def rounded(x: Tensor, dtype: str) -> Tensor:
    return cast(adapter_of(x), x, dtype)


def _fits(found: Shape, wanted: Shape) -> bool:
    """A size that is unknown while tracing is left to the kernel."""
    return found == wanted or (
        len(found) == len(wanted)
        and all([a == b or UNKNOWN in (a, b) for a, b in zip(found, wanted)])
    )


def misfit(message: str, *tensors: Tensor) -> ValueError:
    """Return the error for shapes that do not fit, unless a size is only unknown."""
    for x in tensors:
        known_shape(x)
    return ValueError(message)


def known_shape(x: Tensor) -> Shape:
    return image_size(x, x.ndim)


def require_shape(shape: Sequence[int], **tensors: Tensor | None) -> None:
    for name, x in tensors.items():
        if x is not None and not _fits(tuple(x.shape), tuple(shape)):
            raise ValueError(f"{name} must have the shape {tuple(shape)}, not {tuple(x.shape)}")


def require_axes(function: str, x: Tensor, layout: str, *allowed: int) -> None:
    if x.ndim not in allowed:
        raise ValueError(f"{function} takes {layout}, not the shape {tuple(x.shape)}")


def require_probability(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value}")


def per_axis(name: str, value: ShapeLike, rank: int, least: int) -> Shape:
    """Return a size for each of `rank` axes, given one for all or one each."""
    sizes = (value,) if type(value) is int else as_ints(value)
    if len(sizes) not in (1, rank) or min(sizes) < least:
        raise ValueError(f"{name} must be 1 or {rank} integers of at least {least}, not {value}")
    return sizes * (rank // len(sizes))


def batched(function: str, x: Tensor, rank: int) -> Tensor:
    """Return `x` as (batch, channels, and `rank` more axes)."""
    if x.ndim not in (rank + 1, rank + 2) or 0 in x.shape[-rank - 1 :]:
        raise ValueError(
            f"{function} takes ([batch,] channels, and {rank} more axes), all but the batch "
            f"non-empty, not the shape {tuple(x.shape)}"
        )
    return x if x.ndim == rank + 2 else expand_dims(x, 0)


def unbatched(input: Tensor, result: Tensor) -> Tensor:
    """Return `result` without its batch axis, if `input` had none."""
    return result if result.ndim == input.ndim else squeeze(result, 0)


def image_size(x: Tensor, rank: int) -> Shape:
    """Return the last `rank` sizes of `x`, for arithmetic on them."""
    return tuple([known(size) for size in x.shape[x.ndim - rank :]])
