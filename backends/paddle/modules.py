"""Makes a module with torch's methods a `Layer` that Paddle's own tools can work with."""

from __future__ import annotations

import sys
from collections import OrderedDict
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

import paddle
from paddle.base.dygraph.base import _convert_into_variable, in_to_static_mode
from paddle.jit.dy2static.program_translator import StaticFunction
from paddle.nn import Layer as Native

from compat._errors import UnsupportedError
from compat._typing import Tensor

from .dtypes import DIFFERENTIABLE
from .parameters import Parameter, is_parameter, parameter, parameter_of_class, replace_data

__all__ = [
    "BEHIND",
    "TABLES",
    "Base",
    "Native",
    "Parameter",
    "children_of",
    "counterpart",
    "is_parameter",
    "parameter",
    "parameter_of_class",
    "replace_data",
    "share_memory",
    "train",
]

TABLES = ("_parameters", "_buffers", "_sub_layers", "_non_persistable_buffer_names_set")
# Paddle's names for what a module keeps under torch's.
_RENAMED = {
    "_sub_layers": "_modules",
    "_non_persistable_buffer_names_set": "_non_persistent_buffers_set",
    "_forward_post_hooks": "_forward_hooks",
    "_forward_post_hooks_with_kwargs_flag": "_forward_hooks_with_kwargs",
    "_forward_post_hooks_always_called": "_forward_hooks_always_called",
    "_forward_pre_hooks_with_kwargs_flag": "_forward_pre_hooks_with_kwargs",
}
# What `Layer.__init__` would set. Models use the names `_dtype` and `_built` for their own ends.
_ON_DEMAND = (
    "_full_name",
    "_helper",
    "_cast_to_low_precision",
    "_original_funcs",
    "_loaddict_holder",
    "_customized_attrs",
    "_op_recorder",
)


def _is_asked_by_torch_code() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("compat."):
        frame = frame.f_back
    return frame is not None and "__compat__" in frame.f_globals  # the mark of an adopted module


class _Spare:
    """An attribute of `Layer` that adopted code never sees, and that gives way to a member."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, module: Any, owner: type[Any]) -> Any:
        name = self.name
        if module is None:
            return getattr(Native, name)
        own = module.__dict__
        if any(name in own.get(table, ()) for table in ("_parameters", "_buffers", "_modules")):
            raise AttributeError(name)  # `__getattr__` has it
        if _is_asked_by_torch_code():
            raise AttributeError(name)
        if name in _RENAMED:
            return getattr(module, _RENAMED[name])
        if name in _ON_DEMAND:
            return own.setdefault(name, vars(Native(owner.__name__.lower()))[name])
        if name == "backward" or name in _RENAMED.values():
            raise AttributeError(name)
        return vars(Native)[name].__get__(module, owner)


class _Layer(Native):  # type: ignore[misc]
    """`Layer`, without the state and the attribute rules that a module has from torch."""

    __setattr__, __delattr__ = object.__setattr__, object.__delattr__
    _init_in_dynamic_mode = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def register_forward_post_hook(self, hook: Callable[..., Any], **options: bool) -> Any:
        return self.register_forward_hook(hook, **options)

    def register_state_dict_hook(self, hook: Callable[[Any], Any]) -> Any:
        return self._register_state_dict_hook(lambda _, state, prefix, metadata: hook(state))


_SPARE_NAMES = frozenset([*_RENAMED, *_ON_DEMAND, *vars(Native)]) - vars(_Layer).keys()
for _name in _SPARE_NAMES:
    if not _name.startswith("__"):
        setattr(_Layer, _name, _Spare(_name))
BEHIND = (_Layer,)


class Base:
    """Takes the keywords that Paddle passes to a layer, and turns tensors into traced values."""

    _compat_spare_names = _SPARE_NAMES

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        own = self.__dict__
        if "_modules" in own:
            if name in own["_modules"]:
                return own["_modules"][name]
            table = own["_parameters"] if name in own["_parameters"] else own["_buffers"]
            if name in table:
                return _convert_into_variable(table[name]) if in_to_static_mode() else table[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, StaticFunction):
            value._patched_name = name
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_modules" not in state:  # from when `Layer.__init__` made the tables
            unused = (*_ON_DEMAND, "_dtype", "_built")
            state = {_RENAMED.get(key, key): x for key, x in state.items() if key not in unused}
        super().__setstate__(state)  # type: ignore[misc]
        restored: dict[int, tuple[Tensor, Tensor]] = {}
        for child in children_of(self).values():
            _restore_parameters(child, restored)

    def _compat_persist(self, name: str, persistent: bool, persistable: bool = True) -> None:
        super()._compat_persist(name, persistent and persistable)  # type: ignore[misc]

    def _named_members(
        self,
        get_members_fn: Any,
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
        include_sublayers: bool = True,
    ) -> Any:
        return super()._named_members(  # type: ignore[misc]
            get_members_fn, prefix, recurse and include_sublayers, remove_duplicate
        )

    def _compat_gather(self, state: Any, prefix: str, keep_vars: bool, **native: Any) -> Any:
        if native:
            return self._state_dict_impl(state, **native)
        return super()._compat_gather(state, prefix, keep_vars)  # type: ignore[misc]

    def _state_dict_impl(
        self,
        destination: Any = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        include_non_persistable_buffer: bool = False,
        use_hook: bool = True,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        """Paddle would call the module's state-dict hooks with other arguments than torch's."""
        state = OrderedDict() if destination is None else destination
        options = include_sublayers, structured_name_prefix, include_non_persistable_buffer
        return Native._state_dict_impl(self, state, *options, False, *args, **kwargs)

    def _apply(self, fn: Callable[..., Tensor], recurse: Any = True, *native: Any) -> Any:
        if not native:
            return super()._apply(fn, recurse)  # type: ignore[misc]
        # A native parent's `to`, which would cast integer buffers, and writes into its argument.
        device, (dtype, blocking, *below) = recurse, native

        def change(x: Tensor) -> Tensor:
            with paddle.no_grad():
                return fn(x.clone(), device, dtype if x.dtype in DIFFERENTIABLE else None, blocking)

        return super()._apply(change, all(below))  # type: ignore[misc]


def _restore_parameters(layer: Any, restored: dict[int, tuple[Tensor, Tensor]]) -> None:
    """The parameters of native layers come out of a pickle as plain tensors."""
    if layer is None or isinstance(layer, Base):
        return
    for name, x in vars(layer).get("_parameters", {}).items():
        if x is not None and not is_parameter(x):
            layer._parameters[name] = restored.setdefault(id(x), (x, parameter(x)))[1]
            layer._parameters[name].stop_gradient = x.stop_gradient
    for child in children_of(layer).values():
        _restore_parameters(child, restored)


def counterpart(name: str, /) -> None:
    return None  # Paddle's layers have other weight layouts and keys


def children_of(module: Any, /) -> Any:
    # Empty in a cycle that is being unpickled.
    return vars(module).get("_modules" if isinstance(module, Base) else "_sub_layers", {})


def _overrides(layer: Any, method: str) -> bool:
    return getattr(type(layer), method) is not getattr(Native, method)


def train(module: Any, mode: bool, /) -> None:
    if isinstance(module, Base):
        module.train(mode)
    elif _overrides(module, "train") or _overrides(module, "eval"):
        (module.train if mode else module.eval)()
    else:  # not Layer.train, which sets a flag of the whole process and skips children's overrides
        module.training = mode
        for child in module.children():
            train(child, mode)


def share_memory(x: Tensor, /) -> NoReturn:
    raise UnsupportedError(
        "Paddle cannot keep weights in memory that other processes update. Send them a state "
        "dict, or train with compat.distributed."
    )
