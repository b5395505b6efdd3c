"""Where a state dict does not fit a module, found before anything is written."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from compat._dtypes import COMPLEX, FLOAT, name_of
from compat._errors import warn_once
from compat._models.parameter import is_parameter
from compat._ops.promotion import category_of
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Tensor

EXTRA_STATE = "_extra_state"
_COUNTER = "num_batches_tracked"  # batch norm keeps its own if a state without versions lacks it


def saved_tensors(module: Any) -> dict[str, Tensor]:
    """Return the module's own tensors that belong in a state dict."""
    unsaved = module._non_persistent_buffers_set
    buffers = {name: x for name, x in module._buffers.items() if name not in unsaved}
    return {name: x for name, x in {**module._parameters, **buffers}.items() if x is not None}


def of_value(key: str, own: Tensor, value: Any, take: bool) -> str | None:
    """Say why `own` cannot be loaded from `value`, if it cannot."""
    if not is_tensor(value):
        return f"{key} must be a tensor, not {type(value).__name__}"
    given, wanted = tuple(value.shape), tuple(own.shape)
    if given != wanted and (given, wanted) != ((1,), ()):
        return f"size mismatch for {key}: {given} given for {wanted}"
    return of_dtype(key, own, value, take)


def of_dtype(key: str, own: Tensor, value: Tensor, take: bool) -> str | None:
    adapter = adapter_of(own)
    if not {value.dtype, own.dtype} <= adapter.dtypes.NAMES.keys():
        return None  # such as float8, which only the framework knows
    given, wanted = category_of(value), category_of(own)
    if given == wanted or FLOAT <= given < wanted:
        return None
    problem = f"{key} holds {name_of(adapter, own)}, and was given {name_of(adapter, value)}"
    if take:
        is_trained = given < FLOAT and adapter.grad.requires_grad(own)
        return f"{problem}, which cannot be trained" if is_trained else None
    if given == COMPLEX:
        return f"{problem}, whose imaginary part would be lost"
    if wanted >= FLOAT and is_parameter(own):
        return f"{problem}. These may be quantized or raw bits: if not, cast them first"
    if wanted >= FLOAT:
        warn_once(f"{problem}, which was cast. Cast it yourself if that is meant.")
    return None


def report(
    module: object,
    missing: Sequence[str],
    unexpected: Sequence[str],
    problems: Sequence[str],
    note: str = "",
) -> None:
    """Raise if there is anything to report, with the headings that tools look for."""
    lines = [
        f"{label} key(s) in state_dict: " + ", ".join(f'"{key}"' for key in keys) + ". "
        for label, keys in (("Missing", missing), ("Unexpected", unexpected))
        if keys
    ]
    if lines or problems:
        heading = f"Error(s) in loading state_dict for {type(module).__name__}:"
        raise RuntimeError("\n\t".join([heading, *lines, *dict.fromkeys(problems), note]).rstrip())


def _has_own_rules(module: Any) -> bool:
    """Whether the module may rename, reshape or excuse keys as it loads."""
    return bool(module._load_state_dict_pre_hooks) or any(
        not cls.__module__.startswith(("compat.", "torch.nn.modules.", "paddle.nn."))
        for cls in type(module).__mro__
        if vars(cls).keys() & {"_load_from_state_dict", "set_extra_state"}
    )


def _parts(root: Any, module: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """Yield each module with its prefix, or `None` for one that must speak for itself."""
    if module is None or _has_own_rules(module := root._compat_view(module)):
        yield prefix, None
        return
    yield prefix, module
    for name, child in module._modules.items():
        yield from _parts(root, child, f"{prefix}{name}.")


def check(root: Any, state: Mapping[str, Any], strict: bool, take: bool) -> None:
    """Raise for whatever is sure to fail, so that the module is left as it was."""
    parts = dict(_parts(root, root, ""))
    own = {
        prefix + name: x
        for prefix, module in parts.items()
        if module is not None
        for name, x in saved_tensors(module).items()
    }
    given = [key for key in own if key in state]
    problems = [p for key in given if (p := of_value(key, own[key], state[key], take))]
    missing, unexpected = [], []
    if strict and not any(getattr(m, "_load_state_dict_post_hooks", 0) for m in root.modules()):
        exempt = tuple(prefix for prefix, module in parts.items() if module is None)
        missing = [key for key in own if key not in state and not key.endswith(_COUNTER)]
        unexpected = [key for key in state if key not in own and not key.startswith(exempt)]
    report(root, missing, unexpected, problems, "The module was left as it was.")
