"""The order of arguments that torch deprecates and still takes, as in `p.add_(-rate, step)`."""

from __future__ import annotations

from typing import Any

from compat._registry.dispatch import is_tensor

_PRODUCTS = {2: ("beta", "alpha"), 1: ("beta",)}
_FACTORS: dict[str, tuple[int, dict[int, tuple[str, ...]]]] = {
    **dict.fromkeys(("add", "sub"), (2, {1: ("alpha",)})),
    **dict.fromkeys(("addcdiv", "addcmul"), (3, {1: ("value",)})),
    **dict.fromkeys(("addbmm", "addmm", "addmv", "addr", "baddbmm"), (3, _PRODUCTS)),
}
"""How many operands each function has, and the keywords for so many further arguments."""


def in_todays_order(name: str, args: tuple[Any, ...]) -> tuple[list[Any], dict[str, Any]] | None:
    """Return the operands and the keywords that a call in the old order means."""
    count, keywords = _FACTORS.get(name, (0, {}))
    names = keywords.get(len(args) - count)
    if names is None:
        return None
    # The factors stand around the first operand, or after it in a method.
    head, rest = list(args[: len(names) + 1]), args[len(names) + 1 :]
    first = head.pop(0 if is_tensor(head[0]) else 1)
    return [first, *rest], dict(zip(names, head, strict=True))
