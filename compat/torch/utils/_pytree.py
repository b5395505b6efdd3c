"""`torch.utils._pytree`. Unlike compat's own trees, it has any value as a leaf, and new nodes."""

from __future__ import annotations

import dataclasses
from collections import OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from compat.torch import _modules

PyTree: TypeAlias = Any
Context: TypeAlias = Any
IsLeaf: TypeAlias = Callable[[PyTree], bool] | None
FlattenFn: TypeAlias = Callable[[Any], tuple[list[Any], Context]]
UnflattenFn: TypeAlias = Callable[[Iterable[Any], Context], Any]


class NodeDef(NamedTuple):
    """How to take one kind of container apart, and put it together again."""

    type: Any
    flatten_fn: FlattenFn
    unflatten_fn: UnflattenFn


SUPPORTED_NODES: dict[Any, NodeDef] = {}


def register_pytree_node(
    cls: Any, flatten_fn: FlattenFn, unflatten_fn: UnflattenFn, *_: Any, **for_export: Any
) -> None:
    """Make instances of exactly `cls` containers. The options for export are not needed."""
    if cls in SUPPORTED_NODES:
        raise ValueError(f"{cls} is a pytree node already")
    SUPPORTED_NODES[cls] = NodeDef(cls, flatten_fn, unflatten_fn)


_register_pytree_node = register_pytree_node


def _dict_flatten(mapping: Any) -> tuple[list[Any], Context]:
    return list(mapping.values()), list(mapping)


def _dict_unflatten(values: Iterable[Any], keys: Context) -> dict[Any, Any]:
    return dict(zip(keys, values, strict=True))


register_pytree_node(tuple, lambda node: (list(node), None), lambda values, _: tuple(values))
register_pytree_node(list, lambda node: (list(node), None), lambda values, _: list(values))
register_pytree_node(deque, lambda node: (list(node), node.maxlen), deque)
register_pytree_node(
    namedtuple, lambda node: (list(node), type(node)), lambda values, kind: kind(*values)
)
register_pytree_node(dict, _dict_flatten, _dict_unflatten)
register_pytree_node(
    OrderedDict, _dict_flatten, lambda *parts: OrderedDict(_dict_unflatten(*parts))
)
register_pytree_node(
    defaultdict,
    lambda node: (list(node.values()), [node.default_factory, list(node)]),
    lambda values, context: defaultdict(context[0], _dict_unflatten(values, context[1])),
)


@dataclasses.dataclass
class TreeSpec:
    """The form of a tree, without its leaves. A leaf has the type `None`."""

    type: Any
    context: Context
    children_specs: list[TreeSpec]

    def __post_init__(self) -> None:
        self.num_children = len(self.children_specs)
        self.num_nodes: int = 1 + sum(child.num_nodes for child in self.children_specs)
        self.num_leaves: int = self.is_leaf() + sum(c.num_leaves for c in self.children_specs)

    def is_leaf(self) -> bool:
        """Return whether the whole tree is one leaf."""
        return self.type is None

    def children(self) -> list[TreeSpec]:
        """Return the forms of the branches."""
        return list(self.children_specs)

    def unflatten(self, leaves: Iterable[Any]) -> PyTree:
        """Return a tree of this form."""
        leaves = list(leaves)
        if len(leaves) != self.num_leaves:
            raise ValueError(f"this tree has {self.num_leaves} leaves, not {len(leaves)}")
        return self._built(iter(leaves))

    def _built(self, leaves: Iterator[Any]) -> PyTree:
        if self.is_leaf():
            return next(leaves)
        children = [child._built(leaves) for child in self.children_specs]
        return SUPPORTED_NODES[self.type].unflatten_fn(children, self.context)

    def flatten_up_to(self, tree: PyTree) -> list[PyTree]:
        """Return the parts of `tree` that stand where this form has leaves."""
        if self.is_leaf():
            return [tree]
        if self.type is dict and isinstance(tree, dict) and tree.keys() == set(self.context):
            tree = {key: tree[key] for key in self.context}
        kind = _kind_of(tree)
        children, context = SUPPORTED_NODES[kind].flatten_fn(tree) if kind else ([], None)
        if (kind, context, len(children)) != (self.type, self.context, self.num_children):
            raise ValueError(f"the trees differ in form at a {type(tree).__name__}")
        pairs = zip(self.children_specs, children, strict=True)
        return [part for spec, child in pairs for part in spec.flatten_up_to(child)]


class _AnyLeaf(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, TreeSpec) and instance.is_leaf()


class LeafSpec(metaclass=_AnyLeaf):
    """The form of a single leaf."""

    def __new__(cls) -> Any:
        return treespec_leaf()


def treespec_leaf() -> TreeSpec:
    """Return the form of a single leaf."""
    return TreeSpec(None, None, [])


def is_namedtuple_instance(tree: PyTree) -> bool:
    """Return whether `tree` is a named tuple."""
    return isinstance(tree, tuple) and hasattr(tree, "_fields")


def _get_node_type(tree: PyTree) -> Any:
    is_named = type(tree) not in SUPPORTED_NODES and is_namedtuple_instance(tree)
    return namedtuple if is_named else type(tree)


def _kind_of(tree: PyTree) -> Any:
    kind = _get_node_type(tree)
    return kind if kind in SUPPORTED_NODES else None


def tree_is_leaf(tree: PyTree, is_leaf: IsLeaf = None) -> bool:
    """Return whether `tree` is no container."""
    return bool(is_leaf and is_leaf(tree)) or _kind_of(tree) is None


_is_leaf, _is_namedtuple_instance = tree_is_leaf, is_namedtuple_instance


def _flatten_into(leaves: list[Any], tree: PyTree, is_leaf: IsLeaf) -> TreeSpec:
    if tree_is_leaf(tree, is_leaf):
        leaves.append(tree)
        return treespec_leaf()
    kind = _kind_of(tree)
    children, context = SUPPORTED_NODES[kind].flatten_fn(tree)
    return TreeSpec(kind, context, [_flatten_into(leaves, child, is_leaf) for child in children])


def tree_flatten(tree: PyTree, is_leaf: IsLeaf = None) -> tuple[list[Any], TreeSpec]:
    """Return the leaves and the form of `tree`."""
    leaves: list[Any] = []
    return leaves, _flatten_into(leaves, tree, is_leaf)


def tree_unflatten(leaves: Iterable[Any], treespec: TreeSpec) -> PyTree:
    """Undo `tree_flatten`."""
    return treespec.unflatten(leaves)


def tree_leaves(tree: PyTree, is_leaf: IsLeaf = None) -> list[Any]:
    """Return the leaves of `tree`."""
    return tree_flatten(tree, is_leaf)[0]


def tree_iter(tree: PyTree, is_leaf: IsLeaf = None) -> Iterator[Any]:
    """Iterate over the leaves of `tree`."""
    return iter(tree_leaves(tree, is_leaf))


def tree_structure(tree: PyTree, is_leaf: IsLeaf = None) -> TreeSpec:
    """Return the form of `tree`."""
    return tree_flatten(tree, is_leaf)[1]


def tree_map(func: Callable[..., Any], tree: PyTree, *rests: PyTree, is_leaf: IsLeaf = None) -> Any:
    """Return `tree` with `func` applied to each leaf, and to what `rests` have in its place."""
    leaves, spec = tree_flatten(tree, is_leaf)
    return spec.unflatten(map(func, leaves, *map(spec.flatten_up_to, rests)))


def tree_map_(
    func: Callable[..., Any], tree: PyTree, *rests: PyTree, is_leaf: IsLeaf = None
) -> PyTree:
    """As `tree_map`, for the effects alone. Return `tree` itself."""
    tree_map(func, tree, *rests, is_leaf=is_leaf)
    return tree


def _chooser(types: Any) -> Callable[[Any], bool]:
    is_predicate = callable(types) and not isinstance(types, type)
    return types if is_predicate else lambda leaf: isinstance(leaf, types)


def map_only(types: Any, /) -> Callable[[Callable[[Any], Any]], Callable[[Any], Any]]:
    """Return a decorator, after which a function passes on the values of other types."""
    chosen = _chooser(types)
    return lambda func: lambda leaf: func(leaf) if chosen(leaf) else leaf


def tree_map_only(
    types: Any, /, func: Callable[[Any], Any], tree: PyTree, is_leaf: IsLeaf = None
) -> PyTree:
    """As `tree_map`, for the leaves of some types, or those that a function accepts."""
    return tree_map(map_only(types)(func), tree, is_leaf=is_leaf)


def tree_map_only_(
    types: Any, /, func: Callable[[Any], Any], tree: PyTree, is_leaf: IsLeaf = None
) -> PyTree:
    """As `tree_map_only`, for the effects alone. Return `tree` itself."""
    return tree_map_(map_only(types)(func), tree, is_leaf=is_leaf)


def arg_tree_leaves(*args: PyTree, **kwargs: PyTree) -> list[Any]:
    """Return the leaves of a call's arguments."""
    return tree_leaves((args, kwargs))


def tree_all(pred: Callable[[Any], bool], tree: PyTree, is_leaf: IsLeaf = None) -> bool:
    """Return whether `pred` holds for every leaf."""
    return all(map(pred, tree_leaves(tree, is_leaf)))


def tree_any(pred: Callable[[Any], bool], tree: PyTree, is_leaf: IsLeaf = None) -> bool:
    """Return whether `pred` holds for some leaf."""
    return any(map(pred, tree_leaves(tree, is_leaf)))


def tree_all_only(
    types: Any, /, pred: Callable[[Any], bool], tree: PyTree, is_leaf: IsLeaf = None
) -> bool:
    """Return whether `pred` holds for every leaf of these types."""
    return all(map(pred, filter(_chooser(types), tree_leaves(tree, is_leaf))))


def tree_any_only(
    types: Any, /, pred: Callable[[Any], bool], tree: PyTree, is_leaf: IsLeaf = None
) -> bool:
    """Return whether `pred` holds for some leaf of these types."""
    return any(map(pred, filter(_chooser(types), tree_leaves(tree, is_leaf))))


__getattr__ = _modules.complete(__name__)
