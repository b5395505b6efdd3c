"""Calling a module, with the hooks around its forward and backward passes."""

from __future__ import annotations

import warnings
import weakref
from collections import OrderedDict
from collections.abc import Callable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from compat._errors import warn_once
from compat._models.backward_hooks import BackwardHooks
from compat._models.members import _Members

if TYPE_CHECKING:
    from typing_extensions import Self

Hook = Callable[..., Any]
HookTable = OrderedDict[int, Any]

TABLES = (
    "_backward_pre_hooks",
    "_backward_hooks",
    "_forward_hooks",
    "_forward_hooks_with_kwargs",
    "_forward_hooks_always_called",
    "_forward_pre_hooks",
    "_forward_pre_hooks_with_kwargs",
    "_state_dict_hooks",
    "_state_dict_pre_hooks",
    "_load_state_dict_pre_hooks",
    "_load_state_dict_post_hooks",
)
_ids = count()
# The hooks of every module. One table, so that a call without any has one test to make.
GLOBAL: HookTable = OrderedDict()


class RemovableHandle:
    """Takes a hook off again, by `remove()` or at the end of a `with` block."""

    def __init__(self, hooks_dict: Any, *, extra_dict: Any = None) -> None:
        extras = extra_dict if isinstance(extra_dict, list) else [extra_dict]
        self._tables = [weakref.ref(table) for table in (hooks_dict, *extras) if table is not None]
        self.id = next(_ids)
        while self.id in hooks_dict:  # a table out of a pickle has another process's numbers
            self.id = next(_ids)

    def remove(self) -> None:
        """Take the hook off. A second call does nothing."""
        for table in self.__getstate__()[1]:
            table.pop(self.id, None)

    def __getstate__(self) -> tuple[int, list[Any]]:
        return self.id, [table for ref in self._tables if (table := ref()) is not None]

    def __setstate__(self, state: tuple[int, list[Any]]) -> None:
        self.id, self._tables = state[0], list(map(weakref.ref, state[1]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.remove()


def add_hook(
    table: HookTable, hook: object, prepend: bool = False, flags: Sequence[HookTable] = ()
) -> RemovableHandle:
    """Put `hook` in `table`, and note its number in each of `flags`."""
    handle = RemovableHandle(table, extra_dict=list(flags))
    table[handle.id] = hook
    table.move_to_end(handle.id, last=not prepend)
    for flag in flags:
        flag[handle.id] = True
    return handle


def add_global_hook(method: str, hook: Hook, **options: bool) -> RemovableHandle:
    """Have every module act as if `hook` had been given to its `method`, before its own hooks."""
    return add_hook(GLOBAL, (method, hook, options))


class _Hooks(_Members):
    _forward_pre_hooks: HookTable
    _forward_pre_hooks_with_kwargs: HookTable
    _forward_hooks: HookTable
    _forward_hooks_with_kwargs: HookTable
    _forward_hooks_always_called: HookTable
    _backward_pre_hooks: HookTable
    _backward_hooks: HookTable

    if TYPE_CHECKING:  # an attribute, so that a subclass may give it any signature
        forward: Callable[..., Any]
    else:

        def forward(self, *input: Any) -> Any:
            """Compute the module's result. Define it, and call the module itself."""
            raise NotImplementedError(f"{type(self).__name__} has no forward method. Define one.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if (
            self._forward_hooks
            or self._forward_pre_hooks
            or self._backward_hooks
            or self._backward_pre_hooks
            or GLOBAL
        ):
            return _call_with_hooks(self, args, kwargs)
        return self.forward(*args, **kwargs)

    _call_impl = _wrapped_call_impl = __call__

    def register_forward_pre_hook(self, hook: Hook, **options: bool) -> RemovableHandle:
        """Call `hook(module, args)` before `forward`. What it returns replaces the arguments.

        With `prepend=True` it runs before earlier hooks. With `with_kwargs=True` it is
        `hook(module, args, kwargs)`, and may return the pair.
        """
        flags = {"with_kwargs": self._forward_pre_hooks_with_kwargs}
        return _add_with_options(self._forward_pre_hooks, hook, flags, options)

    def register_forward_hook(self, hook: Hook, **options: bool) -> RemovableHandle:
        """Call `hook(module, args, output)` after `forward`. What it returns is the output.

        It takes `prepend`, `with_kwargs`, which puts `kwargs` before `output`, and `always_call`,
        which runs the hook even if `forward` raises.
        """
        flags = {
            "with_kwargs": self._forward_hooks_with_kwargs,
            "always_call": self._forward_hooks_always_called,
        }
        return _add_with_options(self._forward_hooks, hook, flags, options)

    def register_full_backward_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Call `hook(module, grad_output)` as gradients reach the module. It may replace them."""
        return add_hook(self._backward_pre_hooks, hook, prepend)

    def register_full_backward_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Call `hook(module, grad_input, grad_output)`. What it returns replaces `grad_input`."""
        return add_hook(self._backward_hooks, hook, prepend)

    def register_backward_hook(self, hook: Hook) -> RemovableHandle:
        """The forerunner of `register_full_backward_hook`, which torch has deprecated."""
        warn_once(
            "register_backward_hook gets the gradients of the module's inputs here, where torch "
            "gives those of its last operation. Use register_full_backward_hook."
        )
        return self.register_full_backward_hook(hook)


def _add_with_options(
    table: HookTable, hook: Hook, flags: dict[str, HookTable], options: dict[str, bool]
) -> RemovableHandle:
    if unknown := options.keys() - {"prepend", *flags}:
        raise TypeError(f"this hook takes prepend and {' and '.join(flags)}, not {min(unknown)}")
    chosen = [flag for name, flag in flags.items() if options.get(name)]
    return add_hook(table, hook, options.get("prepend", False), chosen)


def _listed(
    method: str, table: HookTable, with_kwargs: Any = (), always_call: Any = ()
) -> list[tuple[Hook, bool, bool]]:
    """Return the global hooks of a kind and then a module's own, each with its two options."""
    found = [
        (hook, bool(options.get("with_kwargs")), bool(options.get("always_call")))
        for kind, hook, options in GLOBAL.values()
        if kind == method
    ]
    return found + [(hook, key in with_kwargs, key in always_call) for key, hook in table.items()]


def _call_with_hooks(module: _Hooks, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    def listed_after() -> list[tuple[Hook, bool, bool]]:
        flags = module._forward_hooks_with_kwargs, module._forward_hooks_always_called
        return _listed("forward", module._forward_hooks, *flags)

    def run_after(hook: Hook, with_kwargs: bool) -> Any:
        return hook(module, args, kwargs, output) if with_kwargs else hook(module, args, output)

    output, pending = None, None
    backward = BackwardHooks(
        module,
        [hook for hook, _, _ in _listed("full_backward_pre", module._backward_pre_hooks)],
        [hook for hook, _, _ in _listed("full_backward", module._backward_hooks)],
    )
    try:
        args, kwargs = _run_pre_hooks(module, args, kwargs)
        args = backward.watch_inputs(args)
        output = module.forward(*args, **kwargs)
        pending = listed_after()
        while pending:
            replaced = run_after(*pending.pop(0)[:2])
            output = output if replaced is None else replaced
    except Exception:
        for hook, with_kwargs, always_call in listed_after() if pending is None else pending:
            try:
                if always_call:
                    run_after(hook, with_kwargs)
            except Exception as error:
                warnings.warn(f"a forward hook also raised: {error!r}", stacklevel=3)
        raise
    return backward.watch_outputs(output)


def _run_pre_hooks(
    module: _Hooks, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    tables = module._forward_pre_hooks, module._forward_pre_hooks_with_kwargs
    for hook, with_kwargs, _ in _listed("forward_pre", *tables):
        result = hook(module, args, kwargs) if with_kwargs else hook(module, args)
        if result is None:
            continue
        if not with_kwargs:
            args = result if isinstance(result, tuple) else (result,)
        elif isinstance(result, tuple) and len(result) == 2:
            args, kwargs = result
        else:
            raise RuntimeError("a forward pre-hook with kwargs returns None or (args, kwargs)")
    return args, kwargs
