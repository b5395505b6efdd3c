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

from typing import Any, TypeAlias
from weakref import ref

from compat._typing import Tensor

Steps: TypeAlias = tuple[Any, ...] | None
"""The earlier steps, a function, its other arguments, and which of its results was taken."""


class Family:
    __slots__ = ("copies", "key", "members", "memory", "root")

    key: int
    root: ref[Any]
    memory: Tensor
    """The root's values, for an alias that outlives it. Holding the root would hold its graph."""
    members: dict[int, Member]
    copies: dict[int, Member]
    """The members for which Paddle made a copy, such as `expand`. Each write updates them."""


class Member(ref[Any]):
    __slots__ = ("family", "key", "owner", "steps")

    key: int
    family: Family
    steps: Steps
    owner: Tensor
    """`None` if it is its own."""


members: dict[int, Member] = {}
families: dict[int, Family] = {}


def leave(
    member: Member, members: dict[int, Member] = members, families: dict[int, Family] = families
) -> None:
    # The tables are defaults, since a tensor may die after this module's globals are cleared.
    family, key = member.family, member.key
    members.pop(key, None)
    family.members.pop(key, None)
    family.copies.pop(key, None)
    if not family.members and families.get(family.key) is family:
        families.pop(family.key, None)


def headed_by(root: Tensor) -> Family | None:
    family = families.get(id(root))
    return family if family is not None and family.root() is root else None


def family_of(x: Tensor) -> Family | None:
    member = members.get(id(x))
    return headed_by(x) if member is None else member.family


def set_root(family: Family, root: Tensor) -> None:
    if families.get(family.key) is family:
        del families[family.key]
    family.key, family.root = id(root), ref(root)
    families[family.key] = family


def join(view: Tensor, source: Tensor, step: tuple[Any, ...] | None, shares: bool) -> Member:
    """Record `view` as one `step` from `source`. With no step it is a detached alias."""
    key, source_key = id(view), id(source)
    if key in members:  # a view function that is built on another
        leave(members[key])
    member = Member(view, leave)
    parent = members.get(source_key)
    if parent is None:
        family = families.get(source_key)
        if family is None or family.root() is not source:
            family = families[source_key] = Family()
            family.key, family.root, family.memory = source_key, ref(source), None
            family.members, family.copies = {}, {}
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


def replay(start: Tensor, steps: Steps, since: Steps = None) -> Tensor:
    """Return the view that `steps` make, given the tensor that `since` had made."""
    pending = []
    while steps is not since and steps is not None:
        pending.append(steps)
        steps = steps[0]
    for _, function, args, kwargs, position in reversed(pending):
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
        set_root(family, heir)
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
