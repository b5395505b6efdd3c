"""The schedules that decay or warm up, with torch's signatures, values and state dicts.

Most compute from the present rates, so that several can drive one optimizer.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from compat._optim.scheduler import LRScheduler, attributes_of, for_each_group, rates_of


class _ByFunctions(LRScheduler):
    def __init__(
        self,
        optimizer: Any,
        lr_lambda: Callable[[int], float] | Sequence[Callable[[int], float]],
        last_epoch: int = -1,
    ) -> None:
        self.lr_lambdas = for_each_group("lr_lambda", optimizer, lr_lambda)
        if not all(map(callable, self.lr_lambdas)):
            raise TypeError(f"lr_lambda takes functions of the epoch, not {lr_lambda!r}")
        super().__init__(optimizer, last_epoch)

    def state_dict(self) -> dict[str, Any]:
        """Functions are not saved. The attributes of callable objects are."""
        return {**super().state_dict(), "lr_lambdas": [*map(attributes_of, self.lr_lambdas)]}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        super().load_state_dict({**state_dict, "lr_lambdas": self.lr_lambdas})
        for function, saved in zip(self.lr_lambdas, state_dict.get("lr_lambdas", ()), strict=False):
            if saved:
                vars(function).update(saved)


class LambdaLR(_ByFunctions):
    """The initial rate times `lr_lambda(epoch)`: one function, or one for each group."""

    def get_lr(self) -> list[float]:
        pairs = zip(self.base_lrs, self.lr_lambdas, strict=True)
        return [base * factor(self.last_epoch) for base, factor in pairs]


class MultiplicativeLR(_ByFunctions):
    """Multiplies the rate by `lr_lambda(epoch)`: one function, or one for each group."""

    def get_lr(self) -> list[float]:
        pairs = zip(rates_of(self.optimizer), self.lr_lambdas, strict=True)
        return [rate if self._is_initial else rate * f(self.last_epoch) for rate, f in pairs]


class _ByFactor(LRScheduler):
    """A schedule that is the initial rate times a factor."""

    def _factor_at(self, epoch: int) -> float:
        raise NotImplementedError

    def _change_at(self, epoch: int) -> float:
        """Return the factor at `epoch` over the one before it."""
        raise NotImplementedError

    def get_lr(self) -> list[float]:
        change = self._change_at(self.last_epoch)
        return [rate * change for rate in rates_of(self.optimizer)]

    def _get_closed_form_lr(self) -> list[float]:
        return [base * self._factor_at(self.last_epoch) for base in self.base_lrs]


class StepLR(_ByFactor):
    """Multiplies the rate by `gamma` every `step_size` epochs.

    >>> optimizer = compat.optim.SGD([compat.nn.Parameter(compat.ones(1))], lr=1.0)
    >>> schedule = compat.optim.lr_scheduler.StepLR(optimizer, step_size=2, gamma=0.5)
    >>> for epoch in range(4):
    ...     optimizer.step()
    ...     schedule.step()
    >>> schedule.get_last_lr()
    [0.25]
    """

    def __init__(
        self, optimizer: Any, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        if not step_size > 0:
            raise ValueError(f"step_size must be at least 1, not {step_size}")
        self.step_size, self.gamma = step_size, gamma
        super().__init__(optimizer, last_epoch)

    def _factor_at(self, epoch: int) -> float:
        return self.gamma ** (epoch // self.step_size)

    def _change_at(self, epoch: int) -> float:
        return self.gamma if epoch and epoch % self.step_size == 0 else 1


class MultiStepLR(_ByFactor):
    """Multiplies the rate by `gamma` at each of the epochs in `milestones`."""

    def __init__(
        self, optimizer: Any, milestones: Iterable[int], gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.milestones, self.gamma = Counter(milestones), gamma
        super().__init__(optimizer, last_epoch)

    def _factor_at(self, epoch: int) -> float:
        return self.gamma ** sum(n for at, n in self.milestones.items() if at <= epoch)

    def _change_at(self, epoch: int) -> float:
        return self.gamma ** self.milestones.get(epoch, 0)


class ExponentialLR(_ByFactor):
    """Multiplies the rate by `gamma` every epoch."""

    def __init__(self, optimizer: Any, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def _factor_at(self, epoch: int) -> float:
        return self.gamma**epoch

    def _change_at(self, epoch: int) -> float:
        return 1 if self._is_initial else self.gamma


class ConstantLR(_ByFactor):
    """Holds the rate at `factor` times its own for the first `total_iters` epochs."""

    def __init__(
        self, optimizer: Any, factor: float = 1.0 / 3, total_iters: int = 5, last_epoch: int = -1
    ) -> None:
        if not 0 <= factor <= 1:
            raise ValueError(f"factor must be from 0 to 1, not {factor}")
        self.factor, self.total_iters = factor, total_iters
        super().__init__(optimizer, last_epoch)

    def _factor_at(self, epoch: int) -> float:
        return self.factor if epoch < self.total_iters else 1

    def _change_at(self, epoch: int) -> float:
        if epoch == 0:
            return self.factor
        return 1 / self.factor if epoch == self.total_iters else 1


class LinearLR(_ByFactor):
    """Moves the rate from `start_factor` to `end_factor` times its own, in `total_iters` epochs."""

    def __init__(
        self,
        optimizer: Any,
        start_factor: float = 1.0 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not (0 < start_factor <= 1 and 0 <= end_factor <= 1):
            raise ValueError(
                f"the factors must be from 0 to 1, and the first above 0, not {start_factor} and "
                f"{end_factor}"
            )
        self.start_factor, self.end_factor, self.total_iters = start_factor, end_factor, total_iters
        super().__init__(optimizer, last_epoch)

    def _factor_at(self, epoch: int) -> float:
        done = min(epoch / self.total_iters, 1)
        return self.start_factor + (self.end_factor - self.start_factor) * done

    def _change_at(self, epoch: int) -> float:
        if epoch == 0:
            return self.start_factor
        if self._is_initial or epoch > self.total_iters:
            return 1
        return self._factor_at(epoch) / self._factor_at(epoch - 1)


class PolynomialLR(_ByFactor):
    """Brings the rate to 0 in `total_iters` epochs, as the given `power` of what is left."""

    def __init__(
        self, optimizer: Any, total_iters: int = 5, power: float = 1.0, last_epoch: int = -1
    ) -> None:
        self.total_iters, self.power = total_iters, power
        super().__init__(optimizer, last_epoch)

    def _factor_at(self, epoch: int) -> float:
        return math.pow(1 - min(epoch / self.total_iters, 1), self.power)

    def _change_at(self, epoch: int) -> float:
        left = self.total_iters - epoch
        return 1 if self._is_initial or left < 0 else math.pow(left / (left + 1), self.power)


def cosine(fraction: float) -> float:
    """Fall from 1 to 0 along half a cosine, as `fraction` goes from 0 to 1."""
    return (1 + math.cos(math.pi * fraction)) / 2


class CosineAnnealingLR(LRScheduler):
    """Follows half a cosine from the initial rate down to `eta_min`, in `T_max` epochs."""

    def __init__(
        self, optimizer: Any, T_max: int, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        if not T_max > 0:
            raise ValueError(f"T_max must be at least 1, not {T_max}")
        self.T_max, self.eta_min = T_max, eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[float]:
        epoch, floor, rates = self.last_epoch, self.eta_min, rates_of(self.optimizer)
        if self._is_initial:
            return rates
        if self._step_count == 1 and epoch > 0:
            return self._get_closed_form_lr()
        height, before = cosine(epoch / self.T_max), cosine((epoch - 1) / self.T_max)
        if (epoch - 1) % (2 * self.T_max) == self.T_max:  # it was at the floor
            return [r + (b - floor) * height for r, b in zip(rates, self.base_lrs, strict=False)]
        return [floor + (rate - floor) * height / before for rate in rates]

    def _get_closed_form_lr(self) -> list[float]:
        height = cosine(self.last_epoch / self.T_max)
        return [self.eta_min + (base - self.eta_min) * height for base in self.base_lrs]
