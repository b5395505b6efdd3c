"""Paddle's autograd."""

from __future__ import annotations

import functools
import re
import weakref
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import paddle
from paddle import _C_ops

from compat._grad import messages
from compat._typing import Tensor

from . import saved_tensors
from .aliasing import refresh_copies
from .custom_backward import view
from .dtypes import FLOATS
from .engine import run_backward, run_grad, set_recording
from .graph import is_native_piece
from .leaves import (
    accumulate,
    accumulation_hook_table,
    clear_grad,
    gradient_of,
    hook_table,
    hooked,
    requires_grad,
    retain_grad,
    retains_grad,
    set_gradient,
    set_requires_grad,
)
from .tracing import is_tracing
from .versions import VERSION, too_old

__all__ = [
    "accumulate",
    "accumulation_hook_table",
    "clear_grad",
    "gradient_of",
    "hook_table",
    "requires_grad",
    "retain_grad",
    "retains_grad",
    "set_gradient",
    "set_requires_grad",
]

Result = TypeVar("Result")
is_enabled = paddle.is_grad_enabled
set_enabled = set_recording
# paddle.grad works on a copy of the graph and never frees it, so a second pass that fails on
# torch would pass here. These are the outputs whose graph torch would have freed.
_spent: dict[int, weakref.ref[Tensor]] = {}
_SPELLINGS = {
    "elementwise_pow": "pow (**)",
    "pow": "pow (**)",
    "divide": "divide (/)",
    "remainder": "remainder (%)",
    "strided_slice": "a slice with a step",
    "set_value": "item assignment",
    "p_norm": "norm",
    "pool2d": "pooling",
    "pool3d": "pooling",
    "Pool": "pooling",
    "affine_channel": "a normalisation layer",
    "log1p": "log1p or softplus",
    "nll_loss": "nll_loss or cross_entropy",
    "rnn": "a recurrent layer",
}


def detach(x: Tensor, /) -> Tensor:
    if isinstance(x, paddle.Tensor):
        return x.detach()
    # A traced detach shares memory that the executor then reuses for later results.
    copy = paddle.assign(x)
    copy.stop_gradient = True
    return copy


def _require_graph(outputs: Sequence[Tensor]) -> None:
    if _spent and any(id(output) in _spent for output in outputs):
        raise messages.graph_freed()


def _with_recording(flag: bool, function: Callable[..., Result], *arguments: Any) -> Result:
    recording = paddle.is_grad_enabled()
    try:
        set_recording(flag)
        return function(*arguments)
    finally:
        set_recording(recording)


def _apart_from(outputs: Sequence[Tensor], inputs: Sequence[Tensor]) -> list[Tensor]:
    """Paddle mishandles an output that is itself an input.

    Among several it is overlooked. Alone, it has the flag of the caller's gradient overwritten.
    """
    taken = set(map(id, inputs))
    return [_with_recording(True, view, y) if id(y) in taken else y for y in outputs]


def _finished(inputs: Sequence[Tensor], found: Sequence[Tensor], records: bool) -> list[Tensor]:
    return [
        g if g is None else hooked(x, _depending_on(x, g) if records else g)
        for x, g in zip(inputs, found, strict=True)
    ]


def _depending_on(x: Tensor, gradient: Tensor) -> Tensor:
    """Paddle leaves `x` out of a gradient that is piecewise constant, where torch gives zeros."""
    if x.dtype not in FLOATS or 0 in x.shape or gradient.shape != x.shape:
        return gradient
    return _C_ops.where(_C_ops.full(x.shape, 0, paddle.bool, x.place), x, gradient)


def grad(
    outputs: Sequence[Tensor],
    inputs: Sequence[Tensor],
    grad_outputs: Sequence[Tensor],
    retain_graph: bool,
    create_graph: bool,
    /,
) -> Sequence[Tensor]:
    if create_graph and VERSION < (3, 0):  # several of its second derivatives crash
        raise too_old("create_graph", "3.0")
    if any(map(is_native_piece, inputs)):
        raise messages.one_of_several()
    _require_graph(outputs)
    ends = _apart_from(outputs, inputs)
    found: list[Tensor] = run_grad(
        lambda: paddle.grad(
            ends, inputs, grad_outputs, retain_graph, create_graph, allow_unused=True
        ),
        retain_graph,
        create_graph,
    )
    for output in () if retain_graph else outputs:
        if not output.is_leaf:
            # A callback in C, since one in Python would swallow a Ctrl-C.
            _spent[id(output)] = weakref.ref(output, functools.partial(_spent.pop, id(output)))
    return _with_recording(create_graph, _finished, inputs, found, create_graph)


def backward(output: Tensor, gradient: Tensor, retain_graph: bool, /) -> None:
    _require_graph([output])
    run_backward(lambda: output.backward(gradient, retain_graph), retain_graph)
    saved_tensors.uninstall_if_idle()


def backward_from_all(
    outputs: Sequence[Tensor], grad_outputs: Sequence[Tensor], retain_graph: bool, /
) -> None:
    _require_graph(outputs)
    run_backward(
        lambda: paddle.autograd.backward(outputs, grad_outputs, retain_graph), retain_graph
    )


def explain(error: Exception, /) -> Exception | None:
    text = str(error)
    if "IsTensorWrappersCleared" in text:
        return messages.graph_freed()
    if "wrapper_version_snapshot" in text:
        return messages.changed_in_place()
    if "due to empty GradSlotMeta" in text:
        return messages.missing_rule("a convolution, or a concat or stack with a constant,")
    if "Invalid rank for GradTensorHolder" in text:
        return messages.one_of_several()
    if "is not supported when casting" in text and "complex" in text:
        return messages.missing_rule("complex abs")
    if "We require TensorMeta" in text:
        return messages.missing_rule("a complex sum with a constant")
    if re.search(r"CPU, .*float16\) of kernel `add` is not registered", text):
        return messages.too_narrow()
    for pattern in (
        r"kernel `(\w+)_double_grad` is not registered",
        r"(\w+)(?:_double_grad| op grad grad) only support",
        r"The Op (\w+?)(?:_double|_triple)?_grad doesn't have any grad ?op",
    ):
        if missing := re.search(pattern, text):
            return messages.missing_rule(_SPELLINGS.get(missing[1], missing[1]))
    return None


def assign(x: Tensor, value: Tensor, /) -> None:
    if is_tracing():  # where an alias is another variable
        paddle.assign(value, x)
    elif 0 not in x.shape:
        # Through an alias, since assign resets its target's gradient flag and graph.
        paddle.assign(value.clone() if value._is_shared_buffer_with(x) else value, x.detach())
        refresh_copies(x)
