"""Paddle's layers, with the methods and behaviour of torch's modules."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import paddle
from paddle.nn import Layer as Native

from compat._ops.conversion import assign as write
from compat._typing import Tensor

from .dtypes import DIFFERENTIABLE, cast
from .parameters import is_parameter, parameter, replace_data
from .versions import IS_CURRENT, too_old

__all__ = [
    "TABLES",
    "Base",
    "Native",
    "children_of",
    "is_parameter",
    "load",
    "parameter",
    "transform",
]

TABLES = ("_parameters", "_buffers", "_sub_layers", "_non_persistable_buffer_names_set")
_EXTRA = "_extra_state"


class Base(Native):  # type: ignore[misc]
    """A method's second keyword for one meaning is Paddle's, which Paddle itself passes."""

    @property
    def _modules(self) -> Any:
        return self._sub_layers

    def __setattr__(self, name: str, value: Any) -> None:
        own = self.__dict__
        taken = name in own.get("_parameters", ()) or name in own.get("_sub_layers", ())
        is_plain_tensor = isinstance(value, paddle.Tensor) and not is_parameter(value)
        # Paddle would call a setter twice, and make a buffer of a plain tensor.
        if isinstance(getattr(type(self), name, None), property) or (
            is_plain_tensor and not taken and name not in own.get("_buffers", ())
        ):
            object.__setattr__(self, name, value)
        else:
            super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        restored: dict[int, tuple[Tensor, Tensor]] = {}
        for _, layer in _walk(self, set(), "", True):
            for name, x in vars(layer).get("_parameters", {}).items():
                # Those of native layers come out of a pickle as plain tensors.
                if x is not None and not is_parameter(x):
                    layer._parameters[name] = restored.setdefault(id(x), (x, parameter(x)))[1]
                    layer._parameters[name].stop_gradient = x.stop_gradient

    def register_parameter(self, name: str, param: Tensor) -> None:
        self._parameters[name] = param

    def register_buffer(
        self, name: str, tensor: Tensor, persistent: bool = True, persistable: bool = True
    ) -> None:
        self._buffers[name] = tensor
        self._non_persistable_buffer_names_set.discard(name)
        if not (persistent and persistable):
            self._non_persistable_buffer_names_set.add(name)

    def add_module(self, name: str, module: Any) -> None:
        self._sub_layers[name] = module

    def named_modules(
        self, memo: set[Any] | None, prefix: str, remove_duplicate: bool
    ) -> Iterator[tuple[str, Any]]:
        return _walk(self, set() if memo is None else memo, prefix, remove_duplicate)

    def named_parameters(
        self, prefix: str, recurse: bool, remove_duplicate: bool, include_sublayers: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        return _tensors(
            self, "_parameters", prefix, recurse and include_sublayers, remove_duplicate
        )

    def named_buffers(
        self, prefix: str, recurse: bool, remove_duplicate: bool, include_sublayers: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        return _tensors(self, "_buffers", prefix, recurse and include_sublayers, remove_duplicate)

    def train(self, mode: bool) -> None:
        if not isinstance(mode, bool):
            raise ValueError(f"the training mode is True or False, not {mode!r}")
        _set_training(self, mode)

    def state_dict(
        self, destination: Any = None, *, prefix: str = "", keep_vars: bool = False, **native: Any
    ) -> Any:
        if native:
            return super().state_dict(destination, **native)
        return _gather(
            self, OrderedDict() if destination is None else destination, prefix, keep_vars
        )

    def register_forward_pre_hook(self, hook: Callable[..., Any], **options: bool) -> Any:
        return super().register_forward_pre_hook(hook, **_hook_options(options))

    def register_forward_hook(self, hook: Callable[..., Any], **options: bool) -> Any:
        return self.register_forward_post_hook(hook, **_hook_options(options))

    def _apply(self, func: Callable[..., Tensor], *args: Any, **kwargs: Any) -> None:
        """A native parent's `to` comes through here, and would cast integer buffers."""

        def floats_only(x: Tensor, device: Any, dtype: Any, blocking: Any) -> Tensor:
            return func(x, device, dtype if x.dtype in DIFFERENTIABLE else None, blocking)

        super()._apply(floats_only, *args, **kwargs)


def _hook_options(options: dict[str, bool]) -> dict[str, bool]:
    chosen: dict[str, bool] = {name: value for name, value in options.items() if value}
    if chosen and not IS_CURRENT:
        raise too_old(f"a hook with {', '.join(chosen)}", "3.3")
    return chosen


def children_of(module: Any, /) -> Any:
    return vars(module).get("_sub_layers", {})  # empty in a cycle that is being unpickled


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


def _walk(layer: Any, seen: set[Any], prefix: str, once: bool) -> Iterator[tuple[str, Any]]:
    if layer not in seen:
        if once:
            seen.add(layer)
        yield prefix, layer
        for name, child in children_of(layer).items():
            if child is not None:
                yield from _walk(child, seen, _joined(prefix, name), once)


def _tensors(
    root: Any, table: str, prefix: str, recurse: bool, once: bool
) -> Iterator[tuple[str, Tensor]]:
    seen = set()
    for path, layer in _walk(root, set(), prefix, once) if recurse else [(prefix, root)]:
        for name, x in getattr(layer, table).items():
            if x is not None and not (once and id(x) in seen):
                seen.add(id(x))
                yield _joined(path, name), x


def _overrides(layer: Any, method: str) -> bool:
    return getattr(type(layer), method, None) is not getattr(Native, method, None)


def _set_training(layer: Any, mode: bool) -> None:
    # Not Layer.train, which sets a flag of the whole process and skips the children's overrides.
    layer.training = mode
    for child in layer.children():
        if isinstance(child, Base):
            child.train(mode)
        elif _overrides(child, "train") or _overrides(child, "eval"):
            (child.train if mode else child.eval)()
        else:
            _set_training(child, mode)


def _saved(layer: Any) -> dict[str, Tensor]:
    unsaved = layer._non_persistable_buffer_names_set
    buffers = {name: x for name, x in layer._buffers.items() if name not in unsaved}
    return {name: x for name, x in {**layer._parameters, **buffers}.items() if x is not None}


def _gather(layer: Any, found: Any, prefix: str, keep_vars: bool) -> Any:
    for name, x in _saved(layer).items():
        found[prefix + name] = x if keep_vars else x.detach()
    if _overrides(layer, "get_extra_state"):
        found[prefix + _EXTRA] = layer.get_extra_state()
    for name, child in children_of(layer).items():
        if isinstance(child, Base):
            child.state_dict(destination=found, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
        elif child is not None:
            _gather(child, found, f"{prefix}{name}.", keep_vars)
    return found


def load(module: Any, values: Mapping[str, Any], assign: bool, /) -> None:
    for path, layer in _walk(module, set(), "", False):
        for name, own in _saved(layer).items():
            value = values.get(_joined(path, name))
            if value is None:
                continue
            if not assign:
                write(own, value if value.dtype in (own.dtype,) else cast(value, own.dtype))
            elif name in layer._buffers:
                layer._buffers[name] = value
            else:
                taken = layer._parameters[name] = value if is_parameter(value) else parameter(value)
                taken.stop_gradient = own.stop_gradient
        if _joined(path, _EXTRA) in values and _overrides(layer, "set_extra_state"):
            layer.set_extra_state(values[_joined(path, _EXTRA)])


def transform(module: Any, function: Callable[[Tensor], Tensor], /) -> None:
    for _, x in _tensors(module, "_parameters", "", True, True):
        with paddle.no_grad():
            if (data := function(x)) is not x:
                replace_data(x, data, None if x.grad is None else function(x.grad))
    for _, layer in _walk(module, set(), "", True):
        layer._buffers.update({k: function(x) for k, x in layer._buffers.items() if x is not None})
