"""`torch.autograd.functional`: derivatives of functions of one tensor or several."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from compat._errors import GradError
from compat._grad import backprop, flags
from compat._ops.creation import ones_like
from compat._registry.dispatch import is_tensor
from compat._transforms import derivatives, recording
from compat._typing import Tensor
from compat.torch import _modules
from compat.torch._tensor_subclasses import classed_like

Strategy = Literal["reverse-mode", "forward-mode"]


def _prepared(
    func: Callable[..., Any], inputs: Any, create_graph: bool, strict: bool
) -> tuple[Callable[[Any], Any], Any]:
    """Return `func` as a function of one tree, and `inputs` as tensors that are all distinct."""
    single = is_tensor(inputs)
    if not (single or (isinstance(inputs, tuple) and all(map(is_tensor, inputs)))):
        raise TypeError("inputs must be a tensor or a tuple of tensors")

    def f(x: Any) -> Any:
        result = func(*map(classed_like, backprop.as_list(x), backprop.as_list(inputs)))
        for y in backprop.as_list(result) if strict else ():
            backprop.grad(y, x, ones_like(y), retain_graph=True)  # raises for an unused input
        return result

    if single:
        return f, inputs
    return f, tuple([recording.own_inputs(x, create_graph) for x in inputs])


def _direction(v: Any, like: Any) -> Any:
    """Return `v` in the form of `like`. It may be left out for one number."""
    if v is None:
        tensors = backprop.as_list(like)
        if len(tensors) != 1 or any(size != 1 for size in tensors[0].shape):
            raise GradError("v may be left out only where it would have one element")
        v = ones_like(tensors[0])
    given = backprop.as_list(v)
    return given[0] if is_tensor(like) and len(given) == 1 else tuple(given)


def vjp(
    func: Callable[..., Any],
    inputs: Any,
    v: Any = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Any, Any]:
    """Return `func(*inputs)`, and `v` times its Jacobian."""
    f, x = _prepared(func, inputs, create_graph, strict)
    own = recording.own_inputs(x, create_graph)
    result = recording.record(lambda: f(own), create_graph)
    outputs, cotangents = derivatives.paired(result, _direction(v, result), "the result")
    product = recording.pull_back(outputs, own, cotangents, keep=create_graph)
    return result if create_graph else flags.detach(result), product


def jvp(
    func: Callable[..., Any],
    inputs: Any,
    v: Any = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Any, Any]:
    """Return `func(*inputs)`, and its Jacobian times `v`."""
    f, x = _prepared(func, inputs, create_graph, strict)
    return derivatives.jvp(f, x, _direction(v, x), create_graph=create_graph)


def hvp(
    func: Callable[..., Tensor],
    inputs: Any,
    v: Any = None,
    create_graph: bool = False,
    strict: bool = False,
) -> tuple[Tensor, Any]:
    """Return the number `func(*inputs)`, and its Hessian times `v`."""
    f, x = _prepared(func, inputs, create_graph, strict)
    return derivatives.hvp(f, x, _direction(v, x), create_graph=create_graph)


vhp = hvp  # a Hessian is symmetric


def jacobian(
    func: Callable[..., Any],
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    strategy: Strategy = "reverse-mode",
) -> Any:
    """Return the Jacobian of each result by each input, in a loop whatever `vectorize` says."""
    f, x = _prepared(func, inputs, create_graph, strict)
    if strategy != "forward-mode":
        return derivatives.jacobian(f, x, create_graph=create_graph)
    own = recording.own_inputs(x, create_graph)
    result = recording.record(lambda: f(own), True)
    blocks = derivatives.by_columns(backprop.as_list(result), backprop.as_list(own), create_graph)
    rows = [row[0] if is_tensor(x) else tuple(row) for row in blocks]
    return rows[0] if is_tensor(result) else tuple(rows)


def hessian(
    func: Callable[..., Tensor],
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    outer_jacobian_strategy: Strategy = "reverse-mode",
) -> Any:
    """Return the second derivatives of the number `func(*inputs)`, by each pair of inputs."""
    f, x = _prepared(func, inputs, create_graph, strict)
    return derivatives.hessian(f, x, create_graph=create_graph)


__getattr__ = _modules.complete(__name__)
