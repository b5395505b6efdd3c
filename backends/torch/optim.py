"""torch's optimizers, whose behaviour is the one that compat promises."""

from __future__ import annotations

from collections.abc import Mapping
from inspect import signature
from typing import Any

import torch

from compat._errors import UnsupportedError


def _engine(native: Any) -> type[Any]:
    accepted = signature(native.__init__).parameters

    def initialize(self: Any, groups: list[dict[str, Any]], defaults: dict[str, Any]) -> None:
        decoupled = "decoupled_weight_decay"
        if native is torch.optim.Adam and defaults[decoupled] and decoupled not in accepted:
            raise UnsupportedError(f"{decoupled} needs torch 2.7 or later. Use AdamW.")
        native.__init__(self, groups, **{k: v for k, v in defaults.items() if k in accepted})
        for settings in (self.defaults, *self.param_groups):
            settings.update({k: v for k, v in defaults.items() if k not in settings})

    def restore(self: Any, state: dict[str, Any]) -> None:
        native.__setstate__(self, state)
        if native is torch.optim.LBFGS:  # which loses these in a copy, and then cannot step
            self._params, self._numel_cache = self.param_groups[0]["params"], None

    # torch wraps the step of each class that it meets in hooks, which would then run twice.
    step = native.step.__wrapped__ if getattr(native.step, "hooked", False) else native.step
    return type(
        native.__name__, (native,), {"__init__": initialize, "__setstate__": restore, "step": step}
    )


def _subclasses(module: Any, base: type[Any]) -> dict[str, type[Any]]:
    members = vars(module).items()
    return {name: cls for name, cls in members if isinstance(cls, type) and issubclass(cls, base)}


ENGINES: Mapping[str, type[Any]] = {
    name: cls if name == "Optimizer" else _engine(cls)
    for name, cls in _subclasses(torch.optim, torch.optim.Optimizer).items()
}
SCHEDULERS: Mapping[str, type[Any]] = {
    **_subclasses(torch.optim.lr_scheduler, torch.optim.lr_scheduler.LRScheduler),
    "SWALR": torch.optim.swa_utils.SWALR,
}
