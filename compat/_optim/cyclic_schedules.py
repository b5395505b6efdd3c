"""The schedules that rise again, some of which move the momentum against the rate."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from compat._ops.checks import one_of
from compat._optim.scheduler import (
    LRScheduler,
    attributes_of,
    for_each_group,
    groups_of,
    require_count,
    set_rates,
)
from compat._optim.schedules import cosine

PerGroup: TypeAlias = float | Sequence[float]


def _set_momentum(group: dict[str, Any], momentum: float) -> None:
    if "betas" in group:
        group["betas"] = (momentum, *group["betas"][1:])
    else:
        group["momentum"] = momentum


def _start_momentum(
    optimizer: Any, base_momentum: PerGroup, max_momentum: PerGroup, is_new: bool
) -> tuple[list[float], list[float]]:
    """Return each group's bounds, and unless the run is resumed, start it at the upper one."""
    if not {"momentum", "betas"} & optimizer.defaults.keys():
        raise ValueError(f"{type(optimizer).__name__} has no momentum. Pass cycle_momentum=False.")
    lows = for_each_group("base_momentum", optimizer, base_momentum)
    highs = for_each_group("max_momentum", optimizer, max_momentum)
    if is_new:
        for group, low, high in zip(optimizer.param_groups, lows, highs, strict=True):
            group.update(base_momentum=low, max_momentum=high)
            _set_momentum(group, high)
    return lows, highs


class CyclicLR(LRScheduler):
    """Moves the rate from `base_lr` to `max_lr` and back, over and over. Step it every batch.

    `mode`, or else `scale_fn` of the cycle or of the iteration, scales the height of the peaks.
    """

    def __init__(
        self,
        optimizer: Any,
        base_lr: PerGroup,
        max_lr: PerGroup,
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: Literal["triangular", "triangular2", "exp_range"] = "triangular",
        gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: Literal["cycle", "iterations"] = "cycle",
        cycle_momentum: bool = True,
        base_momentum: PerGroup = 0.8,
        max_momentum: PerGroup = 0.9,
        last_epoch: int = -1,
    ) -> None:
        if scale_fn is None:
            one_of("mode", mode, ("triangular", "triangular2", "exp_range"))
            scale_mode = "iterations" if mode == "exp_range" else "cycle"
        base_lrs = for_each_group("base_lr", optimizer, base_lr)
        self.max_lrs = for_each_group("max_lr", optimizer, max_lr)
        down = step_size_up if step_size_down is None else step_size_down
        self.total_size = float(step_size_up + down)
        self.step_ratio = step_size_up / self.total_size
        self.mode, self.gamma, self.scale_mode = mode, gamma, scale_mode
        self._scale_fn_custom, self.cycle_momentum = scale_fn, cycle_momentum
        if cycle_momentum:
            self.use_beta1 = "betas" in optimizer.defaults
            self.base_momentums, self.max_momentums = _start_momentum(
                optimizer, base_momentum, max_momentum, last_epoch == -1
            )
        if last_epoch == -1:
            set_rates(optimizer, base_lrs)
        super().__init__(optimizer, last_epoch)
        self.base_lrs = base_lrs

    def scale_fn(self, x: float) -> float:
        """Return the height of the peak, from 0 to 1, for a cycle or an iteration."""
        if self._scale_fn_custom is not None:
            return self._scale_fn_custom(x)
        if self.mode == "exp_range":
            return math.pow(self.gamma, x)
        return math.pow(0.5, x - 1) if self.mode == "triangular2" else 1.0

    def get_lr(self) -> list[float]:
        done, position = divmod(self.last_epoch / self.total_size, 1)
        peak = self.step_ratio
        height = position / peak if position <= peak else (1 - position) / (1 - peak)
        height *= self.scale_fn(int(done) + 1 if self.scale_mode == "cycle" else self.last_epoch)
        if self.cycle_momentum:
            bounds = self.base_momentums, self.max_momentums
            for group, low, high in zip(self.optimizer.param_groups, *bounds, strict=True):
                _set_momentum(group, high - (high - low) * height)
        pairs = zip(self.base_lrs, self.max_lrs, strict=True)
        return [low + (high - low) * height for low, high in pairs]

    def state_dict(self) -> dict[str, Any]:
        """A `scale_fn` is not saved. The attributes of a callable object are."""
        return {**super().state_dict(), "_scale_fn_custom": attributes_of(self._scale_fn_custom)}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        super().load_state_dict({**state_dict, "_scale_fn_custom": self._scale_fn_custom})
        if saved := state_dict.get("_scale_fn_custom"):
            vars(self._scale_fn_custom).update(saved)


class CosineAnnealingWarmRestarts(LRScheduler):
    """Falls along half a cosine and starts again: after `T_0` epochs, then `T_mult` times later."""

    def __init__(
        self, optimizer: Any, T_0: int, T_mult: int = 1, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        require_count("T_0", T_0)
        require_count("T_mult", T_mult)
        self.T_0, self.T_i, self.T_mult, self.eta_min = T_0, T_0, T_mult, float(eta_min)
        self.T_cur: float = last_epoch
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        height = cosine(self.T_cur / self.T_i)
        return [self.eta_min + (base - self.eta_min) * height for base in self.base_lrs]

    def step(self, epoch: float | None = None) -> None:
        """Move on by one epoch, or jump to `epoch`, which may be a fraction."""
        if epoch is None and self.last_epoch >= 0:
            epoch, self.T_cur = self.last_epoch + 1, self.T_cur + 1
            if self.T_cur >= self.T_i:
                self.T_cur, self.T_i = self.T_cur % self.T_i, self.T_i * self.T_mult
        else:
            epoch = epoch or 0
            if epoch < 0:
                raise ValueError(f"epoch cannot be negative, as {epoch} is")
            self.T_cur, self.T_i = epoch % self.T_0 if self.T_mult == 1 else epoch, self.T_0
            while self.T_cur >= self.T_i:
                self.T_cur, self.T_i = self.T_cur - self.T_i, self.T_i * self.T_mult
        self._update_lr(math.floor(epoch))


class OneCycleLR(LRScheduler):
    """Rises to `max_lr` and falls far below where it began, once in a run. Step it every batch."""

    def __init__(
        self,
        optimizer: Any,
        max_lr: PerGroup,
        total_steps: int | None = None,
        epochs: int | None = None,
        steps_per_epoch: int | None = None,
        pct_start: float = 0.3,
        anneal_strategy: Literal["cos", "linear"] = "cos",
        cycle_momentum: bool = True,
        base_momentum: PerGroup = 0.85,
        max_momentum: PerGroup = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 1e4,
        three_phase: bool = False,
        last_epoch: int = -1,
    ) -> None:
        if total_steps is None:
            if epochs is None or steps_per_epoch is None:
                raise ValueError("give total_steps, or else both epochs and steps_per_epoch")
            require_count("epochs", epochs)
            total_steps = epochs * steps_per_epoch
        require_count("the number of steps", total_steps)
        if not 0 <= pct_start <= 1:
            raise ValueError(f"pct_start must be from 0 to 1, not {pct_start}")
        one_of("anneal_strategy", anneal_strategy, ("cos", "linear"))
        self.total_steps, self._anneal_func_type = total_steps, anneal_strategy
        self._schedule_phases = _phases(total_steps, pct_start, three_phase)
        peaks, self.cycle_momentum = for_each_group("max_lr", optimizer, max_lr), cycle_momentum
        if cycle_momentum:
            self.use_beta1 = "betas" in optimizer.defaults
            _start_momentum(optimizer, base_momentum, max_momentum, last_epoch == -1)
        if last_epoch == -1:
            for group, peak in zip(groups_of(optimizer), peaks, strict=True):
                first = peak / div_factor
                group.update(initial_lr=first, max_lr=peak, min_lr=first / final_div_factor)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        if self.last_epoch > self.total_steps:
            raise ValueError(
                f"this is step {self.last_epoch} of a cycle of {self.total_steps}. "
                "Raise total_steps."
            )
        start, (phase, *later) = 0.0, self._schedule_phases
        while later and self.last_epoch > phase["end_step"]:
            start, phase = phase["end_step"], later.pop(0)
        done = (self.last_epoch - start) / (phase["end_step"] - start)
        left = cosine(done) if self._anneal_func_type == "cos" else 1 - done

        def present(group: dict[str, Any], setting: str) -> float:
            first, last = group[phase[f"start_{setting}"]], group[phase[f"end_{setting}"]]
            return float(last + (first - last) * left)

        if self.cycle_momentum:
            for group in self.optimizer.param_groups:
                _set_momentum(group, present(group, "momentum"))
        return [present(group, "lr") for group in self.optimizer.param_groups]


def _phases(steps: int, rising: float, three_phase: bool) -> list[dict[str, Any]]:
    """Describe the stretches of one cycle, in the form that torch's state dicts hold."""
    top = float(rising * steps) - 1
    # Each corner is a step, and the keys of the group's rate and momentum at that step.
    corners = [(0.0, "initial_lr", "max_momentum"), (top, "max_lr", "base_momentum")]
    corners += [(2 * top, "initial_lr", "max_momentum")] * three_phase
    corners += [(steps - 1, "min_lr", "max_momentum")]
    keys = ("start_lr", "start_momentum", "end_step", "end_lr", "end_momentum")
    return [dict(zip(keys, (*a[1:], *b), strict=True)) for a, b in itertools.pairwise(corners)]
