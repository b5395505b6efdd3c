"""`torch.nn.modules.module`: hooks on every module, and the private names that libraries import."""

from __future__ import annotations

from typing import Any

from compat._models import hooks, misfits, state
from compat._registry.selection import active_adapter
from compat.torch._modules import complete

_IncompatibleKeys = state.IncompatibleKeys
_EXTRA_STATE_KEY_SUFFIX = misfits.EXTRA_STATE
_forward_unimplemented = hooks._Hooks.forward


def _addindent(s_: str, numSpaces: int) -> str:
    return s_.replace("\n", "\n" + " " * numSpaces)


def _register(kind: str, hook: hooks.Hook, **options: bool) -> Any:
    native = active_adapter().modules.counterpart(f"register_module_{kind}_hook")
    return native(hook, **options) if native else hooks.add_global_hook(kind, hook, **options)


def register_module_forward_pre_hook(hook: hooks.Hook) -> Any:
    return _register("forward_pre", hook)


def register_module_forward_hook(
    hook: hooks.Hook, *, with_kwargs: bool = False, always_call: bool = False
) -> Any:
    return _register("forward", hook, with_kwargs=with_kwargs, always_call=always_call)


def register_module_full_backward_pre_hook(hook: hooks.Hook) -> Any:
    return _register("full_backward_pre", hook)


def register_module_full_backward_hook(hook: hooks.Hook) -> Any:
    return _register("full_backward", hook)


__getattr__ = complete(__name__)
