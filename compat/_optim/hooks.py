"""The hooks that run around an optimizer's step."""

from __future__ import annotations

import functools
import itertools
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeAlias

Hook: TypeAlias = Callable[..., Any]
Hooks: TypeAlias = "OrderedDict[int, Hook]"

global_pre_hooks: Hooks = OrderedDict()
global_post_hooks: Hooks = OrderedDict()
_ids = itertools.count()


class Handle:
    """Removes a hook, when asked or at the end of a `with` block."""

    def __init__(self, hooks: Hooks, hook: Hook, prepend: bool = False) -> None:
        self._hooks, self.id = hooks, next(_ids)
        hooks[self.id] = hook
        hooks.move_to_end(self.id, last=not prepend)

    def remove(self) -> None:
        self._hooks.pop(self.id, None)

    def __enter__(self) -> Handle:
        return self

    def __exit__(self, *error: object) -> None:
        self.remove()


def wrap_step(declared: Any) -> None:
    """Have the `step` of a class run the hooks, once however many classes it passes through."""
    step = declared.step
    if hasattr(step, "_compat_runs_hooks"):
        return

    @functools.wraps(step)
    def with_hooks(*args: Any, **kwargs: Any) -> Any:
        self = args[0]
        if getattr(self, "_compat_declared", type(self)).step is not with_hooks:  # through super()
            return step(*args, **kwargs)
        before, after = [*global_pre_hooks.values()], [*global_post_hooks.values()]
        if not hasattr(type(self).step, "hooked"):  # torch's own wrapper runs these
            before += getattr(self, "_optimizer_step_pre_hooks", {}).values()
            after[:0] = getattr(self, "_optimizer_step_post_hooks", {}).values()
        for hook in before:
            if (changed := hook(self, args, kwargs)) is not None:
                if not isinstance(changed, tuple) or len(changed) != 2:
                    raise RuntimeError(
                        f"a hook before a step returns None or (args, kwargs), not {changed!r}"
                    )
                args, kwargs = changed
        result = step(*args, **kwargs)
        for hook in after:
            hook(self, args, kwargs)
        return result

    with_hooks._compat_runs_hooks = True  # type: ignore[attr-defined]
    declared.step = with_hooks
