"""The optimizers, with torch's signatures and defaults.

`foreach`, `fused` and `capturable` choose among torch's kernels, and mean nothing on Paddle.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from compat._errors import UnsupportedError
from compat._ops.checks import one_of
from compat._optim.optimizer import Optimizer, Params


def check_settings(settings: Mapping[str, Any]) -> None:
    for name in ("lr", "eps", "weight_decay", "momentum", "alpha"):
        if name in settings and not float(settings[name]) >= 0:
            raise ValueError(f"{name} must be 0 or more, not {settings[name]}")
    betas = settings.get("betas", (0, 0))
    if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
        raise ValueError(f"betas must be two numbers from 0 up to 1, not {betas}")
    if settings.get("nesterov") and (not settings["momentum"] or settings["dampening"]):
        raise ValueError("nesterov needs a momentum, and no dampening")
    if settings.get("differentiable"):
        raise UnsupportedError("differentiable=True is not portable. Use optim.differentiable.")


class _Checked(Optimizer):
    def _check(self, settings: Mapping[str, Any]) -> None:
        check_settings(settings)


def _settings(arguments: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in arguments.items() if k not in ("self", "params", "__class__")}


class SGD(_Checked):
    """Stochastic gradient descent, with optional momentum."""

    _engine = "SGD"

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(params, _settings(locals()))

    def _slots(self, settings: Mapping[str, Any]) -> tuple[str, ...]:
        return ("momentum_buffer",) if settings["momentum"] else ()


class _Adam(_Checked):
    def _slots(self, settings: Mapping[str, Any]) -> tuple[str, ...]:
        return ("step", "exp_avg", "exp_avg_sq", *["max_exp_avg_sq"] * bool(settings["amsgrad"]))


class Adam(_Adam):
    """Adam. Its weight decay is added to the gradient."""

    _engine = "Adam"

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        betas = tuple(map(float, betas))  # type: ignore[assignment]
        super().__init__(params, _settings(locals()))


class AdamW(_Adam):
    """Adam, with weight decay applied to the parameters directly."""

    _engine = "AdamW"

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        betas = tuple(map(float, betas))  # type: ignore[assignment]
        super().__init__(params, {**_settings(locals()), "decoupled_weight_decay": True})


class RMSprop(_Checked):
    """Divides each gradient by its running root mean square."""

    _engine = "RMSprop"

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))

    def _slots(self, settings: Mapping[str, Any]) -> tuple[str, ...]:
        optional = {"momentum_buffer": settings["momentum"], "grad_avg": settings["centered"]}
        return ("step", "square_avg", *[name for name in optional if optional[name]])


class LBFGS(_Checked):
    """Limited-memory BFGS, over one group. `line_search_fn` is `None` or "strong_wolfe"."""

    _engine = "LBFGS"

    def __init__(
        self,
        params: Params,
        lr: float = 1,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-7,
        tolerance_change: float = 1e-9,
        history_size: int = 100,
        line_search_fn: str | None = None,
    ) -> None:
        max_eval = max_iter * 5 // 4 if max_eval is None else max_eval
        super().__init__(params, _settings(locals()))

    def _check(self, settings: Mapping[str, Any]) -> None:
        super()._check(settings)
        one_of("line_search_fn", settings["line_search_fn"], (None, "strong_wolfe"))
        if min(settings["max_iter"], settings["history_size"]) < 1:
            raise ValueError("max_iter and history_size must be at least 1")

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        if self.param_groups:
            raise ValueError("LBFGS takes one group of parameters only")
        super().add_param_group(param_group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Take up to `max_iter` steps. `closure` clears the gradients and computes them anew."""
        if not callable(closure):
            raise TypeError("LBFGS.step needs a closure that computes the loss and its gradients")
        return super().step(closure)
