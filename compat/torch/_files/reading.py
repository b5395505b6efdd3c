"""Gives what a torch file holds torch's own types: parameters, sizes, devices, gradient flags."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from compat._checkpoints.buffers import moved
from compat._checkpoints.errors import UnknownValue
from compat._checkpoints.pickles import Call, dotted_name
from compat._checkpoints.torch_file import PARAMETERS, Contents, TorchBuilder
from compat._errors import DeviceError
from compat._grad.flags import detach
from compat._models.parameter import Parameter
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor
from compat.torch import _types

trusted: dict[str, Any] = {}
"""The classes and functions that `add_safe_globals` has let files call, by their names."""


def entry_of(entry: Any) -> tuple[str, Any]:
    """Return the name that a file has for an entry of `add_safe_globals`, and its value."""
    value, path = entry if isinstance(entry, tuple) else (entry, None)
    module, _, name = path.rpartition(".") if path else (value.__module__, "", value.__qualname__)
    return dotted_name(module, name), value


def trusted_as(name: str) -> Any:
    """Return what is trusted under `name`, or `None`.

    A layer holds compat's own function, of which the program names torch's spelling.
    """
    spelled = [entry for entry in trusted.values() if hasattr(entry, "shared_keywords")]
    return trusted.get(name) or {entry_of(f.__wrapped__)[0]: f for f in spelled}.get(name)


def placed(map_location: Any, x: Tensor, location: str, requires_grad: bool = False) -> Tensor:
    """Move a tensor that was saved from `location` to where `map_location` wants it."""
    found = map_location(x, location) if callable(map_location) else None
    if found is None:
        target = location if map_location is None or callable(map_location) else map_location
        target = target.get(location, location) if isinstance(target, Mapping) else target
        try:
            found = moved(x, _types.device(target))
        except DeviceError as error:
            raise DeviceError(f"{error} Pass map_location='cpu' to load it here.") from None
    if requires_grad:
        found = detach(found)  # it may be tied to one that takes none
        adapter_of(found).grad.set_requires_grad(found, True)
    return found


def _parameter(data: Tensor, requires_grad: bool, hooks: object, state: Any = None) -> Tensor:
    parameter = Parameter(data, requires_grad)
    parameter.__dict__.update(state or {})
    return parameter


def _set_state(obj: Any, state: Any) -> None:
    if hasattr(obj, "__setstate__"):
        obj.__setstate__(state)
        return
    for attributes in state if isinstance(state, tuple) else [state]:  # a dict, and slots
        for name, value in (attributes or {}).items():
            object.__setattr__(obj, name, value)


class WeightsBuilder(TorchBuilder):
    """Calls nothing that a file names, unless the program has vouched for it."""

    def __init__(self, map_location: Any, contents: Contents) -> None:
        super().__init__(contents)
        self._map_location = map_location

    def tensor(self, x: Any, location: str, requires_grad: bool) -> Any:
        return placed(self._map_location, x, location, requires_grad)

    def name(self, name: str) -> Any:
        return trusted[name] if name in trusted else super().name(name)

    def call(self, call: Call) -> Any:
        if call.name.removeprefix("torch._utils.") in PARAMETERS:
            return _parameter(*self.build(call.args))
        if call.name == "torch._tensor._rebuild_from_type_v2":  # a tensor with attributes
            x, state = super().call(call), call.args[3]
            if isinstance(state, Call):
                x.__dict__.update(self.build(state))
            return x
        if call.name == "torch.Size":
            return _types.Size(tuple.__iter__(self.build(call.args[0])))
        if call.name == "torch.device":
            return _types.device(*self.build(call.args))
        if call.name == "collections.OrderedDict" and call.state:  # a state dict's `_metadata`
            mapping = super().call(call)
            vars(mapping).update(self.build(call.state))
            return mapping
        try:
            return super().call(call)
        except UnknownValue as error:
            if error.name != call.name or call.name not in trusted:
                raise
        return self._trusted(trusted[call.name], call)

    def _trusted(self, maker: Any, call: Call) -> Any:
        args = self.build(call.args)
        obj = maker.__new__(maker, *args) if call.is_new else maker(*args)
        self._built[id(call)] = obj  # its state may lead back to it
        if call.items and hasattr(obj, "keys"):
            for key, value in self.pairs(call):
                obj[key] = value
        elif call.items:
            obj.extend(map(self.build, call.items))
        if call.state is not None:
            _set_state(obj, self.build(call.state))
        return obj
