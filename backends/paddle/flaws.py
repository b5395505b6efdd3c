"""Finds the recorded operations whose gradient is right, but has a wrong derivative."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from compat._grad.higher_order import mode, was_asked_for
from compat._typing import Tensor

from .custom_backward import complex_entries
from .dtypes import COMPLEX
from .nodes import identity, native_node

# The backward pass of each of these is silently wrong, which spoils the third derivative.
_FLAWED = {"Conv2dDoubleGrad": "conv2d", "Conv3dDoubleGrad": "conv3d", "SiluDoubleGrad": "silu"}
# For complex numbers their second derivatives lack a conjugate. A product needs two variables.
_PRODUCTS = {"Multiply", "Matmul", "Bmm"}
_CURVED = {"Acos", "Cos", "Divide", "Exp", "Log", "Pow", "Sigmoid", "Sin", "Sqrt", "Square", "Tanh"}
_FROM_REAL = {"AddN", "AsComplex", "Cast", "Complex", "FftR2c"}


def _leads_to(start: Any, goals: set[Hashable]) -> bool:
    seen, pending = set(), [start]
    while pending:
        node = pending.pop()
        if node is not None and (key := identity(node)) not in seen:
            if key in goals:
                return True
            seen.add(key)
            pending += node.next_functions
    return False


def _complex_flaws(pending: list[Any]) -> Iterator[str]:
    """A node does not tell its dtype, so these are followed from ones known to be complex."""
    seen = set()
    while pending:
        node = pending.pop()
        if node is not None and (key := identity(node)) not in seen:
            seen.add(key)
            name, parents = node.name().partition("Grad")[0], node.next_functions
            if name in _CURVED or (name in _PRODUCTS and None not in parents):
                yield f"complex {name.lower()}"
            if name not in _FROM_REAL:
                pending += parents


def flawed(
    nodes: Sequence[Any], outputs: Sequence[Tensor], inputs: Sequence[Tensor], /
) -> str | None:
    for node in nodes:
        name: str = node.name().partition("Node")[0]
        if name in _FLAWED:
            return _FLAWED[name]
        # A node does not show whether `adding` made it safe, which it does only in the mode.
        if name == "AddTripleGrad" and not (mode.on or was_asked_for()):
            return "add (+)"
        if name in ("Conv2dGrad", "Conv3dGrad"):  # wrong already if only its weight is asked for
            goals = {identity(native_node(x)) for x in inputs}
            image, weight = node.next_functions
            if _leads_to(weight, goals) and not _leads_to(image, goals):
                return name[:6].lower()
    known = [native_node(y) for y in outputs if y.dtype in COMPLEX]
    if complex_entries:
        known += [node for node in nodes if identity(node) in complex_entries]
    return next(_complex_flaws(known), None)
