"""`Optimizer`: groups of parameters, their state, and hooks."""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

from compat._devices.placement import device_of
from compat._models.hooks import Hook, HookTable, RemovableHandle, add_hook
from compat._ops.conversion import assign
from compat._optim import hooks
from compat._optim.rule import Rule
from compat._optim.state import restored
from compat._registry.dispatch import adapter_of, backend_of, is_tensor, require_same_framework
from compat._registry.native_subclass import native_subclass
from compat._registry.selection import get_backend
from compat._typing import Tensor

Params: TypeAlias = Iterable[Tensor] | Iterable[dict[str, Any]] | Iterable[tuple[str, Tensor]]
_HOOK_TABLES = [
    f"_optimizer_{event}_{when}_hooks"
    for event in ("step", "state_dict", "load_state_dict")
    for when in ("pre", "post")
]


class Required:
    """The default of a setting that every group must give."""

    def __repr__(self) -> str:
        return "<required parameter>"


class Optimizer:
    """The base of the optimizers, with the methods and state of `torch.optim.Optimizer`.

    An instance follows the framework of its parameters. On torch it is a real
    `torch.optim.Optimizer`. A subclass passes its default settings here, and defines `step`.
    """

    defaults: dict[str, Any]
    param_groups: list[dict[str, Any]]
    state: defaultdict[Tensor, dict[str, Any]]
    _optimizer_step_pre_hooks: HookTable
    _optimizer_step_post_hooks: HookTable
    _optimizer_state_dict_pre_hooks: HookTable
    _optimizer_state_dict_post_hooks: HookTable
    _optimizer_load_state_dict_pre_hooks: HookTable
    _optimizer_load_state_dict_post_hooks: HookTable
    _compat_rule: ClassVar[type[Rule] | None] = None  # of the optimizers that compat ships
    _compat_base: ClassVar[Any] = None  # the framework's class, where it has a fitting one

    def __init__(self, params: Params, defaults: dict[str, Any]) -> None:
        given = _as_list(params)
        if not given:
            raise ValueError("the optimizer got no parameters. An iterator may be used up.")
        if self._compat_rule:
            self._compat_rule.check(defaults)
        groups = given if isinstance(given[0], dict) else [{"params": given}]
        groups = [_as_group(group) for group in groups]
        self.defaults, self.state, self.param_groups = defaults, defaultdict(dict), []
        _prepare(self, groups)
        if self._compat_base:
            self._compat_base.__init__(self, groups, defaults)
        else:
            for group in groups:
                self.add_param_group(group)

    @classmethod
    def _blank(cls, backend: str | None = None) -> Any:
        """Start unpickling. Pickles name this method, and older ones pass a backend."""
        return object.__new__(cls)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return getattr(self, "_compat_declared", type(self))._blank, (), self.__getstate__()

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("defaults", "state", "param_groups")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _prepare(self, self.param_groups)
        if hasattr(self._compat_base, "__setstate__"):
            self._compat_base.__setstate__(self, {**state, "state": self.state})

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__} ("]
        for number, group in enumerate(self.param_groups):
            lines += [""] * bool(number) + [f"Parameter Group {number}"]
            lines += [f"    {key}: {group[key]}" for key in sorted(group) if key != "params"]
        return "\n".join([*lines, ")"])

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Add parameters, with settings that replace the defaults."""
        group = _as_group(param_group)
        settings = {**self.defaults, **group}
        if missing := [key for key, value in settings.items() if isinstance(value, Required)]:
            raise ValueError(f"a group of parameters lacks the required settings {missing}")
        if self._compat_rule:
            self._compat_rule.check(settings)
            self._compat_rule.check_parameters(group["params"], self.param_groups)
        known = [x for other in (*self.param_groups, group) for x in other["params"]]
        if known:
            require_same_framework(adapter_of(known[0]), group["params"])
        if len(set(map(id, known))) < len(known):
            raise ValueError("a parameter was given twice. Put each in one group, once.")
        if not settings.get("differentiable") and not all(
            x.is_leaf or adapter_of(x).grad.retains_grad(x) for x in group["params"]
        ):
            raise ValueError("a computed tensor cannot be optimized. Use compat.detach first.")
        if any(("param_names" in group) != ("param_names" in g) for g in self.param_groups):
            raise ValueError("give names for the parameters of every group, or of none")
        group.update(settings)
        self.param_groups.append(group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update each parameter that has a gradient, and return what `closure` returned."""
        raise NotImplementedError(f"{type(self).__name__} must define step")

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Set every parameter's gradient to `None`, or else to zeros."""
        parameters = [x for group in self.param_groups for x in group["params"]]
        if not set_to_none:
            for x in parameters:
                _fill_gradient(x)
        elif parameters:
            clear = adapter_of(parameters[0]).grad.clear_grad
            for x in parameters:
                clear(x)

    def state_dict(self) -> dict[str, Any]:
        """Return the state and the groups, with each parameter named by its position."""
        for hook in self._optimizer_state_dict_pre_hooks.values():
            hook(self)
        parameters = (x for group in self.param_groups for x in group["params"])
        position = {id(x): number for number, x in enumerate(parameters)}
        found = {
            "state": {position.get(id(key), key): own for key, own in self.state.items()},
            "param_groups": [
                {**group, "params": [position[id(x)] for x in group["params"]]}
                for group in self.param_groups
            ],
        }
        return _through(self._optimizer_state_dict_post_hooks, self, found)

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Take a copy of what `state_dict` returned, under either framework.

        Raises:
            ValueError: if it is for other parameters or another optimizer. Nothing then changes.
        """
        saved = dict(state_dict) if isinstance(state_dict, Mapping) else {}
        saved = _through(self._optimizer_load_state_dict_pre_hooks, self, saved)
        self.__setstate__(restored(self, saved))
        for hook in self._optimizer_load_state_dict_post_hooks.values():
            hook(self)

    def register_step_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Call `hook(optimizer, args, kwargs)` before a step. It may return new arguments."""
        return add_hook(self._optimizer_step_pre_hooks, hook)

    def register_step_post_hook(self, hook: Hook) -> RemovableHandle:
        """Call `hook(optimizer, args, kwargs)` after a step."""
        return add_hook(self._optimizer_step_post_hooks, hook)

    def register_state_dict_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Call `hook(optimizer)` before `state_dict`."""
        return add_hook(self._optimizer_state_dict_pre_hooks, hook, prepend)

    def register_state_dict_post_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Call `hook(optimizer, state)` after `state_dict`. It may return another state."""
        return add_hook(self._optimizer_state_dict_post_hooks, hook, prepend)

    def register_load_state_dict_pre_hook(
        self, hook: Hook, prepend: bool = False
    ) -> RemovableHandle:
        """Call `hook(optimizer, state)` before loading. It may return another state."""
        return add_hook(self._optimizer_load_state_dict_pre_hooks, hook, prepend)

    def register_load_state_dict_post_hook(
        self, hook: Hook, prepend: bool = False
    ) -> RemovableHandle:
        """Call `hook(optimizer)` after loading."""
        return add_hook(self._optimizer_load_state_dict_post_hooks, hook, prepend)

    # Private in torch too, but optimizers that are written for it call them.

    def _accelerator_graph_capture_health_check(self) -> None:
        name = "_accelerator_graph_capture_health_check"
        for check in (name, name.replace("accelerator", "cuda")):
            if hasattr(self._compat_base, check):  # only torch captures a step in a graph
                getattr(self._compat_base, check)(self)
                return

    _cuda_graph_capture_health_check = _accelerator_graph_capture_health_check

    @staticmethod
    def _group_tensors_by_device_and_dtype(
        tensorlistlist: Sequence[Sequence[Tensor]], with_indices: bool = False
    ) -> dict[tuple[Any, Any], tuple[list[list[Tensor]], list[int]]]:
        positions = defaultdict(list)
        for position, x in enumerate(tensorlistlist[0]):
            positions[device_of(x), x.dtype].append(position)
        return {
            key: (
                [[tensors[i] for i in own] if tensors else [] for tensors in tensorlistlist],
                own if with_indices else [],
            )
            for key, own in positions.items()
        }


def _prepare(optimizer: Optimizer, groups: list[dict[str, Any]]) -> None:
    """Give an optimizer its hooks, and the framework's class as a base if there is one."""
    for table in _HOOK_TABLES:
        vars(optimizer).setdefault(table, OrderedDict())
    if optimizer._compat_base:
        return
    hooks.wrap_step(type(optimizer))
    first = next((x for group in groups for x in group["params"]), None)
    backend = get_backend() if first is None else backend_of(first)
    engines, rule = backend._adapter.optim.ENGINES, optimizer._compat_rule
    if base := engines.get(rule.__name__ if rule else "Optimizer", engines.get("Optimizer")):
        optimizer.__class__ = native_subclass(type(optimizer), backend, base)


def _through(table: HookTable, optimizer: Optimizer, state: dict[str, Any]) -> dict[str, Any]:
    for hook in table.values():
        changed = hook(optimizer, state)
        state = state if changed is None else changed
    return state


def _fill_gradient(x: Tensor) -> None:
    grad = adapter_of(x).grad
    if (gradient := grad.gradient_of(x)) is not None:
        if grad.requires_grad(gradient):  # after create_graph: let go of the graph
            grad.set_gradient(x, gradient := grad.detach(gradient))
        assign(gradient, 0)


def _as_list(params: Any) -> list[Any]:
    if is_tensor(params) or not isinstance(params, Iterable) or isinstance(params, Mapping):
        raise TypeError(
            f"an optimizer takes a list of tensors or of groups, not one {type(params).__name__}. "
            "Pass model.parameters(), for example."
        )
    if isinstance(params, (set, frozenset)):
        raise TypeError("a set's order changes between runs, and state goes by order. Use a list.")
    return list(params)


def _as_group(group: object) -> dict[str, Any]:
    """Make the parameters of a group a list of tensors. In place: callers keep their dicts."""
    if not isinstance(group, dict) or "params" not in group:
        raise TypeError(f"a group is a dict with the key 'params', not this {type(group).__name__}")
    params = [group["params"]] if is_tensor(group["params"]) else _as_list(group["params"])
    names = [pair[0] for pair in params if isinstance(pair, tuple) and len(pair) == 2]
    if names and len(names) < len(params):
        raise ValueError("give names for all the parameters of a group, or for none")
    if names:
        group["param_names"], params = names, [x for _, x in params]
    for x in params:
        if not is_tensor(x):
            raise TypeError(f"an optimizer takes tensors, not a {type(x).__name__}")
    group["params"] = params
    return group
