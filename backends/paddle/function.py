"""`compat.autograd.Function` on Paddle, with the checks and conventions of torch's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import compress
from types import CodeType
from typing import Any, TypeAlias

import paddle

from compat._errors import GradError, UnsupportedError
from compat._grad import messages
from compat._grad.function import run_backward, run_forward
from compat._grad.higher_order import mode
from compat._typing import Tensor

from .creation import CPU, full
from .custom_backward import link
from .dtypes import COMPLEX, DIFFERENTIABLE, HAS_DEVICES
from .engine import current, is_recording, leave_grad, set_recording
from .graph import snapshot

_TAKING_GRADIENTS = frozenset(["grad", "enable_grad", "set_grad_enabled", "vjp"])
_is_tensor: Callable[[object], bool] = partial(type.__instancecheck__, paddle.Tensor)


_Layout: TypeAlias = tuple[list[int], Any, Any]
"""The shape, dtype and place that a gradient must have."""


def _layout(x: Tensor) -> _Layout:
    return x.shape, x.dtype, x.place if HAS_DEVICES else CPU


def _zeros(layout: _Layout) -> Tensor:
    return full(tuple(layout[0]), 0, *layout[1:])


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

    saved_variables = to_save = saved_tensors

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
    recording = is_recording()
    try:
        set_recording(False)
        result = run_forward(function, ctx, *args)
    finally:
        set_recording(recording)
    outputs = result if isinstance(result, tuple) else (result,)
    linked = call.record(ctx, args, outputs) if recording and True in needs else {}
    if linked and outputs is not result and not call.dirty:
        return linked[0]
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


@lru_cache(maxsize=1024)
def _names_grad(code: CodeType) -> bool:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return not _TAKING_GRADIENTS.isdisjoint(code.co_names) or any(map(_names_grad, inner))


def _may_take_gradients(backward: Any) -> bool:
    """Guess from its code, so that such a backward function need not be started twice."""
    backward = getattr(backward, "__wrapped__", backward)
    return hasattr(backward, "__code__") and _names_grad(backward.__code__)


def _needs_gradient(function: Any, x: Any) -> bool:
    if isinstance(x, paddle.Tensor):
        return not x.stop_gradient and x.dtype in DIFFERENTIABLE
    if isinstance(x, paddle.pir.Value) and not x.stop_gradient:
        raise UnsupportedError(
            f"{function.__name__} has its own backward pass, which to_static(full_graph=True) "
            "cannot record. Leave out full_graph."
        )
    return False


class _Call:
    """What the backward pass needs to know about one call."""

    saved: Sequence[Tensor] = ()
    constants: Sequence[int] = ()
    dirty: Sequence[Tensor] = ()
    materialize = True
    _freed = False
    _versions: Sequence[int] = ()
    _inputs: Sequence[Tensor] = ()
    """Kept only to join saved outputs to the graph again."""
    _output_layouts: Sequence[_Layout | None] = ()
    """Kept only for zeros, which an output needs when another one got the gradient."""

    def __init__(self, function: Any) -> None:
        self._function, self._higher = function, mode.on

    def record(
        self, ctx: Context, args: Sequence[Any], outputs: Sequence[Any]
    ) -> dict[int, Tensor]:
        """Return the differentiable outputs, joined to the graph, by position."""
        inputs = list(compress(args, ctx.needs_input_grad))
        self._is_tensor = list(map(_is_tensor, args))
        self._input_layouts = list(map(_layout, inputs))
        if len(outputs) > 1:
            self._output_layouts = [_layout(x) if _is_tensor(x) else None for x in outputs]
        values = {}
        for position, x in enumerate(outputs):
            if _is_tensor(x) and x.dtype in DIFFERENTIABLE and id(x) not in self.constants:
                values[position] = x
        if self.saved:
            self._keep(args, inputs, values)
        return self._link(ctx, inputs, values) if values else {}

    def _keep(self, args: Sequence[Any], inputs: list[Tensor], values: dict[int, Tensor]) -> None:
        saved = list(map(id, self.saved))
        if not set(saved).isdisjoint(map(id, values.values())):
            old = set(map(id, args)).difference(map(id, self.dirty))
            made = {id(x): position for position, x in values.items() if id(x) not in old}
            self._saved_outputs = list(map(made.get, saved))
            self._inputs = list(map(snapshot, inputs)) if made.keys() & saved else ()
        # The caller's own objects may be pointed at other values by a later write in place.
        self.saved = tuple([x if x is None else snapshot(x) for x in self.saved])
        self._versions = [x._inplace_version() for x in self.saved if x is not None]

    def _link(
        self, ctx: Context, inputs: Sequence[Tensor], values: dict[int, Tensor]
    ) -> dict[int, Tensor]:
        backward = partial(self._backward, ctx, tuple(values))
        linked = link(inputs, list(values.values()), backward, self._function._is_pure)
        return dict(zip(values, linked))  # noqa: B905

    def unpack(self, ctx: Context) -> tuple[Tensor, ...]:
        if self._freed:
            raise messages.graph_freed()
        saved, versions = self.saved, self._versions
        if versions and versions != [x._inplace_version() for x in saved if x is not None]:
            raise messages.changed_in_place()
        # A user's backward may turn recording on later, and differentiate by a saved output.
        if not self._inputs or (self._function._is_pure and not is_recording()):
            return tuple(saved)
        pairs, recording = list(zip(self._saved_outputs, saved, strict=True)), is_recording()
        try:
            set_recording(True)
            joined = self._link(ctx, self._inputs, {p: x for p, x in pairs if p is not None})
        finally:
            set_recording(recording)
        return tuple([x if p is None else joined[p] for p, x in pairs])

    def _backward(
        self, ctx: Context, positions: Sequence[int], received: list[Tensor]
    ) -> list[Tensor]:
        function, running = self._function, current.running
        if running:
            is_in_grad = running.in_grad and not function._is_pure
            if is_in_grad and _may_take_gradients(getattr(function, "backward", None)):
                leave_grad()
            running.releases.append(self._release)
        gradients = received
        if self._output_layouts:
            given = dict(zip(positions, received, strict=True))
            gradients = [
                _zeros(layout)
                if given.get(i) is None and layout and self.materialize
                else given.get(i)
                for i, layout in enumerate(self._output_layouts)
            ]
        records = is_recording()
        result = run_backward(function, self._higher, records, ctx, gradients)
        found = self._wanted(ctx, result if isinstance(result, tuple) else (result,))
        for position, layout in enumerate(self._input_layouts):
            gradient = found[position]
            if not _is_tensor(gradient) or not _fits(gradient, layout):
                found[position] = _fitted(function.__name__, gradient, layout)
        if not records:
            self._unshare(found, received)
        return found

    def _unshare(self, found: list[Tensor], received: list[Tensor]) -> None:
        """Paddle takes these very tensors for `.grad`, and adds to them in place."""
        is_pure = self._function._is_pure
        held = [x for x in (*received, *self.saved) if x is not None] if is_pure else []
        for position, gradient in enumerate(found):
            is_shared = not is_pure or any(map(gradient._is_shared_buffer_with, held))
            if is_shared and 0 not in gradient.shape:
                found[position] = gradient.clone()
            held.append(gradient)

    def _release(self) -> None:
        self._freed = self._freed or bool(self.saved)
        self.saved = self._inputs = self._versions = ()

    def _wanted(self, ctx: Context, returned: tuple[Any, ...]) -> list[Any]:
        name, count = self._function.__name__, len(self._is_tensor)
        if len(returned) < count or (
            len(returned) > count and any(g is not None for g in returned[count:])
        ):
            raise messages.bad_gradient(
                name, f"it gave {len(returned)} gradients for {count} arguments"
            )
        for position, is_tensor in enumerate(self._is_tensor):
            if not is_tensor and returned[position] is not None:
                raise messages.bad_gradient(
                    name, "it gave a gradient for an argument that is no tensor"
                )
        return list(compress(returned, ctx.needs_input_grad))


def _fits(gradient: Tensor, layout: _Layout) -> bool:
    shape, dtype, place = layout
    is_there = not HAS_DEVICES or gradient.place._equals(place)
    return is_there and gradient.dtype is dtype and gradient.shape == shape


def _fitted(name: str, gradient: Any, layout: _Layout) -> Tensor:
    """Return a gradient in its input's form. Paddle would store whatever it is given."""
    if gradient is None:
        return _zeros(layout)
    if not isinstance(gradient, paddle.Tensor):
        raise messages.bad_gradient(name, f"it gave a {type(gradient).__name__}")
    own, (shape, dtype, place) = gradient.shape, layout
    if own != shape:
        extra = len(own) - len(shape)
        aligned = [1] * extra + shape
        if extra < 0 or any(size not in (1, n) for size, n in zip(aligned, own, strict=True)):
            raise messages.bad_gradient(
                name, f"it gave the shape {tuple(own)} for an input of {tuple(shape)}"
            )
        axes = [axis for axis, size in enumerate(aligned) if size == 1]
        if gradient.dtype in (paddle.float16, paddle.bfloat16):
            gradient = paddle.cast(gradient, paddle.float32)
        gradient = _zeros(layout) if 0 in own else paddle.sum(gradient, axes).reshape(shape)
    if gradient.dtype not in (dtype,):
        drops_part = gradient.dtype in COMPLEX and dtype not in COMPLEX
        gradient = paddle.cast(paddle.real(gradient) if drops_part else gradient, dtype)
    if not gradient.place._equals(place):
        raise messages.bad_gradient(name, f"it gave a gradient on {gradient.place}, not {place}")
    return gradient
