"""A weight as a length times a direction: by a forward pre-hook, or as a parametrization."""

from __future__ import annotations

from typing import Any

from compat._grad.flags import detach
from compat._models.module import Module
from compat._models.parameter import Parameter, is_lazy, module_backend
from compat._models.parametrize import register_parametrization
from compat._ops.checks import as_axis
from compat._ops.elementwise import divide, multiply
from compat._ops.linalg.norms import vector_norm
from compat._registry.selection import use_backend
from compat._typing import Tensor


def norm_except_dim(v: Tensor, pow: float = 2, dim: int = 0) -> Tensor:
    """Return the norm of each slice along `dim`, or for -1 that of all of `v`."""
    if dim == -1:
        return vector_norm(v, ord=pow)
    others = tuple([axis for axis in range(v.ndim) if axis != as_axis(dim, v.ndim)])
    return vector_norm(v, axis=others, keepdims=True, ord=pow) if others else abs(v)


def _weight_norm(v: Tensor, g: Tensor, dim: int = 0) -> Tensor:
    return multiply(v, divide(g, norm_except_dim(v, 2, dim)))


def take_hook(module: Any, kind: type[Any], name: str) -> Any:
    """Remove and return the forward pre-hook of class `kind` that computes the tensor `name`."""
    for key, hook in module._forward_pre_hooks.items():
        if isinstance(hook, kind) and hook.name == name:
            return module._forward_pre_hooks.pop(key)
    raise ValueError(f"{name!r} of {type(module).__name__} has no {kind.__name__}")


def require_parameter(module: Any, name: str) -> Tensor:
    if module._parameters.get(name) is None or is_lazy(module._parameters[name]):
        raise RuntimeError(f"{type(module).__name__} has no plain parameter {name!r} to normalise")
    return module._parameters[name]


class WeightNorm:
    """The hook that computes the weight before each call."""

    def __init__(self, name: str, dim: int | None) -> None:
        self.name, self.dim = name, -1 if dim is None else dim

    def compute_weight(self, module: Any) -> Tensor:
        g, v = getattr(module, f"{self.name}_g"), getattr(module, f"{self.name}_v")
        return _weight_norm(v, g, self.dim)

    def __call__(self, module: Any, inputs: Any) -> None:
        setattr(module, self.name, self.compute_weight(module))


def weight_norm(module: Any, name: str = "weight", dim: int | None = 0) -> Any:
    """Train the lengths `<name>_g` and the directions `<name>_v` in place of `name`."""
    hook, weight = WeightNorm(name, dim), detach(require_parameter(module, name))
    del module._parameters[name]
    setattr(module, f"{name}_g", Parameter(norm_except_dim(weight, 2, hook.dim)))
    setattr(module, f"{name}_v", Parameter(weight))
    hook(module, ())
    module.register_forward_pre_hook(hook)
    return module


def remove_weight_norm(module: Any, name: str = "weight") -> Any:
    """Undo `weight_norm`, keeping the weight's present value."""
    weight = take_hook(module, WeightNorm, name).compute_weight(module)
    for part in (name, f"{name}_g", f"{name}_v"):
        delattr(module, part)
    setattr(module, name, Parameter(weight))
    return module


class _WeightNorm(Module):
    def __init__(self, dim: int | None = 0) -> None:
        super().__init__()
        self.dim = -1 if dim is None else dim

    def forward(self, weight_g: Tensor, weight_v: Tensor) -> Tensor:
        return _weight_norm(weight_v, weight_g, self.dim)

    def right_inverse(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        return norm_except_dim(weight, 2, self.dim), weight


def parametrized_weight_norm(module: Any, name: str = "weight", dim: int | None = 0) -> Any:
    """`weight_norm` as a parametrization. It also loads the keys that the hook's form saves."""

    def rename(state: dict[str, Any], prefix: str, *args: Any) -> None:
        for number, part in enumerate("gv"):
            if (old := f"{prefix}{name}_{part}") in state:
                state[f"{prefix}parametrizations.{name}.original{number}"] = state.pop(old)

    with use_backend(module_backend(module).name):
        register_parametrization(module, name, _WeightNorm(dim), unsafe=True)
    module._register_load_state_dict_pre_hook(rename)
    return module
