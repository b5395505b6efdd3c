"""Fits a saved optimizer state to an optimizer, whichever framework saved it."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._dtypes import FLOAT, name_of
from compat._models.state import adopted
from compat._ops.promotion import cast, category_of
from compat._optim.rule import Rule, as_float
from compat._optim.stepping import scalar_beside
from compat._registry.dispatch import backend_of, is_tensor
from compat._registry.loading import Backend
from compat._registry.selection import get_backend
from compat._typing import Tensor

# They choose a kernel for this machine, and are no part of the run that is being resumed.
_LOCAL = ("foreach", "fused", "capturable", "differentiable")
# A state from before torch had one of these was made without it.
_NEWER_FLAGS = ("maximize", "amsgrad", "nesterov", "centered", "decoupled_weight_decay")


def restored(optimizer: Any, saved: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `state` and `param_groups` that `optimizer` should have. It is left as it is."""
    if not {"state", "param_groups"} <= saved.keys():
        raise ValueError(
            "expected a dict with 'state' and 'param_groups', as an optimizer's state_dict() "
            "returns. The state of a native Paddle optimizer cannot be loaded."
        )
    sizes = [
        [len(g["params"]) for g in gs] for gs in (saved["param_groups"], optimizer.param_groups)
    ]
    if sizes[0] != sizes[1]:
        raise ValueError(f"the state is for groups of {sizes[0]} parameters, not of {sizes[1]}")
    first = next((x for group in optimizer.param_groups for x in group["params"]), None)
    backend = get_backend() if first is None else backend_of(first)
    kind, rest = optimizer._compat_rule, dict(saved["state"])
    groups = []
    state: defaultdict[Any, Any] = defaultdict(dict)
    for own, given in zip(optimizer.param_groups, saved["param_groups"], strict=True):
        group = {**_copied(given, backend), "params": own["params"]}
        if kind:
            group = _checked_group(kind, optimizer.defaults, own, group)
        elif "param_names" in own:
            group.setdefault("param_names", own["param_names"])
        groups.append(group)
        on_device = optimizer._compat_base and (group.get("fused") or group.get("capturable"))
        for position, x in zip(given["params"], own["params"], strict=True):
            if position in rest:
                state[x] = _copied(rest.pop(position), backend, x)
                if kind and state[x]:
                    _check_entries(kind(group), state[x], position, x)
                if on_device and is_tensor(state[x].get("step")):
                    state[x]["step"] = to_device(state[x]["step"], device_of(x))
    state.update(_copied(rest, backend))  # what belongs to no single parameter
    return {"state": state, "param_groups": groups}


def _checked_group(
    kind: type[Rule], defaults: dict[str, Any], own: dict[str, Any], given: dict[str, Any]
) -> dict[str, Any]:
    if missing := defaults.keys() - {*given, *_LOCAL, *_NEWER_FLAGS}:
        raise ValueError(f"the state lacks {sorted(missing)}: it is of another optimizer")
    group = own | {key: False for key in _NEWER_FLAGS if key in own}
    for key, value in given.items():
        if key not in _LOCAL:
            is_number = is_tensor(value) and not value.ndim and not is_tensor(own.get(key))
            group[key] = float(value) if is_number else value
    if kind.__name__ == "AdamW":
        group["decoupled_weight_decay"] = True
    kind.check(group)
    return group


def _check_entries(rule: Rule, entries: dict[str, Any], position: object, x: Tensor) -> None:
    shapes = {name: rule.shape_of(name, x) for name in rule.buffers(x)}
    if all(value is None for value in entries.values()):  # as older SGD kept its momentum_buffer
        entries.clear()
        return
    for name in rule.scalars():
        shapes[name] = ()
        if entries.get(name) is not None and (name == "step" or not is_tensor(entries[name])):
            entries[name] = scalar_beside(x, as_float(entries[name]))
    for name, shape in shapes.items():
        if not is_tensor(entries.get(name)) or tuple(entries[name].shape) != shape:
            raise ValueError(
                f"the state of parameter {position} has no {name!r} of the shape {shape}. "
                "Build the same model and optimizer as those that were saved."
            )


def _copied(value: Any, backend: Backend, parameter: Tensor | None = None) -> Any:
    """Copy `value` to `backend`. Tensors take the device and the precision of `parameter`."""
    if isinstance(value, dict):
        return {
            k: _copied(v, backend, None if k == "step" else parameter) for k, v in value.items()
        }
    if type(value) in (list, tuple):
        return type(value)(_copied(item, backend, parameter) for item in value)
    if not is_tensor(value) and not getattr(value, "ndim", 0):
        return copy.deepcopy(value)
    adapter = backend._adapter
    x = adapter.creation.clone(adapter.creation.dense(adopted(backend, value)))
    if parameter is None:
        return x
    if category_of(x) == category_of(parameter) >= FLOAT:
        x = cast(adapter, x, name_of(adapter, parameter))
    return to_device(x, device_of(parameter))
