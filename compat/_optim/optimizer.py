"""`Optimizer`: the checks and the portable state. The updates are the adapter's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, TypeAlias

from compat._optim import state as portable
from compat._registry.dispatch import backend_of, is_tensor, require_same_framework
from compat._registry.loading import Backend, load
from compat._registry.native_subclass import native_subclass
from compat._typing import Tensor

Params: TypeAlias = Iterable[Tensor] | Iterable[dict[str, Any]] | Iterable[tuple[str, Tensor]]
_PADDLES_KEYS = {"learning_rate": "lr", "epsilon": "eps", "beta1": "betas", "beta2": "betas"}


class Optimizer:
    """The base of the optimizers, with the methods and state of `torch.optim.Optimizer`.

    An instance follows the framework of its parameters. On torch it is a real
    `torch.optim.Optimizer`.
    """

    defaults: dict[str, Any]
    param_groups: list[dict[str, Any]]
    state: defaultdict[Tensor, dict[str, Any]]
    _engine: ClassVar[str] = "Optimizer"
    _compat_declared: ClassVar[type[Optimizer]]
    _compat_backend: ClassVar[str]
    _compat_base: ClassVar[Any]

    def __init__(self, params: Params, defaults: dict[str, Any]) -> None:
        self._check(defaults)
        given = _as_list(params)
        groups = given if given and isinstance(given[0], dict) else [{"params": given}]
        groups = [_as_group(group) for group in groups]
        first = next((x for group in groups for x in group["params"]), None)
        if first is None:
            raise ValueError("the optimizer got no parameters. An iterator may be used up.")
        if not hasattr(self, "_compat_base"):
            self.__class__ = self._twin(backend_of(first))
        self._compat_base.__init__(self, groups, defaults)

    @classmethod
    def _twin(cls, backend: Backend) -> Any:
        return native_subclass(cls, backend, backend._adapter.optim.ENGINES[cls._engine])

    @classmethod
    def _blank(cls, name: str) -> Any:
        return object.__new__(cls._twin(load(name)))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return self._compat_declared._blank, (self._compat_backend,), self.__getstate__()

    def _check(self, settings: Mapping[str, Any]) -> None:
        """Raise for settings that are out of range."""

    def _slots(self, settings: Mapping[str, Any]) -> tuple[str, ...]:
        """Name what the state of a parameter must hold, once it holds anything."""
        return ()

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Add parameters, with settings that replace the defaults."""
        group = _as_group(param_group)
        for wrong, right in _PADDLES_KEYS.items():
            if wrong in group and wrong not in self.defaults:
                raise ValueError(f"a group has Paddle's key {wrong!r}, which is {right!r} here")
        group.update({key: value for key, value in self.defaults.items() if key not in group})
        self._check(group)
        require_same_framework(load(self._compat_backend)._adapter, group["params"])
        known = [x for other in (*self.param_groups, group) for x in other["params"]]
        if len(set(map(id, known))) < len(known):
            raise ValueError("a parameter was given twice. Put each in one group, once.")
        if not all(x.is_leaf for x in group["params"]):
            raise ValueError("a computed tensor cannot be optimized. Use compat.detach first.")
        if self.param_groups and ("param_names" in group) != (
            "param_names" in self.param_groups[0]
        ):
            raise ValueError("give names for the parameters of every group, or of none")
        self._compat_base.add_param_group(self, group)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update each parameter that has a gradient, and return what `closure` returned."""
        return self._compat_base.step(self, closure)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Set every parameter's gradient to `None`, or else to zeros."""
        self._compat_base.zero_grad(self, set_to_none)

    def state_dict(self) -> dict[str, Any]:
        """Return the state and the groups, with each parameter named by its position."""
        found: dict[str, Any] = self._compat_base.state_dict(self)
        return found

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Take a copy of what `state_dict` returned, under either framework.

        Raises:
            ValueError: if it is for other parameters or another optimizer. Nothing then changes.
        """
        self._compat_base.load_state_dict(self, portable.fitted(self, state_dict))


def _as_list(params: Any) -> list[Any]:
    if is_tensor(params) or not isinstance(params, Iterable) or isinstance(params, Mapping):
        raise TypeError(
            f"an optimizer takes a list of tensors or of groups, not one {type(params).__name__}. "
            "Pass model.parameters(), for example."
        )
    if isinstance(params, (set, frozenset)):
        raise TypeError("a set's order changes between runs, and state goes by order. Use a list.")
    return list(params)


def _as_group(given: object) -> dict[str, Any]:
    if not isinstance(given, dict) or "params" not in given:
        raise TypeError(f"a group is a dict with the key 'params', not this {type(given).__name__}")
    group = dict(given)
    params = [group["params"]] if is_tensor(group["params"]) else _as_list(group["params"])
    if params and all(isinstance(pair, tuple) and len(pair) == 2 for pair in params):
        group["param_names"] = [name for name, _ in params]
        params = [x for _, x in params]
    for x in params:
        if not is_tensor(x):
            raise TypeError(f"an optimizer takes tensors, not a {type(x).__name__}")
    return {**group, "params": params}
