"""The mathematics of each optimizer, for frameworks that do not bring torch's own.

A rule bears the name of its optimizer. It sees real tensors of one dtype, float32 or float64, and
Python floats, on which the frameworks' operators agree.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from compat._ops.checks import one_of
from compat._ops.elementwise import abs, greater, less, maximum, sign, sqrt
from compat._ops.selection import clip, where
from compat._optim.rule import Rule, lerp
from compat._typing import Tensor


class SGD(Rule):
    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        super().check(settings)
        if settings.get("nesterov") and (not settings["momentum"] or settings["dampening"]):
            raise ValueError("nesterov needs a momentum, and no dampening")

    def scalars(self) -> dict[str, float]:
        return {}

    def buffers(self, x: Tensor) -> dict[str, float]:
        return {"momentum_buffer": 0} if self.settings.momentum else {}

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        settings, direction = self.settings, gradient
        if settings.momentum:
            added = gradient if state.is_first else gradient * (1 - settings.dampening)
            direction = state.momentum_buffer = state.momentum_buffer * settings.momentum + added
            if settings.nesterov:
                direction = gradient + direction * settings.momentum
        return x - direction * settings.lr


class _Moments(Rule):
    def buffers(self, x: Tensor) -> dict[str, float]:
        return {"exp_avg": 0, "exp_avg_sq": 0}

    def average(self, gradient: Tensor, state: Any) -> tuple[float, float]:
        """Update both moments, and return what each must be divided by to be unbiased."""
        beta1, beta2 = self.settings.betas
        state.exp_avg = lerp(state.exp_avg, gradient, 1 - beta1)
        state.exp_avg_sq = state.exp_avg_sq * beta2 + gradient * (1 - beta2) * gradient
        return 1 - beta1**state.step, 1 - beta2**state.step


class Adam(_Moments):
    def buffers(self, x: Tensor) -> dict[str, float]:
        return super().buffers(x) | ({"max_exp_avg_sq": 0} if self.settings.amsgrad else {})

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        bias1, bias2 = self.average(gradient, state)
        square = state.exp_avg_sq
        if self.settings.amsgrad:
            square = state.max_exp_avg_sq = maximum(state.max_exp_avg_sq, square)
        scale = sqrt(square) / math.sqrt(bias2) + self.settings.eps
        return x - state.exp_avg / scale * (self.settings.lr / bias1)


class AdamW(Adam):
    pass


class NAdam(_Moments):
    def scalars(self) -> dict[str, float]:
        return {"step": 0, "mu_product": 1}

    def momentum(self, step: float) -> float:
        return float(
            self.settings.betas[0] * (1 - 0.96 ** (step * self.settings.momentum_decay) / 2)
        )

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        settings = self.settings
        _, bias2 = self.average(gradient, state)
        mu, next_mu = self.momentum(state.step), self.momentum(state.step + 1)
        state.mu_product *= mu
        present = gradient * ((1 - mu) / (1 - state.mu_product))
        ahead = state.exp_avg * (next_mu / (1 - state.mu_product * next_mu))
        return x - (present + ahead) / (sqrt(state.exp_avg_sq / bias2) + settings.eps) * settings.lr


class RAdam(_Moments):
    def rectifier(self, step: float) -> float | None:
        """Return the factor that steadies the variance, or `None` while that is still unknown."""
        beta2 = self.settings.betas[1]
        limit = 2 / (1 - beta2) - 1
        length = limit - 2 * step * beta2**step / (1 - beta2**step)
        if length <= 5:
            return None
        return math.sqrt((length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length))

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        bias1, bias2 = self.average(gradient, state)
        move = state.exp_avg * (self.settings.lr / bias1)
        if (rectifier := self.rectifier(state.step)) is not None:
            move = (
                move / (sqrt(state.exp_avg_sq) + self.settings.eps) * (rectifier * math.sqrt(bias2))
            )
        return x - move


class Adamax(Rule):
    def buffers(self, x: Tensor) -> dict[str, float]:
        return {"exp_avg": 0, "exp_inf": 0}

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        beta1, beta2 = self.settings.betas
        state.exp_avg = lerp(state.exp_avg, gradient, 1 - beta1)
        state.exp_inf = maximum(state.exp_inf * beta2, abs(gradient) + self.settings.eps)
        return x - state.exp_avg / state.exp_inf * (self.settings.lr / (1 - beta1**state.step))


class RMSprop(Rule):
    def buffers(self, x: Tensor) -> dict[str, float]:
        kept = {
            "square_avg": 1,
            "momentum_buffer": self.settings.momentum,
            "grad_avg": self.settings.centered,
        }
        return {name: 0 for name in kept if kept[name]}

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        settings = self.settings
        variance = state.square_avg * settings.alpha + gradient * (1 - settings.alpha) * gradient
        state.square_avg = variance
        if settings.centered:
            state.grad_avg = lerp(state.grad_avg, gradient, 1 - settings.alpha)
            variance = variance - state.grad_avg * state.grad_avg
        direction = gradient / (sqrt(variance) + settings.eps)
        if settings.momentum:
            direction = state.momentum_buffer = (
                state.momentum_buffer * settings.momentum + direction
            )
        return x - direction * settings.lr


class Adagrad(Rule):
    def buffers(self, x: Tensor) -> dict[str, float]:
        return {"sum": self.settings.initial_accumulator_value}

    def rate(self, step: float) -> float:
        return float(self.settings.lr / (1 + (step - 1) * self.settings.lr_decay))

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        state.sum = state.sum + gradient * gradient
        return x - gradient / (sqrt(state.sum) + self.settings.eps) * self.rate(state.step)


class Adadelta(Rule):
    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        super().check(settings)
        if settings["rho"] > 1:
            raise ValueError(f"rho must be from 0 to 1, not {settings['rho']}")

    def buffers(self, x: Tensor) -> dict[str, float]:
        return {"square_avg": 0, "acc_delta": 0}

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        rho, eps = self.settings.rho, self.settings.eps
        state.square_avg = state.square_avg * rho + gradient * (1 - rho) * gradient
        delta = sqrt(state.acc_delta + eps) / sqrt(state.square_avg + eps) * gradient
        state.acc_delta = state.acc_delta * rho + delta * (1 - rho) * delta
        return x - delta * self.settings.lr


class ASGD(Rule):
    def scalars(self) -> dict[str, float]:
        return {"step": 0, "eta": self.settings.lr, "mu": 1}

    def buffers(self, x: Tensor) -> dict[str, float]:
        return {"ax": 0}

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        settings = self.settings
        x = x * (1 - settings.lambd * state.eta) - gradient * state.eta
        state.ax = x if state.mu == 1 else lerp(state.ax, x, state.mu)
        state.eta = settings.lr / (1 + settings.lambd * settings.lr * state.step) ** settings.alpha
        state.mu = 1 / max(1, state.step - settings.t0)
        return x


class Rprop(Rule):
    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        super().check(settings)
        shrink, grow = settings["etas"]
        if not 0 < shrink < 1 < grow:
            raise ValueError(f"etas must be one factor below 1 and one above, not {shrink, grow}")

    def buffers(self, x: Tensor) -> dict[str, float]:
        return {"prev": 0, "step_size": self.settings.lr}

    def move(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        (shrink, grow), size = self.settings.etas, state.step_size
        agreement = gradient * state.prev
        turned = less(agreement, 0)
        size = where(turned, size * shrink, where(greater(agreement, 0), size * grow, size))
        state.step_size = clip(size, *self.settings.step_sizes)
        state.prev = where(turned, 0, gradient)
        return x - sign(state.prev) * state.step_size


class LBFGS(Rule):
    """Only the checks: each framework has the algorithm."""

    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        super().check(settings)
        one_of("line_search_fn", settings["line_search_fn"], (None, "strong_wolfe"))
        if min(settings["max_iter"], settings["history_size"]) < 1:
            raise ValueError("max_iter and history_size must be at least 1")

    @classmethod
    def check_parameters(cls, parameters: Sequence[Tensor], groups: Sequence[object]) -> None:
        if groups:
            raise ValueError("LBFGS takes one group of parameters only")

    def scalars(self) -> dict[str, float]:
        return {}
