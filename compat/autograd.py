"""Custom backward passes, derivatives of functions, and derivatives of higher order."""

from compat._grad.backprop import grad
from compat._grad.function import Function
from compat._grad.graph import graph_size
from compat._grad.higher_order import higher_order
from compat._transforms.batching import vmap
from compat._transforms.checkpoint import checkpoint
from compat._transforms.derivatives import hessian, hvp, jacobian, jvp, value_and_grad, vjp
from compat._transforms.gradcheck import gradcheck

__all__ = [
    "Function",
    "checkpoint",
    "grad",
    "gradcheck",
    "graph_size",
    "hessian",
    "higher_order",
    "hvp",
    "jacobian",
    "jvp",
    "value_and_grad",
    "vjp",
    "vmap",
]
