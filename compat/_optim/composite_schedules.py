"""The schedules that drive other schedules."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any

from compat._optim.scheduler import LRScheduler, attach, rates_of, set_rates


class _Composite(LRScheduler):
    def __init__(self, optimizer: Any, schedulers: Sequence[LRScheduler]) -> None:
        if not schedulers:
            raise ValueError(f"{type(self).__name__} needs at least one schedule")
        for part in schedulers:
            if not hasattr(part, "optimizer"):
                raise TypeError(f"expected a schedule, not {type(part).__name__}")
            if hasattr(part, "num_bad_epochs"):
                raise ValueError("ReduceLROnPlateau needs a metric for each step. Step it apart.")
        attach(self, optimizer or schedulers[0].optimizer)
        if any(part.optimizer != self.optimizer for part in schedulers):
            raise ValueError("the schedules must all be of the same optimizer")
        self._schedulers = schedulers
        self._last_lr = rates_of(self.optimizer)

    def state_dict(self) -> dict[str, Any]:
        return {**super().state_dict(), "_schedulers": [s.state_dict() for s in self._schedulers]}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        saved = state_dict.get("_schedulers", ())
        if len(saved) != len(self._schedulers):
            raise ValueError(f"the state is of {len(saved)} schedules, not {len(self._schedulers)}")
        super().load_state_dict({**state_dict, "_schedulers": self._schedulers})
        for part, state in zip(self._schedulers, saved, strict=True):
            part.load_state_dict(state)


class ChainedScheduler(_Composite):
    """Steps all of `schedulers` every epoch, in their order."""

    def __init__(self, schedulers: Sequence[LRScheduler], optimizer: Any = None) -> None:
        super().__init__(optimizer, schedulers)

    def step(self) -> None:  # type: ignore[override]
        for part in self._schedulers:
            part.step()
        self._last_lr = rates_of(self.optimizer)


class SequentialLR(_Composite):
    """Runs `schedulers` one after another, changing at the epochs in `milestones`."""

    def __init__(
        self,
        optimizer: Any,
        schedulers: Sequence[LRScheduler],
        milestones: Sequence[int],
        last_epoch: int = -1,
    ) -> None:
        super().__init__(optimizer, schedulers)
        if len(milestones) != len(schedulers) - 1:
            raise ValueError(
                f"{len(schedulers)} schedules need {len(schedulers) - 1} milestones between them, "
                f"not {len(milestones)}"
            )
        self._milestones, self.last_epoch = milestones, last_epoch + 1
        # Each schedule took a step when it was made. Only the first one's is to count.
        set_rates(optimizer, rates_of(optimizer, "initial_lr"))
        _step_back(self)
        first = schedulers[bisect_right(milestones, 0)]
        first._initial_step()
        self._last_lr = first.get_last_lr()

    def step(self) -> None:  # type: ignore[override]
        self.last_epoch += 1
        part = self._schedulers[bisect_right(self._milestones, self.last_epoch)]
        if self.last_epoch in self._milestones:
            part._update_lr(0)
        else:
            part.step()
        self._last_lr = part.get_last_lr()


def _step_back(schedule: Any) -> None:
    for part in schedule._schedulers:
        if hasattr(part, "_schedulers"):
            _step_back(part)
        else:
            part.last_epoch -= 1
