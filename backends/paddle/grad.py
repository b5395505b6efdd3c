"""Paddle's autograd."""

from __future__ import annotations

import functools
import re
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from types import FrameType
from typing import TypeVar

import paddle

from compat._errors import GradError
from compat._grad import messages
from compat._typing import DType, Tensor

from .creation import CPU, untraced_full
from .custom_backward import current_pass, set_recording
from .dtypes import DIFFERENTIABLE, FLOATS
from .tracing import is_tracing
from .versions import IS_CURRENT, VERSION, too_old

Result = TypeVar("Result")
is_enabled = paddle.is_grad_enabled
set_enabled = set_recording
# paddle.grad works on a copy of the graph and never frees it, so a second pass that fails on
# torch would pass here. These are the outputs whose graph torch would have freed.
_spent: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()
# paddle.grad keeps its state in one object for the whole process: two at once corrupt it.
_one_at_a_time = threading.Lock()
_NATIVE_GRAD = ("grad", "paddle.base.dygraph.base")


def requires_grad(x: Tensor, /) -> bool:
    # Paddle passes the flag on to integer results.
    return not x.stop_gradient and x.dtype in DIFFERENTIABLE


def set_requires_grad(x: Tensor, flag: bool, /) -> None:
    x.stop_gradient = not flag


def detach(x: Tensor, /) -> Tensor:
    return x.detach()


def _backward_pass(
    engine: Callable[[], Result], outputs: Sequence[Tensor], retain_graph: bool
) -> Result:
    if _spent and any(id(output) in _spent for output in outputs):
        raise messages.graph_freed()
    outer, current_pass.releases = current_pass.releases, []
    current_pass.error = None
    recording = paddle.is_grad_enabled()
    try:
        try:
            result = engine()
        except OSError:
            if current_pass.error is None:
                raise
        if current_pass.error is not None:
            raise current_pass.error
        for release in () if retain_graph else current_pass.releases:
            release()
        return result
    finally:
        current_pass.error, current_pass.releases = None, outer
        set_recording(recording)  # an error in a hook leaves it off


def _inside_native_grad() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and (frame.f_code.co_name, frame.f_globals.get("__name__")) != _NATIVE_GRAD:
        frame = frame.f_back
    return frame is not None


def grad(
    outputs: Sequence[Tensor],
    inputs: Sequence[Tensor],
    seeds: Sequence[Tensor],
    retain_graph: bool,
    create_graph: bool,
    /,
) -> Sequence[Tensor]:
    if create_graph and VERSION < (3, 0):  # several of its second derivatives crash
        raise too_old("create_graph", "3.0")
    if _inside_native_grad():
        raise GradError(
            "Paddle cannot run grad inside the backward pass of another grad. "
            "Use compat.backward for the inner or the outer one."
        )
    # Under no_grad Paddle would ignore create_graph.
    with _one_at_a_time, paddle.set_grad_enabled(create_graph):
        gradients: list[Tensor] = _backward_pass(
            lambda: paddle.grad(
                outputs, inputs, seeds, retain_graph, create_graph, allow_unused=True
            ),
            outputs,
            retain_graph,
        )
    if not retain_graph:
        _spent.update({id(output): output for output in outputs if not output.is_leaf})
    return gradients


def backward(output: Tensor, seed: Tensor, retain_graph: bool, /) -> None:
    _backward_pass(lambda: output.backward(seed, retain_graph), [output], retain_graph)


def explain(error: Exception, /) -> Exception | None:
    text = str(error)
    if "IsTensorWrappersCleared" in text:
        return messages.graph_freed()
    if "wrapper_version_snapshot" in text:
        return messages.changed_in_place()
    if "due to empty GradSlotMeta" in text:
        return messages.missing_rule("concat or stack with a constant")
    if missing := re.search(r"kernel `(\w+)_double_grad` is not registered", text):
        return messages.missing_rule(missing[1])
    if partial := re.search(r"(\w+)(_double_grad| op grad grad) only support", text):
        return messages.missing_rule(partial[1])
    if missing := re.search(
        r"The Op (\w+?)(_double|_triple)?_grad doesn't have any grad ?op", text
    ):
        return messages.missing_rule(missing[1])
    return None


@functools.cache
def _zero(dtype: DType) -> Tensor:
    return paddle._C_ops.full([1], 0.0, dtype, CPU)


def clear_grad(x: Tensor, /) -> None:
    if x.is_leaf and x._grad_ivar() is not None:
        # Clearing destroys the gradient itself, which the caller may hold: swap in a stand-in.
        if IS_CURRENT and x.dtype in FLOATS:
            x._copy_gradient_from(paddle._C_ops.share_data(_zero(x.dtype)))  # allocates nothing
        else:
            x._copy_gradient_from(untraced_full(0.0, x))
        x.clear_gradient(False)


def assign(x: Tensor, value: Tensor, /) -> None:
    if is_tracing():  # where an alias is another variable
        paddle.assign(value, x)
    elif 0 not in x.shape:
        # Through an alias, since assign resets its target's gradient flag and graph.
        paddle.assign(value.clone() if value._is_shared_buffer_with(x) else value, x.detach())
