"""`grad` and `backward`, with the checks that Paddle leaves out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from compat import _dtypes
from compat._devices.placement import device_of
from compat._errors import GradError
from compat._grad.graph import Refusal, flawed_operation
from compat._grad.modes import enable_grad
from compat._registry.dispatch import adapter_of, is_tensor, require_same_framework
from compat._typing import Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter

Result = TypeVar("Result")


def grad(
    outputs: Tensor | Iterable[Tensor],
    inputs: Tensor | Iterable[Tensor],
    grad_outputs: Tensor | Iterable[Tensor | None] | None = None,
    *,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    allow_unused: bool = False,
) -> tuple[Tensor, ...]:
    """Return the gradient of `outputs` for each of `inputs`, always as a tuple.

    `.grad` is left alone. An output of more than one element needs its own gradient in
    `grad_outputs`. With `allow_unused`, an input that the outputs do not depend on gets `None`.

    Raises:
        GradError: for a missing graph, a gradient of the wrong shape or an unused input.
    """
    ends, starts = _as_list(outputs), _as_list(inputs)
    given = [None] * len(ends) if grad_outputs is None else _as_list(grad_outputs)
    if not ends or not starts:
        raise GradError("grad needs at least one output and one input")
    if len(given) != len(ends):
        raise GradError(f"got {len(given)} grad_outputs for {len(ends)} outputs. Give one each.")
    adapter = adapter_of(ends[0])
    require_same_framework(adapter, ends + starts)
    for position, x in enumerate(starts):
        if not adapter.grad.requires_grad(x):
            raise GradError(
                f"input {position} does not take gradients. "
                "Call compat.set_requires_grad on it before computing the outputs."
            )
    seeds = [_checked_seed(adapter, end, seed) for end, seed in zip(ends, given, strict=True)]
    if len(ends) > 1:
        ends, seeds = _merge_repeats(adapter, ends, seeds)
    distinct = {id(x): x for x in starts}
    retain = bool(create_graph if retain_graph is None else retain_graph)
    arguments = (ends, list(distinct.values()), seeds, retain, bool(create_graph))
    flawed = flawed_operation(adapter, ends, starts) if create_graph else None
    found = dict(zip(distinct, _run(adapter, adapter.grad.grad, *arguments), strict=True))
    if flawed:
        with enable_grad():
            found = {
                k: g if g is None else Refusal.apply(g, flawed, *starts) for k, g in found.items()
            }
    gradients = tuple(found[id(x)] for x in starts)
    for position, gradient in enumerate(gradients):
        if gradient is None and not allow_unused:
            raise GradError(
                f"the outputs do not depend on input {position}. "
                "Leave it out, or pass allow_unused=True to get None for it."
            )
    return gradients


def backward(tensor: Tensor, gradient: Tensor = None, *, retain_graph: bool = False) -> None:
    """Add the gradient of `tensor` to the `.grad` of every leaf that it depends on.

    Raises:
        GradError: for a missing graph, or a missing or misshapen `gradient`.
    """
    adapter = adapter_of(tensor)
    seed = _checked_seed(adapter, tensor, gradient)
    _run(adapter, adapter.grad.backward, tensor, seed, bool(retain_graph))


def _run(adapter: Adapter, engine: Callable[..., Result], *arguments: object) -> Result:
    try:
        return engine(*arguments)
    except Exception as error:
        clearer = adapter.grad.explain(error)
        if clearer is None:
            raise
        raise clearer from error


def _as_list(value: Any) -> list[Any]:
    return [value] if is_tensor(value) or not isinstance(value, Iterable) else list(value)


def _checked_seed(adapter: Adapter, output: Tensor, seed: Tensor) -> Tensor:
    if not adapter.grad.requires_grad(output):
        raise GradError(
            "the output has no graph. Compute it outside no_grad, from a tensor that takes "
            "gradients (compat.set_requires_grad), and without detach or an integer cast."
        )
    shape = tuple(output.shape)
    is_complex = output.dtype not in adapter.FLOATS and _is_complex(adapter, output)
    if seed is None:
        if is_complex or any(size != 1 for size in shape):
            raise GradError(
                f"the output must be one real number, not {_dtypes.name_of(adapter, output)} of "
                f"shape {shape}. Reduce it, for example with compat.sum, or pass its gradient."
            )
        return None
    require_same_framework(adapter, [seed])
    if tuple(seed.shape) != shape:
        raise GradError(f"the gradient has shape {tuple(seed.shape)}, but its output has {shape}")
    if _is_complex(adapter, seed) != is_complex:
        raise GradError("an output and its gradient must be both real or both complex")
    if device_of(seed) != device_of(output):
        raise GradError(
            f"the gradient is on {device_of(seed)}, but its output is on {device_of(output)}. "
            "Move it with compat.to_device."
        )
    return seed if seed.dtype in (output.dtype,) else adapter.dtypes.cast(seed, output.dtype)


def _is_complex(adapter: Adapter, x: Tensor) -> bool:
    return _dtypes.CATEGORY[_dtypes.name_of(adapter, x)] == _dtypes.COMPLEX


def _merge_repeats(
    adapter: Adapter, outputs: Sequence[Tensor], seeds: Sequence[Tensor]
) -> tuple[list[Tensor], list[Tensor]]:
    merged: dict[int, tuple[Tensor, Tensor]] = {}
    for output, seed in zip(outputs, seeds, strict=True):
        total = adapter.creation.ones_like(output) if seed is None else seed
        if id(output) in merged:
            total = adapter.dtypes.widened(adapter.elementwise.add, merged[id(output)][1], total)
        merged[id(output)] = (output, total)
    return [output for output, _ in merged.values()], [seed for _, seed in merged.values()]
