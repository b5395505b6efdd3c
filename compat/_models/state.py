"""A module's state dict: saving and loading it, with the hooks around both."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from compat._grad.flags import detach, requires_grad, set_requires_grad
from compat._interop.convert import converted
from compat._models import misfits
from compat._models.hooks import Hook, HookTable, RemovableHandle, _Hooks, add_hook
from compat._models.parameter import Parameter, is_parameter
from compat._ops.conversion import assign, from_array_in
from compat._ops.datatypes import astype
from compat._ops.shapes import reshape
from compat._registry.dispatch import is_tensor
from compat._registry.loading import Backend
from compat._registry.native_subclass import declared_class
from compat._typing import Tensor

if TYPE_CHECKING:
    from typing_extensions import Self


class IncompatibleKeys(NamedTuple):
    """What `load_state_dict(strict=False)` passed over."""

    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not any(self):
            return "<All keys matched successfully>"
        return f"_IncompatibleKeys(missing_keys={self[0]}, unexpected_keys={self[1]})"


def adopted(backend: Backend, value: Any) -> Any:
    """Return a tensor or NumPy array as a tensor of `backend`, and anything else as it is."""
    if is_tensor(value):
        return converted(backend._adapter, value)
    if type(value).__module__ == "numpy" and hasattr(value, "shape"):
        return from_array_in(backend._adapter, value)
    return value


def fill_gradients(parameters: Iterable[Tensor]) -> None:
    for parameter in parameters:
        if parameter.grad is not None:
            assign(parameter.grad, 0)


class _WithModule:
    """A load hook whose first argument is its module, which a copy of the module replaces."""

    def __init__(self, hook: Hook) -> None:
        self.hook = hook


class _State(_Hooks):
    _version = 1
    _state_dict_hooks: HookTable
    _state_dict_pre_hooks: HookTable
    _load_state_dict_pre_hooks: HookTable
    _load_state_dict_post_hooks: HookTable

    def _compat_view(self, child: Any) -> Self:
        """Return `child`, or for a native layer without torch's methods, a module of its tables."""
        raise NotImplementedError

    def get_extra_state(self) -> Any:
        """Define this, with `set_extra_state`, to keep any object in the state dict."""
        raise RuntimeError(f"{type(self).__name__} defines no get_extra_state")

    def set_extra_state(self, state: Any) -> None:
        """Define this to take back what `get_extra_state` returned."""
        raise RuntimeError(f"{type(self).__name__} defines no set_extra_state")

    def state_dict(
        self,
        *args: Any,
        destination: Any = None,
        prefix: str = "",
        keep_vars: bool = False,
        **native: Any,
    ) -> OrderedDict[str, Any]:
        """Return the parameters and persistent buffers by dotted name, detached but not copied."""
        rest: list[Any] = [destination, prefix, keep_vars][len(args) :]
        return self._compat_gather(*args, *rest, **native)

    def _compat_gather(self, state: Any, prefix: str, keep_vars: bool) -> OrderedDict[str, Any]:
        if state is None:
            state = OrderedDict()
            state._metadata = OrderedDict()
        metadata = {"version": self._version}
        if hasattr(state, "_metadata"):
            state._metadata[prefix[:-1]] = metadata
        for hook in self._state_dict_pre_hooks.values():
            hook(self, prefix, keep_vars)
        self._save_to_state_dict(state, prefix, keep_vars)
        for name, child in self._modules.items():
            if child is not None:
                view = self._compat_view(child)
                view.state_dict(destination=state, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
        for hook in self._state_dict_hooks.values():
            replaced = hook(self, state, prefix, metadata)
            state = state if replaced is None else replaced
        return state  # type: ignore[no-any-return]

    def _save_to_state_dict(self, destination: Any, prefix: str, keep_vars: bool) -> None:
        for name, x in misfits.saved_tensors(self).items():
            destination[prefix + name] = x if keep_vars else detach(x)
        if _defines(self, "get_extra_state"):
            destination[prefix + misfits.EXTRA_STATE] = self.get_extra_state()

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> IncompatibleKeys:
        keys, errors = IncompatibleKeys([], []), list[str]()
        versions = getattr(state_dict, "_metadata", {})

        def load(module: _State, state: dict[str, Any], prefix: str) -> None:
            metadata = dict(versions.get(prefix[:-1], {}))
            if assign:
                metadata["assign_to_params_buffers"] = True
            module._load_from_state_dict(state, prefix, metadata, True, *keys, errors)
            by_child: dict[str, dict[str, Any]] = {name: {} for name in module._modules}
            for key, value in state.items():
                name, dot, _ = key[len(prefix) :].partition(".")
                if dot and name in by_child and key.startswith(prefix):
                    by_child[name][key] = value
            for name, child in list(module._modules.items()):
                if child is not None:
                    load(self._compat_view(child), by_child[name], f"{prefix}{name}.")
            for hook in module._load_state_dict_post_hooks.values():
                hook(module, keys)

        load(self, OrderedDict(state_dict), "")
        misfits.report(self, *(keys if strict else ([], [])), errors)
        return keys

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        """Load this module's own tensors. Extend it to read the keys of an older version."""
        lists = missing_keys, unexpected_keys, error_msgs
        for hook in list(self._load_state_dict_pre_hooks.values()):
            function, *first = (hook.hook, self) if isinstance(hook, _WithModule) else (hook,)
            function(*first, state_dict, prefix, local_metadata, strict, *lists)
        take = local_metadata.get("assign_to_params_buffers", False)
        own = misfits.saved_tensors(self)
        for name, x in own.items():
            key = prefix + name
            if key not in state_dict:
                missing_keys += [key] * strict
            elif problem := misfits.of_value(key, x, state_dict[key], take):
                error_msgs.append(problem)
            else:
                _load_tensor(self, name, x, state_dict[key], take)
        if _defines(self, "set_extra_state"):
            own[misfits.EXTRA_STATE] = None
            if prefix + misfits.EXTRA_STATE in state_dict:
                self.set_extra_state(state_dict[prefix + misfits.EXTRA_STATE])
            else:
                missing_keys += [prefix + misfits.EXTRA_STATE] * strict
        for key in state_dict if strict else ():
            name, dot, _ = key[len(prefix) :].partition(".")
            if key.startswith(prefix) and name not in (self._modules if dot else own):
                unexpected_keys.append(key)

    def register_state_dict_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Call `hook(module, prefix, keep_vars)` before `state_dict` reads this module."""
        return add_hook(self._state_dict_pre_hooks, hook)

    def register_state_dict_post_hook(self, hook: Hook) -> RemovableHandle:
        """Call `hook(module, state_dict, prefix, local_metadata)`, which may change the dict."""
        return add_hook(self._state_dict_hooks, hook)

    _register_state_dict_hook = register_state_dict_post_hook

    def register_load_state_dict_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Call `hook` before loading, with the module and `_load_from_state_dict`'s arguments."""
        return self._register_load_state_dict_pre_hook(hook, with_module=True)

    def _register_load_state_dict_pre_hook(
        self, hook: Hook, with_module: bool = False
    ) -> RemovableHandle:
        return add_hook(self._load_state_dict_pre_hooks, _WithModule(hook) if with_module else hook)

    def register_load_state_dict_post_hook(self, hook: Hook) -> RemovableHandle:
        """Call `hook(module, incompatible_keys)` after loading. It may strike keys off."""
        return add_hook(self._load_state_dict_post_hooks, hook)


def _defines(module: _State, method: str) -> bool:
    return getattr(declared_class(module), method) is not getattr(_State, method)


def _load_tensor(module: _State, name: str, own: Tensor, value: Tensor, take: bool) -> None:
    if value.ndim != own.ndim:
        value = reshape(value, ())
    if not take:
        assign(own, astype(detach(value), own.dtype, copy=False))
    elif is_parameter(own):
        taken = value if is_parameter(value) else Parameter(value, requires_grad=False)
        setattr(module, name, set_requires_grad(taken, requires_grad(own)))
    else:
        setattr(module, name, value)
