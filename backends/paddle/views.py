"""Remembers which tensors are views of which, since Paddle's autograd does not.

A *family* is a root tensor and its live views. Each view keeps the steps that lead to it from the
root, so it can be made again. The root and each detached alias *own* a graph, and every other
member belongs to the graph of one of them:

    root ── [0] ── view            owner: root
      └─── detach ── alias         its own owner
                       └── .T      owner: alias

The tables are keyed by `id`, so a tensor carries nothing of ours into a pickle or a copy.
"""

from __future__ import annotations

from functools import partial
from typing import Any, TypeAlias
from weakref import ref

from compat._typing import Shape, Tensor

Steps: TypeAlias = tuple[Any, ...] | None
"""The earlier steps, a function, its other arguments, and which of its results was taken."""


class Family:
    __slots__ = ("__weakref__", "copies", "key", "members", "memory", "root", "strides")

    key: int
    root: ref[Any]
    memory: Tensor
    """The root's values, for an alias that outlives it. Holding the root would hold its graph."""
    members: dict[int, Member]
    copies: dict[int, Member]
    """The members for which Paddle made a copy, such as `expand`. Each write updates them."""
    strides: Shape | None
    """Those of the root on torch, if they are not Paddle's."""


class Member(ref[Any]):
    __slots__ = ("family", "key", "owner", "steps")

    key: int
    family: Family
    steps: Steps
    owner: Tensor
    """`None` if it is its own."""


members: dict[int, Member] = {}
families: dict[int, Family] = {}


def leave(member: Member, members: dict[int, Member] = members) -> None:
    # The table is a default, since a tensor may die after this module's globals are cleared.
    family, key = member.family, member.key
    members.pop(key, None)
    family.members.pop(key, None)
    if family.copies:
        family.copies.pop(key, None)
    if not family.members:
        family.memory = None


def family_of(x: Tensor) -> Family | None:
    member = members.get(id(x))
    return families.get(id(x)) if member is None else member.family


def found_family(root: Tensor) -> Family:
    family = Family()
    family.members, family.copies, family.memory, family.strides = {}, {}, None, None
    _set_root(family, root)
    return family


def _set_root(family: Family, root: Tensor) -> None:
    key = family.key = id(root)
    family.root, families[key] = ref(root, partial(families.pop, key)), family


def memory_of(family: Family) -> Tensor:
    root = family.root()
    return family.memory if root is None else root.detach()


def join(view: Tensor, source: Tensor, step: tuple[Any, ...] | None, shares: bool) -> Member:
    """Record `view` as one `step` from `source`. With no step it is a detached alias."""
    key, source_key = id(view), id(source)
    if key in members:  # a view function that is built on another
        leave(members[key])
    member = Member(view, leave)
    parent = members.get(source_key)
    if parent is None:
        family = families.get(source_key) or found_family(source)
        steps, owner = None, source
    else:
        family, steps = parent.family, parent.steps
        owner = source if parent.owner is None else parent.owner
        shares = shares and source_key not in family.copies
    member.key, member.family = key, family
    member.steps, member.owner = (steps, None) if step is None else ((steps, *step), owner)
    members[key] = family.members[key] = member
    if not shares:
        family.copies[key] = member
    return member


def steps_to(x: Tensor) -> Steps:
    member = members.get(id(x))
    return None if member is None else member.steps


def chain(steps: Steps, since: Steps = None) -> list[tuple[Any, ...]]:
    """Return the steps that come after `since`, from the first to the last."""
    found = []
    while steps is not since and steps is not None:
        found.append(steps)
        steps = steps[0]
    return found[::-1]


def replay(start: Tensor, steps: Steps, since: Steps = None) -> Tensor:
    """Return the view that `steps` make, given the tensor that `since` had made."""
    for _, function, args, kwargs, position in chain(steps, since):
        start = function(start, *args, **kwargs)
        start = start if position is None else start[position]
    return start


def hand_over(x: Tensor, heir: Tensor) -> None:
    """Put `heir` in the place of `x` in its family, before `x` turns into something else."""
    family = family_of(x)
    if family is None:
        return
    old = members.get(id(x))
    if old is None:
        del families[family.key]
        _set_root(family, heir)
    else:
        new = Member(heir, leave)
        new.key, new.family, new.steps = id(heir), family, old.steps
        new.owner = old.owner
        members[new.key] = family.members[new.key] = new
        if old.key in family.copies:
            family.copies[new.key] = new
        leave(old)
    for member in list(family.members.values()):
        if member.owner is x:
            member.owner = heir
