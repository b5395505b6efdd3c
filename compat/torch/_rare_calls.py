"""Rare ways to call torch's functions, which are tried only once the usual one has failed."""

from __future__ import annotations

from typing import Any

from compat._dtypes import dtype_name
from compat._registry.dispatch import is_tensor

_PRODUCTS = {2: ("beta", "alpha"), 1: ("beta",)}
_FACTORS: dict[str, tuple[int, dict[int, tuple[str, ...]]]] = {
    **dict.fromkeys(("add", "sub"), (2, {1: ("alpha",)})),
    **dict.fromkeys(("addcdiv", "addcmul"), (3, {1: ("value",)})),
    **dict.fromkeys(("addbmm", "addmm", "addmv", "addr", "baddbmm"), (3, _PRODUCTS)),
}
"""How many operands each function has, and the keywords for so many further arguments."""


def in_todays_order(name: str, args: tuple[Any, ...]) -> tuple[list[Any], dict[str, Any]] | None:
    """Return the operands and the keywords of a deprecated call, such as `p.add_(-rate, step)`."""
    count, keywords = _FACTORS.get(name, (0, {}))
    names = keywords.get(len(args) - count)
    if names is None:
        return None
    # The factors stand around the first operand, or after it in a method.
    head, rest = list(args[: len(names) + 1]), args[len(names) + 1 :]
    first = head.pop(0 if is_tensor(head[0]) else 1)
    return [first, *rest], dict(zip(names, head, strict=True))


def with_plain_integers(args: tuple[Any, ...], skipped: int) -> list[Any] | None:
    """Return `args` with an int for each tensor of one integer, which torch takes for a size."""

    def plain(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(plain, value))
        if is_tensor(value) and set(value.shape) == {1} and "int" in dtype_name(value.dtype):
            found.append(value)
            return value.item()
        return value

    found: list[Any] = []
    changed = [*args[:skipped], *map(plain, args[skipped:])]
    return changed if found else None
