"""`LRScheduler`: the base of the learning-rate schedules."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from types import FunctionType
from typing import Any

from compat._ops.conversion import assign
from compat._optim.rule import as_float
from compat._registry.dispatch import backend_of, is_tensor
from compat._registry.native_subclass import declared_class, native_subclass

# What the states of older versions of torch lack, besides private entries.
_NEWER_ENTRIES = {"default_min_lr", "use_beta1"}


class LRScheduler:
    """The base of the schedules. A subclass gives `get_lr`; call `step` after the optimizer's.

    On torch, a schedule is an instance of torch's class of the same name.
    """

    optimizer: Any
    base_lrs: list[float]
    last_epoch: int
    _last_lr: list[float]
    _is_initial = False
    _get_lr_called_within_step = False

    def __init__(self, optimizer: Any, last_epoch: int = -1) -> None:
        attach(self, optimizer)
        for group, rate in zip(optimizer.param_groups, rates_of(optimizer), strict=True):
            if last_epoch == -1:
                group.setdefault("initial_lr", rate)
            elif "initial_lr" not in group:
                raise KeyError("resuming needs 'initial_lr'. Load the optimizer's state first.")
        self.base_lrs = rates_of(optimizer, "initial_lr")
        self.last_epoch = last_epoch
        self._initial_step()

    @classmethod
    def _blank(cls) -> Any:
        return object.__new__(cls)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        state = self.__getstate__() if hasattr(self, "__getstate__") else vars(self)
        return declared_class(self)._blank, (), state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if hasattr(state.get("optimizer"), "param_groups"):
            attach(self, self.optimizer)

    def get_lr(self) -> list[float]:
        """Compute each group's rate for `last_epoch`."""
        raise NotImplementedError(f"{type(self).__name__} must define get_lr")

    def get_last_lr(self) -> list[float]:
        """Return each group's rate, as the last step set it."""
        return list(self._last_lr)

    def step(self, epoch: int | None = None) -> None:
        """Move on by one epoch, or jump to `epoch`."""
        self._step_count += 1
        self._update_lr(epoch)

    def state_dict(self) -> dict[str, Any]:
        """Return the schedule's state, as plain values."""
        return {key: value for key, value in vars(self).items() if key != "optimizer"}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restore what `state_dict` returned. The present rates are in the optimizer's state."""
        if type(self).__module__.startswith("compat."):
            needed = {key for key in self.state_dict() if key[0] != "_"} - _NEWER_ENTRIES
            if missing := sorted(needed - state_dict.keys()):
                raise ValueError(f"the state lacks {missing}: it is not of a {type(self).__name__}")
        vars(self).update(state_dict)

    # torch's composite schedules drive ours through these two, by these names.

    def _initial_step(self) -> None:
        self._step_count, self._is_initial = 0, True
        try:
            self.step()
        finally:
            self._is_initial = False

    def _update_lr(self, epoch: int | None = None) -> None:
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        closed_form = None if epoch is None else getattr(self, "_get_closed_form_lr", None)
        self._get_lr_called_within_step = True
        try:
            rates = (closed_form or self.get_lr)()
        finally:
            self._get_lr_called_within_step = False
        self._last_lr = set_rates(self.optimizer, rates)


def groups_of(optimizer: Any) -> list[dict[str, Any]]:
    if not hasattr(optimizer, "param_groups"):
        raise TypeError(f"expected an optimizer of compat, not {type(optimizer).__name__}")
    return list(optimizer.param_groups)


def attach(scheduler: LRScheduler, optimizer: Any) -> None:
    """Tie a schedule to its optimizer, and derive it from that framework's class, if any."""
    first = next((x for group in groups_of(optimizer) for x in group["params"]), None)
    scheduler.optimizer = optimizer
    backend = backend_of(first) if is_tensor(first) else None
    if backend and backend._has("optim", "SCHEDULERS") and backend._adapter.optim.SCHEDULERS:
        natives = backend._adapter.optim.SCHEDULERS
        scheduler.__class__ = native_subclass(
            declared_class(scheduler), backend, natives["LRScheduler"], counterpart=natives.get
        )


def rates_of(optimizer: Any, key: str = "lr") -> list[float]:
    return [
        as_float(group[key]) if is_tensor(group[key]) else group[key]
        for group in optimizer.param_groups
    ]


def set_rates(optimizer: Any, rates: Iterable[float]) -> list[float]:
    """Set the groups' rates, and return them. A rate that is a tensor is changed in place."""
    for group, rate in zip(optimizer.param_groups, rates, strict=False):
        if is_tensor(group["lr"]):
            assign(group["lr"], as_float(rate))
        else:
            group["lr"] = rate
    return rates_of(optimizer)


def for_each_group(name: str, optimizer: Any, value: Any) -> list[Any]:
    """Return a setting that is given once, or once for each group, as a list."""
    count = len(groups_of(optimizer))
    if not isinstance(value, Sequence):
        return [value] * count
    if len(value) != count:
        raise ValueError(f"got {len(value)} values of {name} for {count} groups")
    return list(value)


def attributes_of(function: object) -> dict[str, Any] | None:
    """Return what is saved of a callable: nothing of a function, the attributes of an object."""
    if function is None or isinstance(function, FunctionType):
        return None
    return dict(getattr(function, "__dict__", {}))


def require_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, int) or value < least:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}")
