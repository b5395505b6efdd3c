"""Calling a function of one framework from the other, gradients included.

The inner framework records the call on leaves of its own. One `Function` of the outer framework
stands for that whole graph, and its backward pass is an inner `grad`. When that pass is recorded
too, its results cross in the same way, which gives the higher orders.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any

from compat._errors import GradError, warn_once
from compat._grad import messages
from compat._grad.backprop import grad
from compat._grad.function import Function
from compat._grad.graph import reaches_other_leaves
from compat._grad.modes import GradMode
from compat._interop.convert import as_backend, converted
from compat._registry.dispatch import adapter_of
from compat._registry.loading import Backend, known_name
from compat._registry.selection import active_adapter
from compat._tree import map_tensors, tensors_in
from compat._typing import Tensor

if TYPE_CHECKING:
    from compat._contract import Adapter


def bridge(fn: Callable[..., Any], backend: str | Backend) -> Callable[..., Any]:
    """Return `fn`, which is written for `backend`, as a function of the other framework's tensors.

    Arguments and results may be trees. Gradients reach the arguments, to any order that `backend`
    can give. They do not reach tensors that `fn` holds itself, such as the weights of a module:
    freeze those, or pass them as arguments. Called with tensors of `backend` alone, it is `fn`.
    The active backend is not changed.

    Raises:
        GradError: in the backward pass, if an argument has been changed in place since the call.
    """
    if not callable(fn):
        raise TypeError(f"bridge takes a function and then a backend, not {type(fn).__name__}")
    if not isinstance(backend, Backend):
        known_name(backend)
    checked_for_weights = False

    @wraps(fn, updated=())
    def bridged(*args: Any, **kwargs: Any) -> Any:
        nonlocal checked_for_weights
        inner = as_backend(backend)._adapter
        given = tensors_in((args, kwargs))
        foreign = [x for x in given if not isinstance(x, inner.TYPES)]
        outer = adapter_of(foreign[0]) if foreign else inner if given else active_adapter()
        if outer is inner:
            return fn(*args, **kwargs)
        call = _Call(outer, inner, foreign)
        with GradMode(call.records):
            args, kwargs = map_tensors(lambda x: call.stand_ins.get(id(x), x), (args, kwargs))
            result = fn(*args, **kwargs)
        call.write_back()
        outputs = [y for y in tensors_in(result) if isinstance(y, inner.TYPES)]
        if call.records and not checked_for_weights:
            checked_for_weights = True
            if reaches_other_leaves(inner, outputs, call.leaves):
                warn_once(
                    f"{getattr(fn, '__name__', type(fn).__name__)} uses "
                    f"{inner.native.__name__} tensors that take gradients, and they get none "
                    "through bridge. Freeze them, or pass them as the other framework's tensors."
                )
        crossed = dict(zip(map(id, outputs), call.cross(outputs), strict=True))
        return map_tensors(lambda y: crossed.get(id(y), y), result)

    return bridged


def _copy(target: Adapter, x: Tensor) -> Tensor:
    """Neither framework sees the other's changes in place, so recorded values are not shared."""
    return target.creation.clone(converted(target, x))


class _Call:
    """The inner stand-ins for some outer tensors, and the way back for what is made of them."""

    def __init__(
        self, outer: Adapter, inner: Adapter, given: Sequence[Tensor], earlier: _Call | None = None
    ) -> None:
        self.outer, self.inner = outer, inner
        self.records = outer.grad.is_enabled()
        self.variables: list[Tensor] = list(earlier.variables) if earlier else []
        self.leaves: list[Tensor] = list(earlier.leaves) if earlier else []
        self.shared: list[Tensor] = list(earlier.shared) if earlier else []
        self.stand_ins: dict[int, Tensor] = {}
        for x in given:
            if self.records and outer.grad.requires_grad(x):
                stand_in = _copy(inner, x)
                inner.grad.set_requires_grad(stand_in, True)
                self.variables.append(x)
                self.leaves.append(stand_in)
            else:
                stand_in = converted(inner, x)
                self.shared.append(x)
            self.stand_ins[id(x)] = stand_in
        self._given = given
        self._versions = [inner.graph.version(self.stand_ins[id(x)]) for x in given]

    def write_back(self) -> None:
        """Give the caller what was changed in place, which it lacks if it had to be copied."""
        for x, version in zip(self._given, self._versions, strict=True):
            stand_in = self.stand_ins[id(x)]
            if self.inner.graph.version(stand_in) == version:
                continue
            if self.records and self.outer.grad.requires_grad(x):
                raise GradError(
                    "a bridged function changed an argument that takes gradients in place. "
                    "Have it return a new tensor."
                )
            self.outer.grad.assign(x, _copy(self.outer, stand_in))

    def cross(self, outputs: Sequence[Tensor]) -> list[Tensor]:
        """Return inner tensors as outer ones, which are results of the variables."""
        live = [y for y in outputs if self.leaves and self.inner.grad.requires_grad(y)]
        joined = {}
        if live:
            results = _Crossing.apply(self, live, *self.variables)
            joined = dict(zip(map(id, live), results, strict=True))
        return [joined[id(y)] if id(y) in joined else self._constant(y) for y in outputs]

    def _constant(self, y: Tensor) -> Tensor:
        return _copy(self.outer, y.detach()) if self.records else converted(self.outer, y)


class _Crossing(Function):
    @staticmethod
    def forward(ctx: Any, call: _Call, outputs: list[Tensor], *variables: Tensor) -> Any:
        ctx.call, ctx.outputs = call, outputs
        ctx.save_for_backward(*variables, *call.shared)
        ctx.set_materialize_grads(False)
        return tuple([_copy(call.outer, y) for y in outputs])

    @staticmethod
    def backward(ctx: Any, *received: Tensor) -> tuple[Tensor, ...]:
        if ctx.call is None:
            raise messages.graph_freed()
        ctx.saved_tensors  # noqa: B018  (raises if one has been changed in place)
        call: _Call = ctx.call
        pairs = [(y, g) for y, g in zip(ctx.outputs, received, strict=True) if g is not None]
        if not pairs:
            return (None,) * (2 + len(call.leaves))
        back = _Call(call.outer, call.inner, list({id(g): g for _, g in pairs}.values()), call)
        found = grad(
            [y for y, _ in pairs],
            call.leaves,
            [back.stand_ins[id(g)] for _, g in pairs],
            retain_graph=True,  # a higher order passes through it again; it goes with `ctx.outputs`
            create_graph=back.records,
            allow_unused=True,
        )

        def release() -> None:
            ctx.call = ctx.outputs = None

        call.outer.function.unless_retained(release)
        # Copied, since the outer framework may add to a gradient in place.
        distinct = list({id(g): g for g in found if g is not None}.values())
        results = back.cross(distinct) if back.records else [_copy(call.outer, g) for g in distinct]
        crossed = dict(zip(map(id, distinct), results, strict=True))
        return None, None, *[crossed.get(id(g)) for g in found]
