"""Trees, through `detach`."""

import collections
import dataclasses
import types

import pytest

import compat
from tests.helpers import leaf

Point = collections.namedtuple("Point", "x y")


@dataclasses.dataclass(frozen=True)
class Frozen:
    x: object
    note: str = dataclasses.field(init=False, default="kept")


def test_containers_and_ties_are_kept(compat_backend):
    x = leaf([1.0])
    tree = [
        Point(x, "text"),
        collections.defaultdict(list, a=x),
        Frozen(x),
        types.MappingProxyType({1: (x,)}),
    ]
    point, table, frozen, proxy = result = compat.detach(tree)
    assert [type(node) for node in result] == [type(node) for node in tree]
    assert point.x is table["a"] is frozen.x is proxy[1][0]
    assert (point.y, table["new"], frozen.note) == ("text", [], "kept")
    assert not compat.requires_grad(point.x)
    assert tree[1]["a"] is x


def test_a_cycle_is_refused():
    tree = {"a": []}
    tree["a"].append(tree)
    with pytest.raises(ValueError, match="contains itself"):
        compat.detach(tree)


def test_depth_is_limited_and_sharing_is_cheap():
    tree = 1
    for _ in range(100):
        tree = [tree, tree]  # 2**100 leaves, if each path were walked
    result = compat.detach(tree)
    assert result[0] is result[1]
    with pytest.raises(ValueError, match="100 levels"):
        compat.detach([tree])
