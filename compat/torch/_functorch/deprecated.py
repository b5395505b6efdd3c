"""What `import functorch` gives: the transforms of `torch.func`, and modules as functions."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from compat._grad.flags import detach
from compat._models.module import Module
from compat._typing import Tensor
from compat.torch import __version__ as __version__, _table, func
from compat.torch._modules import complete
from compat.torch.func import (
    grad as grad,
    grad_and_value as grad_and_value,
    hessian as hessian,
    jacfwd as jacfwd,
    jacrev as jacrev,
    jvp as jvp,
    vjp as vjp,
)

vmap = _table.FUNCTIONS["vmap"]
Tensors = tuple[Tensor, ...]


class FunctionalModuleWithBuffers(Module):
    """A copy of a module that is called as `f(params, buffers, *args)`."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.param_names = tuple(dict(model.named_parameters()))
        self.buffer_names = tuple(dict(model.named_buffers()))
        self.stateless_model = model

    def forward(
        self, params: Sequence[Tensor], buffers: Sequence[Tensor], *args: Any, **kwargs: Any
    ) -> Any:
        state = dict(zip(self.param_names, params, strict=True))
        state.update(zip(self.buffer_names, buffers, strict=True))
        return func.functional_call(self.stateless_model, state, args, kwargs)


class FunctionalModule(FunctionalModuleWithBuffers):
    """A copy of a module that is called as `f(params, *args)`."""

    def forward(self, params: Sequence[Tensor], *args: Any, **kwargs: Any) -> Any:
        return super().forward(params, (), *args, **kwargs)


def _parameters(model: Any, detached: bool) -> Tensors:
    return tuple([detach(x) if detached else x for x in model.parameters()])


def make_functional_with_buffers(
    model: Any, disable_autograd_tracking: bool = False
) -> tuple[FunctionalModuleWithBuffers, Tensors, Tensors]:
    """Return `model` as a function, with copies of its parameters and of its buffers."""
    model = deepcopy(model)
    parameters = _parameters(model, disable_autograd_tracking)
    return FunctionalModuleWithBuffers(model), parameters, tuple(model.buffers())


def make_functional(
    model: Any, disable_autograd_tracking: bool = False
) -> tuple[FunctionalModule, Tensors]:
    """Return `model` as a function, with copies of its parameters."""
    if list(model.buffers()):
        raise RuntimeError("this model has buffers, so use make_functional_with_buffers")
    model = deepcopy(model)
    return FunctionalModule(model), _parameters(model, disable_autograd_tracking)


def combine_state_for_ensemble(
    models: Sequence[Any],
) -> tuple[FunctionalModuleWithBuffers, Tensors, Tensors]:
    """Return one function for like modules, with their parameters and buffers stacked."""
    _, parameters, buffers = zip(*map(make_functional_with_buffers, models), strict=True)
    stack = _table.FUNCTIONS["stack"]
    stacked = [
        tuple([detach(stack(alike)) for alike in zip(*part, strict=True)])
        for part in (parameters, buffers)
    ]
    return FunctionalModuleWithBuffers(deepcopy(models[0])), stacked[0], stacked[1]


__getattr__ = complete(__name__)
