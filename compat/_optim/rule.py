"""What an update rule says of itself: its settings, its state and its step."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from compat._errors import UnsupportedError
from compat._registry.dispatch import is_tensor
from compat._typing import Shape, Tensor

_PADDLES_KEYS = {"learning_rate": "lr", "epsilon": "eps", "beta1": "betas", "beta2": "betas"}
_NOT_NEGATIVE = (
    *("lr", "eps", "weight_decay", "momentum", "alpha", "rho", "lr_decay", "momentum_decay"),
    "initial_accumulator_value",
)


def as_float(value: Any) -> float:
    """Paddle's tensors take `float` only without axes, and torch's with any one element."""
    if not is_tensor(value):
        return float(value)
    if math.prod(value.shape) != 1:
        raise ValueError(f"a setting is one number, not a tensor of shape {tuple(value.shape)}")
    return float(value.item())


def _plain(value: Any) -> Any:
    """Turn tensors and NumPy's scalars into floats."""
    if value is None or type(value) in (float, bool, int, str):
        return value
    if isinstance(value, (tuple, list)):
        return tuple(map(_plain, value))
    return as_float(value) if hasattr(value, "__float__") else value


class _Settings:
    """The settings of a group as attributes, each read when it is first used."""

    def __init__(self, group: Mapping[str, Any]) -> None:
        self._group = group

    def __getattr__(self, name: str) -> Any:
        # A flag that an optimizer does not have is off.
        value = vars(self)[name] = _plain(self._group.get(name, False))
        return value


def lerp(start: Tensor, end: Tensor, weight: float) -> Tensor:
    return start + (end - start) * weight


class Rule:
    """One step of one group of parameters. The group's settings are in `self.settings`."""

    takes_complex: ClassVar = True

    def __init__(self, group: Mapping[str, Any]) -> None:
        self.settings: Any = _Settings(group)

    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        """Raise for settings that are out of range."""
        for wrong, right in _PADDLES_KEYS.items():
            if wrong in settings:
                raise ValueError(f"a group has Paddle's key {wrong!r}, which is {right!r} here")
        for name in settings.keys() & _NOT_NEGATIVE:
            given = settings[name]
            for value in given if isinstance(given, (tuple, list)) else [given]:
                if value is not None and not as_float(value) >= 0:
                    raise ValueError(f"{name} must be 0 or more, not {given}")
        betas = settings.get("betas", (0, 0))
        if len(betas) != 2 or not all(0 <= as_float(beta) < 1 for beta in betas):
            raise ValueError(f"betas must be two numbers from 0 up to 1, not {betas}")
        if settings.get("fused") and settings.get("foreach"):
            raise RuntimeError("fused and foreach choose different kernels. Give one of them.")
        if settings.get("differentiable"):
            raise UnsupportedError("differentiable=True is not portable. Use optim.differentiable.")

    @classmethod
    def check_parameters(cls, parameters: Sequence[Tensor], groups: Sequence[object]) -> None:
        """Raise if these parameters cannot be added, as a group after `groups`."""

    def scalars(self) -> dict[str, float]:
        """Name the numbers in a parameter's state, with their first values."""
        return {"step": 0}

    def buffers(self, x: Tensor) -> dict[str, float]:
        """Name the tensors in a parameter's state, with the values that first fill them."""
        return {}

    def shape_of(self, buffer: str, x: Tensor) -> Shape:
        return tuple(x.shape)

    def apply(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        """Return the new `x`, and rebind the attributes of `state`. Its `step` counts this one.

        `state.is_first` says whether the state is new, and `state.dtype` is the parameter's own.
        """
        if self.settings.maximize:
            gradient = -gradient
        decay = self.settings.weight_decay
        if decay and self.settings.decoupled_weight_decay:
            x = x * (1 - self.settings.lr * decay)
        elif decay:
            gradient = gradient + x * decay
        return self.move(x, gradient, state)

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        """`apply`, after `maximize` and the weight decay."""
        raise NotImplementedError
