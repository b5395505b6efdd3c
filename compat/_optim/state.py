"""Fits a saved optimizer state to an optimizer, whichever framework saved it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._dtypes import FLOAT, name_of
from compat._models.state import adopted
from compat._ops.promotion import cast, category_of
from compat._registry.dispatch import backend_of, is_tensor
from compat._typing import Tensor

# They choose a kernel for this machine, and are no part of the run that is being resumed.
_LOCAL = ("foreach", "fused", "capturable", "differentiable")


def fitted(optimizer: Any, saved: Mapping[str, Any]) -> dict[str, Any]:
    """Return a checked copy of `saved`, in the framework and on the devices of `optimizer`."""
    if not isinstance(saved, Mapping) or not {"state", "param_groups"} <= saved.keys():
        raise ValueError(
            "expected a dict with 'state' and 'param_groups', as an optimizer's state_dict() "
            "returns. The state of a native Paddle optimizer cannot be loaded."
        )
    sizes = [
        [len(g["params"]) for g in gs] for gs in (saved["param_groups"], optimizer.param_groups)
    ]
    if sizes[0] != sizes[1]:
        raise ValueError(f"the state is for groups of {sizes[0]} parameters, not of {sizes[1]}")
    groups, state = [], {}
    for own, given in zip(optimizer.param_groups, saved["param_groups"], strict=True):
        group = {**own, **{key: value for key, value in given.items() if key not in _LOCAL}}
        if (
            missing := optimizer.defaults.keys()
            - given.keys()
            - {*_LOCAL, "decoupled_weight_decay"}
        ):
            raise ValueError(f"the state lacks {sorted(missing)}: it is of another optimizer")
        group = {key: float(v) if is_tensor(v) else v for key, v in group.items()}
        optimizer._check(group)
        groups.append({**group, "params": list(given["params"])})
        for position, parameter in zip(given["params"], own["params"], strict=True):
            if entries := saved["state"].get(position):
                state[position] = {k: _copied(k, v, parameter) for k, v in entries.items()}
                _require_slots(optimizer._slots(group), state[position], position, parameter)
    return {"state": state, "param_groups": groups}


def _require_slots(
    slots: tuple[str, ...], entries: dict[str, Any], position: object, parameter: Tensor
) -> None:
    for slot in slots:
        shape = () if slot == "step" else tuple(parameter.shape)
        if not is_tensor(entries.get(slot)) or tuple(entries[slot].shape) != shape:
            raise ValueError(
                f"the state of parameter {position} has no {slot!r} of the shape {shape}. "
                "Build the same model and optimizer as those that were saved."
            )


def _copied(key: str, value: Any, parameter: Tensor) -> Any:
    backend = backend_of(parameter)
    adapter = backend._adapter
    if key == "step":
        return adapter.creation.full((), float(value), adapter.FLOATS[0], adapter.devices.CPU)
    if isinstance(value, (list, tuple)):
        return [_copied(key, item, parameter) for item in value]
    value = adopted(backend, value)
    if not is_tensor(value):
        return value
    x = adapter.creation.clone(adapter.creation.dense(value))
    x = cast(adapter, x, name_of(adapter, parameter)) if category_of(x) >= FLOAT else x
    return to_device(x, device_of(parameter))
