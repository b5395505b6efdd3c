"""The hooks that run around an optimizer's step."""

from __future__ import annotations

import functools
from collections import OrderedDict
from typing import Any

from compat._models.hooks import HookTable

global_pre_hooks: HookTable = OrderedDict()
global_post_hooks: HookTable = OrderedDict()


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
