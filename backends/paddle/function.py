"""`compat.autograd.Function` on Paddle, with the checks and conventions of torch's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress, repeat
from types import CodeType
from typing import Any

import paddle

from compat._errors import GradError, UnsupportedError
from compat._grad import messages
from compat._grad.function import run_backward, run_forward
from compat._grad.higher_order import mode
from compat._typing import Tensor

from .creation import full
from .custom_backward import link
from .dtypes import COMPLEX, DIFFERENTIABLE
from .engine import current, leave_grad, set_recording
from .grad import requires_grad
from .graph import snapshot

_TAKING_GRADIENTS = frozenset(["grad", "enable_grad", "set_grad_enabled", "vjp"])


class _Layout:
    """What a gradient for a tensor must look like."""

    def __init__(self, x: Tensor) -> None:
        self.shape, self.dtype, self.place = x.shape, x.dtype, x.place

    def zeros(self) -> Tensor:
        return full(self.shape, 0, self.dtype, self.place)


class Context:
    """The `ctx` of one call. Its own fields have a prefix, since the user's share the object."""

    def __init__(self, call: _Call, needs: tuple[bool, ...]) -> None:
        self._compat_call = call
        self.needs_input_grad = needs

    def save_for_backward(self, *tensors: Tensor) -> None:
        for x in tensors:
            if x is not None and not isinstance(x, paddle.Tensor):
                raise TypeError("save_for_backward takes tensors. Keep other values as attributes.")
        self._compat_call.saved = tensors

    @property
    def saved_tensors(self) -> tuple[Tensor, ...]:
        return self._compat_call.unpack(self)

    def mark_non_differentiable(self, *tensors: Tensor) -> None:
        self._compat_call.constants = [id(x) for x in tensors]

    def set_materialize_grads(self, value: bool) -> None:
        self._compat_call.materialize = value

    def mark_dirty(self, *tensors: Tensor) -> None:
        self._compat_call.dirty = tensors

    def save_for_forward(self, *tensors: Tensor) -> None:
        """Do nothing: `jvp` is computed from the backward pass."""


def apply(function: Any, args: tuple[Any, ...], /) -> Any:
    needs = tuple([_needs_gradient(function, x) for x in args])
    call = _Call(function)
    ctx = Context(call, needs)
    recording = paddle.is_grad_enabled()
    try:
        set_recording(False)
        result = run_forward(function, ctx, *args)
    finally:
        set_recording(recording)
    outputs = result if isinstance(result, tuple) else (result,)
    linked = call.record(ctx, args, outputs) if recording and True in needs else {}
    finished = [
        linked[i] if i in linked else x.detach() if isinstance(x, paddle.Tensor) else x
        for i, x in enumerate(outputs)
    ]
    if call.dirty:
        finished = _rebound(function, call.dirty, outputs, finished)
        call.dirty = ()
    return tuple(finished) if isinstance(result, tuple) else finished[0]


def _rebound(
    function: Any, dirty: Sequence[Tensor], outputs: Sequence[Any], finished: list[Any]
) -> list[Any]:
    """Return the results, with each input that was changed in place as itself on its new graph."""
    changed = set(map(id, dirty))
    if not changed <= set(map(id, outputs)):
        raise GradError(f"{function.__name__}.forward must return each tensor that it marks dirty")
    if not hasattr(function, "_write_back"):
        raise GradError(
            "a compat.autograd.Function cannot change its input on Paddle. "
            "Return a new tensor, or derive from compat.torch.autograd.Function."
        )
    return [
        y if id(x) not in changed else x if y.stop_gradient else function._write_back(x, y)
        for x, y in zip(outputs, finished, strict=True)
    ]


def unless_retained(release: Callable[[], None], /) -> None:
    if current.running:
        current.running.releases.append(release)


def _names_grad(code: CodeType) -> bool:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return not _TAKING_GRADIENTS.isdisjoint(code.co_names) or any(map(_names_grad, inner))


def _may_take_gradients(backward: Any) -> bool:
    """Guess from its code, so that such a backward function need not be started twice."""
    backward = getattr(backward, "__wrapped__", backward)
    return hasattr(backward, "__code__") and _names_grad(backward.__code__)


def _needs_gradient(function: Any, x: Any) -> bool:
    if isinstance(x, paddle.Tensor):
        return requires_grad(x)
    if isinstance(x, paddle.pir.Value) and not x.stop_gradient:
        raise UnsupportedError(
            f"{function.__name__} has its own backward pass, which to_static(full_graph=True) "
            "cannot record. Leave out full_graph."
        )
    return False


class _Call:
    """What the backward pass needs to know about one call."""

    def __init__(self, function: Any) -> None:
        self._function, self._higher = function, mode.on
        self.saved: Sequence[Tensor] = ()
        self.constants: Sequence[int] = ()
        self.dirty: Sequence[Tensor] = ()
        self.materialize = True
        self._freed = False

    def record(
        self, ctx: Context, args: Sequence[Any], outputs: Sequence[Any]
    ) -> dict[int, Tensor]:
        """Return the differentiable outputs, joined to the graph, by position."""
        inputs = list(compress(args, ctx.needs_input_grad))
        self._is_tensor = [isinstance(x, paddle.Tensor) for x in args]
        self._input_layouts = list(map(_Layout, inputs))
        # Zeros for an output are needed only when another one got the gradient.
        self._output_layouts = (
            [None]
            if len(outputs) == 1
            else [_Layout(x) if isinstance(x, paddle.Tensor) else None for x in outputs]
        )
        values, made, given = {}, {}, list(map(id, args))
        for position, x in enumerate(outputs):
            if (
                isinstance(x, paddle.Tensor)
                and x.dtype in DIFFERENTIABLE
                and id(x) not in self.constants
            ):
                values[position] = x
                is_new = id(x) not in given or id(x) in map(id, self.dirty)
                made[id(x)] = position if is_new else None
        self._saved_outputs = list(map(made.get, map(id, self.saved)))
        # The caller's own objects may be pointed at other values by a later write in place.
        self.saved = [x if x is None else snapshot(x) for x in self.saved]
        self._versions = self._present_versions()
        # The inputs are kept only to join saved outputs to the graph again.
        saves_output = self._saved_outputs.count(None) < len(self.saved)
        self._inputs = list(map(snapshot, inputs)) if saves_output else []
        return self._link(ctx, inputs, values)

    def _present_versions(self) -> list[int]:
        return [x._inplace_version() for x in self.saved if x is not None]

    def _link(
        self, ctx: Context, inputs: list[Tensor], values: dict[int, Tensor]
    ) -> dict[int, Tensor]:
        if not values:
            return {}
        backward = partial(self._backward, ctx, list(values))
        linked = link(inputs, list(values.values()), backward, self._function._is_pure)
        return dict(zip(values, linked, strict=True))

    def unpack(self, ctx: Context) -> tuple[Tensor, ...]:
        if self._freed:
            raise messages.graph_freed()
        if self._present_versions() != self._versions:
            raise messages.changed_in_place()
        if not (self._inputs and paddle.is_grad_enabled()):
            return tuple(self.saved)
        pairs = list(zip(self._saved_outputs, self.saved, strict=True))
        joined = self._link(ctx, self._inputs, {p: x for p, x in pairs if p is not None})
        return tuple([x if p is None else joined[p] for p, x in pairs])

    def _backward(self, ctx: Context, positions: list[int], received: list[Tensor]) -> list[Tensor]:
        function = self._function
        if not function._is_pure and _may_take_gradients(getattr(function, "backward", None)):
            leave_grad()
        unless_retained(self._release)
        gradients = received
        if len(self._output_layouts) > 1:
            given = dict(zip(positions, received, strict=True))
            gradients = [
                layout.zeros()
                if given.get(i) is None and layout and self.materialize
                else given.get(i)
                for i, layout in enumerate(self._output_layouts)
            ]
        records = paddle.is_grad_enabled()
        result = run_backward(function, self._higher, records, ctx, gradients)
        wanted = self._wanted(ctx, result if isinstance(result, tuple) else (result,))
        found = list(map(_fitted, repeat(function.__name__), wanted, self._input_layouts))
        if records:
            return found
        # Paddle takes these very tensors for `.grad`, and adds to them in place.
        held = [x for x in (*received, *self.saved) if x is not None]
        for position, gradient in enumerate(found):
            if not function._is_pure or any(map(gradient._is_shared_buffer_with, held)):
                found[position] = gradient.clone() if gradient.size else gradient
            held.append(gradient)
        return found

    def _release(self) -> None:
        self._freed = self._freed or bool(self.saved)
        self.saved, self._inputs, self._versions = (), [], []

    def _wanted(self, ctx: Context, returned: tuple[Any, ...]) -> list[Any]:
        name, count = self._function.__name__, len(self._is_tensor)
        if len(returned) < count or (
            len(returned) > count and any(g is not None for g in returned[count:])
        ):
            raise messages.bad_gradient(
                name, f"it gave {len(returned)} gradients for {count} arguments"
            )
        for gradient, is_tensor in zip(returned, self._is_tensor, strict=False):
            if gradient is not None and not is_tensor:
                raise messages.bad_gradient(
                    name, "it gave a gradient for an argument that is no tensor"
                )
        return list(compress(returned, ctx.needs_input_grad))


def _fitted(name: str, gradient: Any, layout: _Layout) -> Tensor:
    """Return a gradient in its input's form. Paddle would store whatever it is given."""
    if gradient is None:
        return layout.zeros()
    if not isinstance(gradient, paddle.Tensor):
        raise messages.bad_gradient(name, f"it gave a {type(gradient).__name__}")
    shape = gradient.shape
    if shape != layout.shape:
        extra = len(shape) - len(layout.shape)
        aligned = [1] * extra + layout.shape
        if extra < 0 or any(size not in (1, own) for size, own in zip(aligned, shape, strict=True)):
            raise messages.bad_gradient(
                name, f"it gave the shape {tuple(shape)} for an input of {tuple(layout.shape)}"
            )
        axes = [axis for axis, size in enumerate(aligned) if size == 1]
        if gradient.dtype in (paddle.float16, paddle.bfloat16):
            gradient = paddle.cast(gradient, paddle.float32)
        gradient = (
            paddle.sum(gradient, axes).reshape(layout.shape) if gradient.size else layout.zeros()
        )
    if gradient.dtype not in (layout.dtype,):
        drops_part = gradient.dtype in COMPLEX and layout.dtype not in COMPLEX
        gradient = paddle.cast(paddle.real(gradient) if drops_part else gradient, layout.dtype)
    if not gradient.place._equals(layout.place):
        raise messages.bad_gradient(
            name, f"it gave a gradient on {gradient.place}, not {layout.place}"
        )
    return gradient
