"""Paddle's L-BFGS, which is torch's algorithm, behind torch's state.

Paddle's other optimizers key their state by generated names, take a group's rate for a multiplier,
and place epsilon elsewhere. So only their kernels are used, in `overrides/optim.py`.
"""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

import paddle

from compat._errors import UnsupportedError
from compat._typing import Tensor

from .creation import full
from .dtypes import FLOATS

_PADDLES_KEYS = {"t": "alpha", "old_dirs": "old_yk", "old_stps": "old_sk"}
_STEP = inspect.unwrap(paddle.optimizer.LBFGS.step)


class _Solver(paddle.optimizer.LBFGS):  # type: ignore[misc]
    """Writes through aliases, to keep the parameters' flags intact."""

    def __init__(self, group: dict[str, Any]) -> None:
        self.__dict__.update(group, learning_rate=float(group["lr"]), _numel_cache=None)
        self._params = [x.detach() for x in group["params"]]

    def step(self, closure: Callable[[], Tensor]) -> None:
        """Paddle's step, but that a line search ends with `max_eval`, and not after 25 tries."""
        limit = self.state.get("func_evals", 0) + self.max_eval

        def search(*args: Any) -> Any:
            tries = limit - self.state["func_evals"]
            return _STEP.__globals__["_strong_wolfe"](*args, max_ls=tries)

        FunctionType(_STEP.__code__, {**_STEP.__globals__, "_strong_wolfe": search})(self, closure)

    def _gather_flat_grad(self) -> Tensor:
        gradients = [paddle.zeros_like(x) if x.grad is None else x.grad for x in self.params]
        if any(g.shape != x.shape for g, x in zip(gradients, self.params, strict=True)):
            raise RuntimeError("a gradient has another shape than its parameter")
        return paddle.concat([gradient.reshape([-1]) for gradient in gradients])


class LBFGS:
    param_groups: list[dict[str, Any]]
    state: dict[Tensor, dict[str, Any]]

    def __init__(self: Any, groups: list[dict[str, Any]], defaults: dict[str, Any]) -> None:
        for group in groups:
            self.add_param_group(group)

    def step(self, closure: Callable[[], Any]) -> Any:
        (group,) = self.param_groups
        first = group["params"][0]
        if first.dtype not in FLOATS or any(x.dtype not in (first.dtype,) for x in group["params"]):
            raise UnsupportedError("LBFGS on Paddle needs all float32 or all float64 parameters")
        state, solver = self.state[first], _Solver(group)
        solver.state = {_PADDLES_KEYS.get(key, key): value for key, value in state.items()}
        if isinstance(state.get("H_diag"), (int, float)):  # as torch starts it
            solver.state["H_diag"] = full((), state["H_diag"], first.dtype, first.place)
        losses: list[Any] = []

        def evaluate() -> Tensor:
            """Paddle wants a tensor without axes, where torch takes any number."""
            loss = closure()
            losses[1:] = [loss]
            if isinstance(loss, paddle.Tensor):
                return loss.detach().reshape([])
            return full((), float(loss), first.dtype, first.place)

        try:
            with warnings.catch_warnings():  # Paddle's solver warns about a call of its own
                warnings.filterwarnings("ignore", "To copy construct from a tensor")
                solver.step(evaluate)
            return losses[0]
        finally:
            ours = {theirs: key for key, theirs in _PADDLES_KEYS.items()}
            state.update({ours.get(key, key): value for key, value in solver.state.items()})


ENGINES: Mapping[str, type[Any]] = {"LBFGS": LBFGS}
SCHEDULERS: Mapping[str, type[Any]] = {}
