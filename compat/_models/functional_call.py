"""Calling a module with other weights."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from compat._models.members import owner_of
from compat._models.parameter import module_backend
from compat._registry.dispatch import is_tensor, require_same_framework
from compat._typing import Tensor


def functional_call(
    module: Any,
    params: Mapping[str, Tensor] | Sequence[Mapping[str, Tensor]],
    args: Any = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    tie_weights: bool = True,
    strict: bool = False,
) -> Any:
    """Return `module(*args, **kwargs)`, computed with `params` in place of its own tensors.

    `params` maps dotted names of parameters and buffers to tensors, which may have graphs; a
    sequence of such mappings is merged. `args` is a tuple, or one argument. With `tie_weights`,
    replacing one name of a tied tensor replaces all. With `strict`, every tensor must be given.
    The module holds the replacements during the call, so do not share it between threads.

    Raises:
        ValueError: for an unknown name, or two different tensors for one tied weight.
    """
    adapter = module_backend(module)._adapter
    given = _merged(params)
    require_same_framework(adapter, list(given.values()))
    slots = dict(_slots(adapter.modules.children_of, module, ""))
    for path in given.keys() - slots.keys():
        owner, name = owner_of(module, path)
        if not is_tensor(getattr(owner, "__dict__", {}).get(name)):
            raise ValueError(f"{type(module).__name__} has no parameter or buffer {path!r}")
        slots[path] = vars(owner), name
    own = {path: table[name] for path, (table, name) in slots.items()}
    if tie_weights:
        given = _with_ties(given, own)
    if strict and (missing := [p for p in own if p not in given and own[p] is not None]):
        raise ValueError(f"params lacks {', '.join(map(repr, missing))}")
    try:
        for path, x in given.items():
            table, name = slots[path]
            table[name] = x
        return module(*(args if isinstance(args, tuple) else (args,)), **(kwargs or {}))
    finally:
        for path in given:
            table, name = slots[path]
            table[name] = own[path]


def _merged(params: Mapping[str, Tensor] | Sequence[Mapping[str, Tensor]]) -> dict[str, Tensor]:
    merged: dict[str, Tensor] = {}
    for part in params if isinstance(params, (list, tuple)) else [params]:
        if not isinstance(part, Mapping):
            raise TypeError("params maps names to tensors, as dict(module.named_parameters()) does")
        if repeated := merged.keys() & part.keys():
            raise ValueError(f"params gives {sorted(repeated)} more than once")
        merged.update(part)
    return merged


def _slots(
    children_of: Any, module: Any, prefix: str
) -> Iterator[tuple[str, tuple[dict[str, Tensor], str]]]:
    for table in (module._parameters, module._buffers):
        for name in table:
            yield prefix + name, (table, name)
    for name, child in children_of(module).items():
        if child is not None:
            yield from _slots(children_of, child, f"{prefix}{name}.")


def _with_ties(given: dict[str, Tensor], own: dict[str, Tensor]) -> dict[str, Tensor]:
    source: dict[int, str] = {}
    for path, x in given.items():
        first = path if own[path] is None else source.setdefault(id(own[path]), path)
        if given[first] is not x:
            raise ValueError(
                f"{first!r} and {path!r} are tied, and were given different tensors. "
                "Give one of them, or pass tie_weights=False."
            )
    return {**{p: given[source[id(x)]] for p, x in own.items() if id(x) in source}, **given}
