"""`grad` and `backward`, with the checks that Paddle leaves out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from compat import _dtypes
from compat._devices.placement import device_of
from compat._errors import GradError
from compat._grad import messages
from compat._grad.graph import flawed_operation, leaves_behind, refusing
from compat._grad.modes import GradMode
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
    materialize_grads: bool = False,
) -> tuple[Tensor, ...]:
    """Return the gradient of `outputs` for each of `inputs`, always as a tuple.

    `.grad` is left alone. An output of more than one element needs its own gradient in
    `grad_outputs`. With `allow_unused`, an input that the outputs do not depend on gets `None`,
    and with `materialize_grads` zeros.

    >>> import compat
    >>> x = compat.asarray([1.0, 2.0], requires_grad=True)
    >>> compat.grad(compat.sum(x * x), x)[0].tolist()
    [2.0, 4.0]

    Raises:
        GradError: for a missing graph, a gradient of the wrong shape or an unused input.
    """
    starts = as_list(inputs)
    if not starts:
        raise GradError("grad needs at least one output and one input")
    adapter, ends, given = _roots(outputs, grad_outputs, starts)
    distinct = {id(x): x for x in starts}
    retain = bool(create_graph if retain_graph is None else retain_graph)
    if create_graph:
        computed = _grad_with_graph(adapter, ends, list(distinct.values()), given, retain)
    else:
        computed = _run(
            adapter, adapter.grad.grad, ends, list(distinct.values()), given, retain, False
        )
    found = dict(zip(distinct, computed, strict=True))
    for position, x in enumerate(starts):
        if found[id(x)] is None and materialize_grads:
            found[id(x)] = adapter.creation.full_beside(x, tuple(x.shape), 0, x.dtype)
            adapter.grad.set_requires_grad(found[id(x)], bool(create_graph))
        elif found[id(x)] is None and not allow_unused:
            raise GradError(
                f"the outputs do not depend on input {position}. Leave it out, or pass "
                "allow_unused=True to get None for it, or materialize_grads=True to get zeros."
            )
    return tuple([found[id(x)] for x in starts])


def _roots(
    outputs: Any, grad_outputs: Any, inputs: list[Tensor]
) -> tuple[Adapter, list[Tensor], list[Tensor]]:
    """Check the arguments of a pass, and return its distinct outputs with their gradients."""
    ends = as_list(outputs)
    given = [None] * len(ends) if grad_outputs is None else as_list(grad_outputs)
    if not ends:
        raise GradError("grad needs at least one output and one input")
    if len(given) != len(ends):
        raise GradError(f"got {len(given)} grad_outputs for {len(ends)} outputs. Give one each.")
    adapter = adapter_of(ends[0])
    require_same_framework(adapter, ends + inputs)
    for position, x in enumerate(inputs):
        if not adapter.grad.requires_grad(x):
            raise GradError(
                f"input {position} does not take gradients (it does not require grad). "
                "Call compat.set_requires_grad on it before computing the outputs."
            )
    given = [_checked_gradient(adapter, y, g) for y, g in zip(ends, given, strict=True)]
    return (adapter, ends, given) if len(ends) == 1 else (adapter, *_merged(adapter, ends, given))


def _grad_with_graph(
    adapter: Adapter, outputs: list[Tensor], inputs: list[Tensor], given: list[Tensor], retain: bool
) -> Sequence[Tensor]:
    """Where a gradient's own derivative would be wrong or missing, only taking that raises."""
    flawed = flawed_operation(adapter, outputs, inputs)
    refusal = flawed and str(messages.missing_rule(flawed))
    try:
        found = _run(adapter, adapter.grad.grad, outputs, inputs, given, retain, True)
    except messages.MissingRuleError as error:
        refusal = str(error)
        found = _run(adapter, adapter.grad.grad, outputs, inputs, given, retain, False)
    return refusing(found, outputs + given, refusal) if refusal else found


after_accumulating: set[Callable[[], None]] = set()
"""What hooks want called when `accumulate` has added gradients by hand, outside any engine."""


def accumulate(
    outputs: Any, grad_outputs: Any, inputs: Any, retain_graph: bool | None, create_graph: bool
) -> None:
    """As `backward`, from several outputs, into just `inputs` if given, and maybe with a graph."""
    adapter, ends, given = _roots(outputs, grad_outputs, [])
    if inputs is None and not create_graph:
        if len(ends) == 1:
            return _run(adapter, adapter.grad.backward, ends[0], given[0], bool(retain_graph))
        return _run(adapter, adapter.grad.backward_from_all, ends, given, bool(retain_graph))
    targets = leaves_behind(adapter, ends) if inputs is None else as_list(inputs)
    targets = list({id(x): x for x in targets}.values())
    if inputs is None and not targets:
        return None
    found = grad(
        ends,
        targets,
        given,
        retain_graph=retain_graph,
        create_graph=create_graph,
        allow_unused=True,
    )
    with GradMode(bool(create_graph)):
        for x, gradient in zip(targets, found, strict=True):
            if gradient is not None:
                adapter.grad.accumulate(x, gradient)
    while after_accumulating:
        after_accumulating.pop()()
    return None


def backward(tensor: Tensor, gradient: Tensor | None = None, *, retain_graph: bool = False) -> None:
    """Add the gradient of `tensor` to the `.grad` of every leaf that it depends on.

    >>> import compat
    >>> x = compat.asarray([1.0, 2.0], requires_grad=True)
    >>> compat.backward(compat.sum(x * x))
    >>> x.grad.tolist()
    [2.0, 4.0]

    Raises:
        GradError: for a missing graph, or a missing or misshapen `gradient`.
    """
    adapter = adapter_of(tensor)
    gradient = _checked_gradient(adapter, tensor, gradient)
    _run(adapter, adapter.grad.backward, tensor, gradient, bool(retain_graph))


def _run(adapter: Adapter, engine: Callable[..., Result], *arguments: object) -> Result:
    try:
        return engine(*arguments)
    except Exception as error:
        clearer = adapter.grad.explain(error)
        if clearer is None:
            raise
        raise clearer from error


def as_list(value: Any) -> list[Any]:
    return [value] if is_tensor(value) or not isinstance(value, Iterable) else list(value)


def _checked_gradient(adapter: Adapter, output: Tensor, gradient: Tensor) -> Tensor:
    if not adapter.grad.requires_grad(output):
        raise GradError(
            "the output has no graph, so it does not require grad. Compute it outside no_grad, "
            "from a tensor that takes gradients (compat.set_requires_grad), and without detach or "
            "an integer cast."
        )
    shape = tuple(output.shape)
    is_complex = output.dtype not in adapter.FLOATS and _is_complex(adapter, output)
    if gradient is None:
        if is_complex or any(size != 1 for size in shape):
            raise GradError(
                f"the output must be one real number, not {_dtypes.name_of(adapter, output)} of "
                f"shape {shape}. Reduce it, for example with compat.sum, or pass its gradient."
            )
        return None
    require_same_framework(adapter, [gradient])
    if tuple(gradient.shape) != shape:
        raise GradError(
            f"the gradient has shape {tuple(gradient.shape)}, but its output has {shape}"
        )
    if _is_complex(adapter, gradient) != is_complex:
        raise GradError("an output and its gradient must be both real or both complex")
    if device_of(gradient) != device_of(output):
        raise GradError(
            f"the gradient is on {device_of(gradient)}, but its output is on {device_of(output)}. "
            "Move it with compat.to_device."
        )
    return (
        gradient
        if gradient.dtype in (output.dtype,)
        else adapter.dtypes.cast(gradient, output.dtype)
    )


def _is_complex(adapter: Adapter, x: Tensor) -> bool:
    return _dtypes.CATEGORY[_dtypes.name_of(adapter, x)] == _dtypes.COMPLEX


def _merged(
    adapter: Adapter, outputs: Sequence[Tensor], gradients: Sequence[Tensor]
) -> tuple[list[Tensor], list[Tensor]]:
    merged: dict[int, tuple[Tensor, Tensor]] = {}
    for output, gradient in zip(outputs, gradients, strict=True):
        total = gradient
        if total is None:
            total = adapter.creation.full_beside(output, tuple(output.shape), 1, output.dtype)
        if id(output) in merged:
            total = adapter.dtypes.widened(adapter.elementwise.add, merged[id(output)][1], total)
        merged[id(output)] = (output, total)
    return [output for output, _ in merged.values()], [gradient for _, gradient in merged.values()]
