"""`value_and_grad`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from compat._grad.backprop import grad
from compat._grad.flags import detach, set_requires_grad
from compat._grad.modes import enable_grad
from compat._tensors.creation import zeros_like
from compat._tree import map_tensors, tensors_in


def value_and_grad(
    f: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """Return a function that gives `(f(*args), gradient)`, leaving its arguments alone."""

    @wraps(f)
    def evaluate(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        chosen = [argnums] if isinstance(argnums, int) else list(argnums)
        arguments = list(args)
        for n in chosen:
            arguments[n] = map_tensors(lambda x: set_requires_grad(detach(x)), args[n])
        with enable_grad():
            result = f(*arguments, **kwargs)
        trees = tuple(arguments[n] for n in chosen)
        inputs = tensors_in(trees)
        found = grad(result[0] if has_aux else result, inputs, allow_unused=True)
        by_id = {
            id(x): zeros_like(x) if g is None else g for x, g in zip(inputs, found, strict=True)
        }
        gradients = map_tensors(lambda x: by_id[id(x)], trees)
        return detach(result), gradients[0] if isinstance(argnums, int) else gradients

    return evaluate
