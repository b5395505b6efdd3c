"""Changing all of a module's tensors: loading, moving and casting."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from compat._devices.accelerators import find_card
from compat._devices.placement import device_of, to_device
from compat._devices.spec import CPU, Device
from compat._dtypes import CATEGORY, COMPLEX, FLOAT, dtype_name, name_of
from compat._interop.convert import converted
from compat._ops.conversion import assign, from_array_in
from compat._ops.promotion import cast, category_of
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.loading import Backend
from compat._typing import DeviceLike, DType, Tensor


class IncompatibleKeys(NamedTuple):
    """What `load_state_dict(strict=False)` passed over."""

    missing_keys: list[str]
    unexpected_keys: list[str]


def adopted(backend: Backend, value: Any) -> Any:
    """Return a tensor or NumPy array as a tensor of `backend`, and anything else as it is."""
    if is_tensor(value):
        return converted(backend._adapter, value)
    if type(value).__module__ == "numpy" and hasattr(value, "shape"):
        return from_array_in(backend._adapter, value)
    return value


def load(module: Any, given: Mapping[str, Any], strict: bool, take: bool) -> IncompatibleKeys:
    if not isinstance(given, Mapping):
        raise TypeError(
            f"expected a state dict, not {type(given).__name__}. Get one from state_dict() or "
            "compat.load()."
        )
    backend = module._backend()
    own = module._compat_base.state_dict(module, keep_vars=True)
    keys = IncompatibleKeys([k for k in own if k not in given], [k for k in given if k not in own])
    problems = [
        f"{label} key(s): {', '.join(map(repr, names))}"
        for label, names in zip(("Missing", "Unexpected"), keys, strict=True)
        if strict and names
    ]
    values = {key: given[key] for key in own if key in given}
    for key in values:
        if key.rpartition(".")[2] != "_extra_state" and is_tensor(own[key]):
            values[key] = adopted(backend, values[key])
            problems += _misfits(key, own[key], values[key], take)
    if problems:
        listed = "".join(f"\n  {problem}" for problem in problems)
        raise RuntimeError(
            f"the state does not fit {type(module).__name__}, left as it was:{listed}"
        )
    backend._adapter.modules.load(module, values, take)
    return keys


def _misfits(key: str, own: Tensor, value: Any, take: bool) -> list[str]:
    if not is_tensor(value):
        return [f"{key!r} must be a tensor, not {type(value).__name__}"]
    if tuple(value.shape) != tuple(own.shape):
        return [f"size mismatch for {key!r}: {tuple(value.shape)} given for {tuple(own.shape)}"]
    adapter, category = adapter_of(own), category_of(value)
    loses_part = category == COMPLEX and category_of(own) != COMPLEX
    if (category < FLOAT and adapter.grad.requires_grad(own)) if take else loses_part:
        return [f"{key!r} holds {name_of(adapter, own)}, and cannot take {name_of(adapter, value)}"]
    return []


def fill_gradients(parameters: Iterable[Tensor]) -> None:
    for parameter in parameters:
        if parameter.grad is not None:
            assign(parameter.grad, 0)


def _is_dtype(value: object) -> bool:
    try:
        dtype_name(value)
    except TypeError:
        return False
    return True


def conversion(
    backend: Backend, args: tuple[Any, ...], device: DeviceLike, dtype: DType, non_blocking: bool
) -> Callable[[Tensor], Tensor]:
    """Read the arguments of `Module.to`, and return what to do to each tensor."""
    for arg in args:
        if is_tensor(arg):
            device, dtype = device_of(arg), arg.dtype
        elif isinstance(arg, bool):
            non_blocking = arg
        elif _is_dtype(arg):
            dtype = arg
        elif arg is not None:
            device = arg
    adapter = backend._adapter
    name = None if dtype is None else dtype_name(dtype)
    if name and CATEGORY[name] < FLOAT:
        raise TypeError(f"a module can be cast to a floating or complex dtype only, not {name}")
    if device is not None and Device(device) != CPU:
        find_card(adapter, device)  # fail before anything has changed
    done: dict[int, tuple[Tensor, Tensor]] = {}  # so that tied buffers stay tied

    def change(x: Tensor) -> Tensor:
        if id(x) not in done:
            y = cast(adapter, x, name) if name and FLOAT <= category_of(x) <= CATEGORY[name] else x
            done[id(x)] = (
                x,
                y if device is None else to_device(y, device, non_blocking=non_blocking),
            )
        return done[id(x)][1]

    return change
