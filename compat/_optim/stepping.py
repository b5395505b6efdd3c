"""Applies an update rule to the parameters of an optimizer, in place."""

from __future__ import annotations

from collections.abc import Iterable, MutableMapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from compat._devices.placement import device_of
from compat._dtypes import COMPLEX, name_of
from compat._errors import UnsupportedError
from compat._grad.modes import no_grad
from compat._ops.complex_parts import imag, real
from compat._ops.elementwise import add, multiply
from compat._ops.promotion import cast, category_of
from compat._ops.shapes import stack
from compat._optim.rule import Rule, as_float
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor


class Update(NamedTuple):
    """A parameter that is about to move. Its gradient and its buffers are known to fit it."""

    parameter: Tensor
    gradient: Tensor
    state: dict[str, Any]
    buffers: list[Tensor]
    is_first: bool


def step(
    kind: type[Rule], groups: Iterable[dict[str, Any]], states: MutableMapping[Tensor, Any]
) -> None:
    """Check every parameter, and only then move any."""
    work = []
    for group in groups:
        rule = kind(group)
        pairs = [(x, gradient) for x in group["params"] if (gradient := x.grad) is not None]
        work.append((rule, [_checked(rule, x, gradient, states) for x, gradient in pairs]))
    for rule, updates in work:
        if updates:
            apply_all(rule, updates)
            moved = [update[0] for update in updates]
            adapter_of(moved[0]).aliasing.after_writes(moved)


def scalar_beside(x: Tensor, value: float) -> Tensor:
    """Make one of the numbers in the state of `x`. They stay on the host, where they are read."""
    adapter = adapter_of(x)
    return adapter.creation.full((), float(value), adapter.FLOATS[0], adapter.devices.CPU)


def start(rule: Rule, x: Tensor, state: dict[str, Any]) -> None:
    """Add what the state of `x` lacks."""
    for name, value in rule.scalars().items():
        if state.get(name) is None:
            state[name] = scalar_beside(x, value)
    for name, value in rule.buffers(x).items():
        if state.get(name) is None:
            fill = complex(value, value) if category_of(x) == COMPLEX else value
            state[name] = adapter_of(x).creation.full_beside(
                x, rule.shape_of(name, x), fill, x.dtype
            )


def _checked(
    rule: Rule, x: Tensor, gradient: Tensor, states: MutableMapping[Tensor, Any]
) -> Update:
    names = rule.buffers(x)
    state = states[x] if names else {}
    buffers = [*map(state.get, names)]
    is_first = False
    for buffer in buffers:
        is_first |= buffer is None
    if is_first or not surely_fit(x, gradient, buffers):
        _require_fit(rule, x, gradient, dict(zip(names, buffers, strict=True)))
    if is_first:
        start(rule, x, state)
        buffers = [state[name] for name in names]
    return Update(x, gradient, state, buffers, is_first)


@overridable
def surely_fit(x: Tensor, gradient: Tensor, buffers: Sequence[Tensor]) -> bool:
    """Return whether the full checks can be skipped. Only an adapter can tell that quickly."""
    return False


def _require_fit(rule: Rule, x: Tensor, gradient: Tensor, buffers: dict[str, Tensor]) -> None:
    adapter = adapter_of(x)
    adapter.creation.dense(gradient)  # refuses a sparse one
    if category_of(x) == COMPLEX and not rule.takes_complex:
        raise UnsupportedError(f"{type(rule).__name__} takes no complex parameters. Use Adam.")
    parts = [("gradient", gradient, tuple(x.shape))]
    parts += [(repr(n), y, rule.shape_of(n, x)) for n, y in buffers.items() if y is not None]
    for name, y, shape in parts:
        needed = shape, name_of(adapter, x), str(device_of(x))
        found = tuple(y.shape), name_of(adapter, y), str(device_of(y))
        if found != needed:
            remedy = (
                "Give it a gradient like itself."
                if y is gradient
                else "It was resized, cast or moved after its first step: make a new optimizer."
            )
            raise RuntimeError(
                f"a parameter needs a {name} with the shape, dtype and device {needed}, and has "
                f"one with {found}. {remedy} No parameter has moved."
            )


@overridable
def apply_all(rule: Rule, updates: Sequence[Update]) -> None:
    _apply_each(rule, updates)


@no_grad
def _apply_each(rule: Rule, updates: Sequence[Update]) -> None:
    for update in updates:
        apply(rule, update)


def apply(rule: Rule, update: Update) -> None:
    """Move one parameter. Gradients are not being recorded."""
    x, adapter = update.parameter, adapter_of(update.parameter)
    numbers = {name: as_float(update.state[name]) for name in rule.scalars()}
    if "step" in numbers:
        numbers["step"] += 1
    buffers = dict(zip(rule.buffers(x), update.buffers, strict=True))
    state = SimpleNamespace(dtype=x.dtype, is_first=update.is_first, **numbers)
    if 0 not in x.shape:
        vars(state).update({name: _as_floats(buffer) for name, buffer in buffers.items()})
        moved = rule.apply(_as_floats(x), _as_floats(update.gradient), state)
        for name, buffer in buffers.items():
            _write_back(buffer, getattr(state, name))
        _write_back(x, moved)
    for name in numbers:
        number = update.state[name]
        value = adapter.creation.full_beside(number, (), getattr(state, name), number.dtype)
        adapter.grad.assign(number, value)


def _as_floats(x: Tensor) -> Tensor:
    """Widen 16-bit floats, and take the two parts of complex numbers as separate parameters."""
    adapter = adapter_of(x)
    if x.dtype in adapter.FLOATS:
        return x
    return stack([real(x), imag(x)]) if category_of(x) == COMPLEX else cast(adapter, x, "float32")


def _write_back(x: Tensor, floats: Tensor) -> None:
    adapter = adapter_of(x)
    if x.dtype not in adapter.FLOATS:
        if category_of(x) == COMPLEX:
            floats = add(floats[0], multiply(floats[1], 1j))
        floats = cast(adapter, floats, name_of(adapter, x))
    adapter.grad.assign(x, floats)
