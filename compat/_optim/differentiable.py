"""Optimizers as pure functions, so that gradients flow through their steps."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from compat._ops.elementwise import add, divide, greater, multiply, sqrt, subtract
from compat._ops.promotion import ONLY_FLOATING, promoted
from compat._ops.selection import where
from compat._optim import rules
from compat._registry.dispatch import is_tensor
from compat._tree import Tree, leaves_of, map_tensors, tensors_in
from compat._typing import Operand, Tensor

State: TypeAlias = list[dict[str, Any]]
_Rule: TypeAlias = Callable[[Tensor, Tensor, dict[str, Any]], tuple[Tensor, dict[str, Any]]]


class PureOptimizer:
    """An update rule over a tree of parameters. It changes nothing in place."""

    def __init__(self, rule: _Rule) -> None:
        self._rule = rule

    def init(self, params: object) -> State:
        """Return the state for the first step: one dict for each tensor in `params`."""
        return [{} for _ in tensors_in(params)]

    def step(self, params: Tree, grads: object, state: State) -> tuple[Tree, State]:
        """Return the new parameters and the new state.

        `grads` is a tree like `params`, or the flat tuple that `compat.grad` returns. A parameter
        whose gradient is `None` stays as it is. The state holds on to the graphs of all earlier
        steps until you cut them with `compat.detach(state)`.
        """
        tensors = tensors_in(params)
        if not isinstance(state, (list, tuple)) or len(state) != len(tensors):
            raise ValueError("the state is not for these parameters. Get one from init(params).")
        moved, after = {}, []
        for x, gradient, own in zip(tensors, _paired(params, tensors, grads), state, strict=True):
            if gradient is not None and tuple(gradient.shape) != tuple(x.shape):
                raise ValueError(
                    f"a gradient of shape {tuple(gradient.shape)} is for a parameter of shape "
                    f"{tuple(x.shape)}. Give the gradients in the order of the parameters."
                )
            moved[id(x)], own = (x, own) if gradient is None else self._rule(x, gradient, own)
            after.append(own)
        return map_tensors(lambda x: moved[id(x)], params), after


def _paired(params: object, tensors: list[Tensor], grads: object) -> list[Tensor]:
    """Return a gradient or `None` for each of `tensors`."""
    flat = isinstance(grads, (list, tuple)) and all(g is None or is_tensor(g) for g in grads)
    if flat and len(grads) == len(tensors):  # type: ignore[arg-type]
        return list(grads)  # type: ignore[call-overload,no-any-return]
    paths, given = leaves_of(params), leaves_of(grads, with_none=True)
    if any(path not in given for path in paths) or any(
        path not in paths and gradient is not None for path, gradient in given.items()
    ):
        raise ValueError("grads must be a tree like params, or one gradient for each parameter")
    found = {id(x): given[path] for path, x in paths.items() if given[path] is not None}
    return [found.get(id(x)) for x in tensors]


def _numbers(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if not is_tensor(value)}


def _plus(x: Tensor, factor: Operand, y: Tensor) -> Tensor:
    return add(x, multiply(y, factor)) if is_tensor(factor) or factor else x


def sgd(
    lr: Operand,
    momentum: float = 0.0,
    dampening: float = 0.0,
    weight_decay: Operand = 0.0,
    nesterov: bool = False,
) -> PureOptimizer:
    """Return `optim.SGD` as a pure function. `lr` may be a tensor that takes gradients."""
    rules.SGD.check(
        _numbers(
            lr=lr,
            momentum=momentum,
            dampening=dampening,
            weight_decay=weight_decay,
            nesterov=nesterov,
        )
    )

    def rule(x: Tensor, gradient: Tensor, state: dict[str, Any]) -> tuple[Tensor, dict[str, Any]]:
        direction = gradient = _plus(gradient, weight_decay, x)
        if momentum:
            if state:
                kept = multiply(state["momentum_buffer"], momentum)
                direction = _plus(kept, 1 - dampening, gradient)
            state = {"momentum_buffer": direction}
            direction = _plus(gradient, momentum, direction) if nesterov else direction
        return subtract(x, multiply(direction, lr)), state

    return PureOptimizer(rule)


def _safe_root(x: Tensor) -> Tensor:
    """`sqrt`, with the gradient 0 at 0, where the true one would turn all others into NaN."""
    positive = greater(x, 0)
    return where(positive, sqrt(where(positive, x, 1)), 0)


def adam(
    lr: Operand,
    betas: tuple[float, float] = (0.9, 0.999),
    eps: float = 1e-8,
    weight_decay: Operand = 0.0,
) -> PureOptimizer:
    """Return `optim.Adam` as a pure function. `lr` may be a tensor that takes gradients."""
    rules.Adam.check(_numbers(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay))
    beta1, beta2 = betas

    def rule(x: Tensor, gradient: Tensor, state: dict[str, Any]) -> tuple[Tensor, dict[str, Any]]:
        _, (gradient,) = promoted("adam", ONLY_FLOATING, _plus(gradient, weight_decay, x))
        step = state.get("step", 0) + 1
        mean = multiply(gradient, 1 - beta1)
        square = multiply(multiply(gradient, 1 - beta2), gradient)
        if state:
            mean = _plus(mean, beta1, state["exp_avg"])
            square = _plus(square, beta2, state["exp_avg_sq"])
        scale = add(_safe_root(divide(square, 1 - beta2**step)), eps)
        moved = subtract(x, multiply(divide(mean, scale), lr / (1 - beta1**step)))
        return moved, {"step": step, "exp_avg": mean, "exp_avg_sq": square}

    return PureOptimizer(rule)
