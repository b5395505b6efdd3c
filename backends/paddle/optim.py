"""torch's optimizers on Paddle: the groups and the state, around the updates of `updates`.

Paddle's own key their state by generated names, take a group's rate for a multiplier, and place
RMSprop's epsilon elsewhere.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import paddle

from compat._errors import UnsupportedError
from compat._models.state import fill_gradients
from compat._ops.conversion import assign
from compat._ops.elementwise import multiply
from compat._ops.linalg.norms import vector_norm
from compat._ops.shapes import stack
from compat._typing import Tensor

from . import updates
from .creation import full
from .dtypes import FLOATS
from .grad import clear_grad


class Optimizer:
    def __init__(self, groups: list[dict[str, Any]], defaults: dict[str, Any]) -> None:
        self.defaults = defaults
        self.state: defaultdict[Tensor, dict[str, Any]] = defaultdict(dict)
        self.param_groups: list[dict[str, Any]] = []
        for group in groups:
            self.add_param_group(group)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("defaults", "state", "param_groups")}

    def _parameters(self) -> list[Tensor]:
        return [x for group in self.param_groups for x in group["params"]]

    def add_param_group(self, group: dict[str, Any]) -> None:
        self.param_groups.append(group)

    def step(self, closure: Callable[[], Any] | None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define step")

    def zero_grad(self, set_to_none: bool) -> None:
        if not set_to_none:
            return fill_gradients(self._parameters())
        for x in self._parameters():
            clear_grad(x)

    def state_dict(self) -> dict[str, Any]:
        position = {id(x): number for number, x in enumerate(self._parameters())}
        return {
            "state": {position.get(id(x), x): entries for x, entries in self.state.items()},
            "param_groups": [
                {**group, "params": [position[id(x)] for x in group["params"]]}
                for group in self.param_groups
            ],
        }

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        self.state = defaultdict(dict)
        for group, own in zip(saved["param_groups"], self.param_groups, strict=True):
            for position, x in zip(group["params"], own["params"], strict=True):
                if position in saved["state"]:
                    self.state[x] = saved["state"][position]
            group["params"] = own["params"]
        self.param_groups = saved["param_groups"]


class _Elementwise(Optimizer):
    _update: ClassVar[type[updates.Update]]

    def step(self, closure: Callable[[], Any] | None) -> Any:
        loss = None
        if closure is not None:
            with paddle.set_grad_enabled(True):
                loss = closure()
        updates.plainly(self._update_all)
        return loss

    def _update_all(self) -> None:
        for group in self.param_groups:
            update = self._update(group)
            for x in group["params"]:
                if (gradient := x._grad_ivar()) is not None and 0 not in x.shape:
                    update.apply(x, gradient, self.state)


class SGD(_Elementwise):
    _update = updates.SGD


class Adam(_Elementwise):
    _update = updates.Adam


class RMSprop(_Elementwise):
    _update = updates.RMSprop


class _Solver(paddle.optimizer.LBFGS):  # type: ignore[misc]
    """Paddle's L-BFGS, which is torch's. It writes through aliases, to keep the flags intact."""

    def __init__(self, group: dict[str, Any]) -> None:
        self.__dict__.update(group, learning_rate=float(group["lr"]), _numel_cache=None)
        self._params = [x.detach() for x in group["params"]]

    def _gather_flat_grad(self) -> Tensor:
        gradients = [paddle.zeros_like(x) if x.grad is None else x.grad for x in self.params]
        return paddle.concat([gradient.reshape([-1]) for gradient in gradients])


class LBFGS(Optimizer):
    _PADDLES_KEYS: ClassVar = {"t": "alpha", "old_dirs": "old_yk", "old_stps": "old_sk"}

    def step(self, closure: Callable[[], Any] | None) -> Any:
        (group,) = self.param_groups
        first = group["params"][0]
        if first.dtype not in FLOATS or any(x.dtype not in (first.dtype,) for x in group["params"]):
            raise UnsupportedError("LBFGS on Paddle needs all float32 or all float64 parameters")
        state, solver = self.state[first], _Solver(group)
        solver.state = {self._PADDLES_KEYS.get(key, key): value for key, value in state.items()}
        if isinstance(state.get("H_diag"), (int, float)):  # as torch starts it
            solver.state["H_diag"] = full((), state["H_diag"], first.dtype, first.place)
        try:
            return solver.step(closure)
        finally:
            ours = {theirs: key for key, theirs in self._PADDLES_KEYS.items()}
            state.update({ours.get(key, key): value for key, value in solver.state.items()})


ENGINES: Mapping[str, type[Any]] = {
    "Optimizer": Optimizer,
    "SGD": SGD,
    "Adam": Adam,
    "AdamW": Adam,
    "RMSprop": RMSprop,
    "LBFGS": LBFGS,
}


def clip_gradients(
    parameters: Sequence[Tensor], limit: float, order: float, must_be_finite: bool, /
) -> Tensor:
    gradients = [x.grad.detach() for x in parameters]
    norm = vector_norm(stack([vector_norm(g, ord=order) for g in gradients]), ord=order)
    if must_be_finite and not paddle.isfinite(norm.astype("float64")):
        raise RuntimeError("the norm of the gradients is non-finite, so they cannot be clipped")
    wide = norm if norm.dtype in FLOATS else norm.astype("float32")
    factor = limit / (wide + 1e-6)
    factor = paddle.where(factor > 1, paddle.ones_like(factor), factor)  # NaN stays, as in torch
    for gradient in gradients:
        if gradient.dtype in (factor.dtype,) and 0 not in gradient.shape:
            gradient.multiply_(factor)
        else:
            assign(gradient, multiply(gradient, factor))
    return norm
