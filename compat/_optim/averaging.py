"""Averages of a model's weights over training: equal (SWA) or exponential (EMA)."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeAlias

from compat._devices.placement import device_of, to_device
from compat._grad.modes import no_grad
from compat._models.module import Module
from compat._ops.checks import one_of
from compat._ops.conversion import assign
from compat._ops.creation import zeros
from compat._ops.datatypes import astype
from compat._ops.elementwise import add, divide, multiply, subtract
from compat._optim.scheduler import LRScheduler, for_each_group, rates_of, require_count
from compat._optim.schedules import cosine
from compat._typing import DeviceLike, Operand, Tensor

Average: TypeAlias = Callable[[Tensor, Tensor, Operand], Tensor]
AverageInPlace: TypeAlias = Callable[[Sequence[Tensor], Sequence[Tensor], Operand], None]


def get_swa_avg_fn() -> Average:
    """Return the function that gives every model so far the same weight."""
    return _equal_average


def _equal_average(average: Tensor, latest: Tensor, count: Operand) -> Tensor:
    return add(average, divide(subtract(latest, average), int(count) + 1))


def _exponential_average(decay: float, average: Tensor, latest: Tensor, count: Operand) -> Tensor:
    return add(multiply(average, decay), multiply(latest, 1 - decay))


def get_ema_avg_fn(decay: float = 0.999) -> Average:
    """Return the function that keeps `decay` of the average at each update."""
    if not 0 <= decay <= 1:
        raise ValueError(f"decay must be from 0 to 1, not {decay}")
    return functools.partial(_exponential_average, decay)


@no_grad
def _in_place(
    function: Average, averages: Sequence[Tensor], latest: Sequence[Tensor], count: Operand
) -> None:
    for average, x in zip(averages, latest, strict=True):
        assign(average, astype(function(average, x, count), average.dtype, copy=False))


def get_swa_multi_avg_fn() -> AverageInPlace:
    """Return `get_swa_avg_fn()` in the form that updates a list of tensors in place."""
    return functools.partial(_in_place, get_swa_avg_fn())


def get_ema_multi_avg_fn(decay: float = 0.999) -> AverageInPlace:
    """Return `get_ema_avg_fn(decay)` in the form that updates a list of tensors in place."""
    return functools.partial(_in_place, get_ema_avg_fn(decay))


class AveragedModel(Module):
    """A copy of `model`, as `module`, that holds an average of its weights: by default the mean.

    Buffers are averaged with `use_buffers`, and else copied.
    """

    n_averaged: Tensor

    def __init__(
        self,
        model: Any,
        device: DeviceLike = None,
        avg_fn: Average | None = None,
        multi_avg_fn: AverageInPlace | None = None,
        use_buffers: bool = False,
    ) -> None:
        super().__init__()
        if avg_fn and multi_avg_fn:
            raise ValueError("give avg_fn or multi_avg_fn, not both")
        self.module = copy.deepcopy(model) if device is None else copy.deepcopy(model).to(device)
        self.register_buffer("n_averaged", zeros((), dtype="int64", device=device))
        self.avg_fn, self.multi_avg_fn, self.use_buffers = avg_fn, multi_avg_fn, use_buffers

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)

    @no_grad
    def update_parameters(self, model: Any) -> None:
        """Take the present weights of `model` into the average."""
        averaged = list(zip(self.module.parameters(), model.parameters(), strict=True))
        copied = list(zip(self.module.buffers(), model.buffers(), strict=True))
        if not int(self.n_averaged):
            averaged, copied = [], averaged + copied
        elif self.use_buffers:
            averaged, copied = averaged + copied, []
        update = self.multi_avg_fn or functools.partial(_in_place, self.avg_fn or _equal_average)
        for own, latest in copied:
            assign(own, to_device(latest, device_of(own)))
        for own, latest in averaged:
            device = device_of(own)
            update([own], [to_device(latest, device)], to_device(self.n_averaged, device))
        assign(self.n_averaged, add(self.n_averaged, 1))


@no_grad
def update_bn(loader: Iterable[Any], model: Any, device: DeviceLike = None) -> None:
    """Set the statistics of every batch norm to their means over the batches of `loader`."""
    momenta = {
        layer: layer.momentum
        for layer in model.modules()
        if any(cls.__name__ == "_BatchNorm" for cls in type(layer).__mro__)  # ours or torch's
    }
    if not momenta:
        return
    was_training = model.training
    try:
        for layer in momenta:
            layer.reset_running_stats()
            layer.momentum = None
        model.train()
        for batch in loader:
            x = batch[0] if isinstance(batch, (list, tuple)) else batch
            model(x if device is None else to_device(x, device))
    finally:
        for layer, momentum in momenta.items():
            layer.momentum = momentum
        model.train(was_training)


class SWALR(LRScheduler):
    """Brings the rate to `swa_lr` in `anneal_epochs`, and holds it there."""

    def __init__(
        self,
        optimizer: Any,
        swa_lr: float | Sequence[float],
        anneal_epochs: int = 10,
        anneal_strategy: Literal["cos", "linear"] = "cos",
        last_epoch: int = -1,
    ) -> None:
        one_of("anneal_strategy", anneal_strategy, ("cos", "linear"))
        require_count("anneal_epochs", anneal_epochs, least=0)
        targets = for_each_group("swa_lr", optimizer, swa_lr)
        for group, target in zip(optimizer.param_groups, targets, strict=True):
            group["swa_lr"] = target
        self.anneal_epochs, self._anneal_strategy = anneal_epochs, anneal_strategy
        super().__init__(optimizer, last_epoch)

    def _distance_at(self, step: int) -> float:
        done = min(max(step / self.anneal_epochs, 0), 1)
        return cosine(done) if self._anneal_strategy == "cos" else 1 - done

    def get_lr(self) -> list[float]:
        step, targets = self._step_count - 1, rates_of(self.optimizer, "swa_lr")
        if step >= self.anneal_epochs:
            return targets
        kept = self._distance_at(step) / self._distance_at(step - 1)
        pairs = zip(rates_of(self.optimizer), targets, strict=True)
        return [target + (rate - target) * kept for rate, target in pairs]
