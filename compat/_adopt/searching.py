"""`in`, `index`, `count` and `remove`. A list compares in C, where Paddle takes 1e-20 for 0."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from compat._adopt.kinds import PLAIN, SCALARS, is_tensor
from compat._adopt.truth import truth
from compat.torch._table import METHODS

_VALUES: type = type({}.values())


def _holds_a_tensor(items: Sequence[Any]) -> bool:
    return not PLAIN.issuperset(map(type, items)) and any(map(is_tensor, items))


def _matches(items: Sequence[Any], wanted: Any, *bounds: int) -> Iterator[int]:
    for place in range(len(items))[slice(*bounds, *[None] * (2 - len(bounds)))]:
        item = items[place]
        is_ours = is_tensor(item) or is_tensor(wanted)
        equal = METHODS["__eq__"](item, wanted) if is_ours else item is wanted or item == wanted
        if item is wanted or (equal is not NotImplemented and truth(equal)):
            yield place


def is_in(item: Any, container: Any) -> bool:
    kind = type(container)
    if kind is list or kind is tuple or kind is range:
        if type(item) in PLAIN or not is_tensor(item):
            # Paddle errs only towards a match, so a miss needs no second look.
            if item not in container:
                return False
            hits = [container[container.index(item)]] if type(item) in SCALARS else container
            if not _holds_a_tensor(hits):
                return True
        return next(_matches(container, item), None) is not None
    if kind is deque or kind is _VALUES:
        if is_tensor(item):
            return is_in(item, list(container))
        if type(item) in (int, float):
            found = item in container
            return found and (not _holds_a_tensor(container) or is_in(item, list(container)))
    elif kind not in PLAIN and is_tensor(container):
        return bool(METHODS["__contains__"](container, item))
    return item in container


def _index(items: Any, wanted: Any, /, *bounds: int) -> int:
    if not is_tensor(wanted):
        place: int = items.index(wanted, *bounds)
        if not is_tensor(items[place]):
            return place
    for place in _matches(items, wanted, *bounds):
        return place
    raise ValueError(f"the value is not in the {type(items).__name__}")


def _count(items: Any, wanted: Any, /) -> int:
    is_exact = not is_tensor(wanted) and not _holds_a_tensor(items)
    return items.count(wanted) if is_exact else len(list(_matches(items, wanted)))


def _remove(items: list[Any], wanted: Any, /) -> None:
    try:
        place = _index(items, wanted)
    except ValueError as error:
        if "is not in" not in str(error):  # it comes from a comparison
            raise
        raise ValueError("list.remove(x): x not in list") from None
    del items[place]


_SEARCHES: dict[str, Any] = {"index": _index, "count": _count, "remove": _remove}


def search_method(owner: Any, name: str) -> Any:
    found = getattr(owner, name)
    return partial(_SEARCHES[name], owner) if type(owner) is list or type(owner) is tuple else found
