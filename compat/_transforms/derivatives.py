"""Derivatives of functions. All take trees, leave their arguments alone, and nest.

Their results have no graph, unless `create_graph` is true or another transform is further out.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any

from compat._dtypes import FLOAT
from compat._errors import GradError
from compat._grad.flags import detach, set_requires_grad
from compat._grad.higher_order import mode
from compat._ops import reductions
from compat._ops.comparisons import isnan
from compat._ops.creation import positions, zeros_like
from compat._ops.datatypes import astype
from compat._ops.promotion import category_of, constant
from compat._ops.shapes import permute_dims, reshape, stack
from compat._registry.dispatch import adapter_of, is_tensor
from compat._transforms.recording import keeps_graph, own_inputs, pull_back, record
from compat._tree import leaves_of, map_tensors, tensors_in
from compat._typing import Tensor


def value_and_grad(
    f: Callable[..., Any],
    argnums: int | Sequence[int] = 0,
    has_aux: bool = False,
    *,
    create_graph: bool = False,
) -> Callable[..., tuple[Any, Any]]:
    """Return a function that gives `(f(*args), gradient)`, where `f` returns one real number.

    The gradient is for argument `argnums`, or a tuple for several. It has the form of its
    argument, with zeros where `f` does not depend on that. With `has_aux`, `f` returns
    `(value, aux)`, and the result is `((value, aux), gradient)`.
    """
    chosen = [argnums] if isinstance(argnums, int) else list(argnums)

    @wraps(f)
    def evaluate(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        if not all(-len(args) <= n < len(args) for n in chosen):
            raise TypeError(f"argnums is {argnums}, but there are {len(args)} positional arguments")
        keep = all([keeps_graph(create_graph, args[n]) for n in chosen])
        arguments = list(args)
        for n in chosen:
            arguments[n] = own_inputs(args[n], keep)
        result = record(lambda: f(*arguments, **kwargs), keep)
        if has_aux and not (isinstance(result, (tuple, list)) and len(result) == 2):
            raise GradError("with has_aux, the function must return a pair: (value, aux)")
        value = _one_number(result[0] if has_aux else result)
        gradients = pull_back([value], tuple(arguments[n] for n in chosen), [None], keep=keep)
        return _released(result, keep), gradients[0] if isinstance(argnums, int) else gradients

    return evaluate


def _one_number(value: Any) -> Tensor:
    if not (is_tensor(value) and math.prod(value.shape) == 1 and category_of(value) == FLOAT):
        found = (
            f"{value.dtype} of shape {tuple(value.shape)}"
            if is_tensor(value)
            else f"a {type(value).__name__}"
        )
        raise GradError(
            f"the function must return one real number as a tensor, not {found}. "
            "Reduce it, or use has_aux for further results."
        )
    return value


def _released(result: Any, keep: bool) -> Any:
    return result if keep else detach(result)


def paired(tree: Any, v: Any, role: str) -> tuple[list[Tensor], list[Tensor]]:
    """Return the tensors of `tree` and, in the same order, those of `v`."""
    own, given = leaves_of(tree), leaves_of(v)
    shapes = [{path: tuple(x.shape) for path, x in leaves.items()} for leaves in (own, given)]
    if shapes[0] != shapes[1]:
        expected, found = (list(s.values()) if list(s) == [()] else s for s in shapes)
        raise GradError(f"v must have the form of {role}, {expected}, not {found}")
    return list(own.values()), [given[path] for path in own]


def vjp(f: Callable[[Any], Any], x: Any, v: Any, *, create_graph: bool = False) -> tuple[Any, Any]:
    """Return `f(x)`, and `v` times the Jacobian. `v` has the form of `f(x)`."""
    keep = keeps_graph(create_graph, x)
    inputs = own_inputs(x, keep)
    result = record(lambda: f(inputs), keep)
    outputs, cotangents = paired(result, v, "f(x)")
    return _released(result, keep), pull_back(outputs, inputs, cotangents, keep=keep)


def jvp(f: Callable[[Any], Any], x: Any, v: Any, *, create_graph: bool = False) -> tuple[Any, Any]:
    """Return `f(x)`, and the Jacobian times `v`. `v` has the form of `x`."""
    keep = keeps_graph(create_graph, x)
    inputs = own_inputs(x, keep)
    result = record(lambda: f(inputs), True)
    product = linearized(result, inputs, keep)
    return _released(result, keep), product(v)


def _transposed(result: Any, inputs: Any) -> tuple[Any, Any]:
    """Return cotangents of zero for `result`, and the gradient of `inputs` as their function.

    A backward pass is linear in its cotangents, so its own backward pass is the forward product.
    """
    cotangents = map_tensors(
        lambda y: set_requires_grad(zeros_like(y), category_of(y) >= FLOAT), result
    )
    before = mode.transposing
    try:
        mode.transposing = True
        return cotangents, pull_back(tensors_in(result), inputs, tensors_in(cotangents), keep=True)
    finally:
        mode.transposing = before


def linearized(result: Any, inputs: Any, keep: bool) -> Callable[[Any], Any]:
    """Return a function that multiplies the Jacobian of `result` by a tree like `inputs`."""
    cotangents, pulled = _transposed(result, inputs)

    def product(v: Any) -> Any:
        outputs, tangents = paired(pulled, v, "x")
        distinct = {id(y): (y, tangent) for y, tangent in zip(outputs, tangents, strict=True)}
        ends, directions = zip(*distinct.values(), strict=True)
        return pull_back(ends, cotangents, directions, keep=keep, retain=True)

    return product


def hvp(
    f: Callable[[Any], Tensor], x: Any, v: Any, *, create_graph: bool = False
) -> tuple[Tensor, Any]:
    """Return the number `f(x)`, and its Hessian times `v`. `v` has the form of `x`."""
    keep = keeps_graph(create_graph, x)
    inputs = own_inputs(x, keep)
    value = _one_number(record(lambda: f(inputs), True))
    outputs, cotangents = paired(pull_back([value], inputs, [None], keep=True), v, "x")
    return _released(value, keep), pull_back(outputs, inputs, cotangents, keep=keep)


def jacobian(f: Callable[[Any], Any], x: Any, *, create_graph: bool = False) -> Any:
    """Return the derivatives of `f(x)`, of shape `f(x).shape + x.shape`, one backward pass a row.

    For trees, each tensor of `f(x)` is replaced by a tree of the form of `x`.
    """
    keep = keeps_graph(create_graph, x)
    inputs = own_inputs(x, keep)
    return map_tensors(lambda y: rows_of(y, inputs, keep), record(lambda: f(inputs), keep))


def rows_of(y: Tensor, inputs: Any, keep: bool) -> Any:
    """Return the Jacobian of `y` by each tensor of the tree `inputs`."""
    if category_of(y) != FLOAT:
        raise GradError(f"jacobian takes a function with real floating results, not {y.dtype}")
    count, leaves = math.prod(y.shape), tensors_in(inputs)
    places = reshape(positions(y, count), y.shape)
    rows = [
        pull_back([y], leaves, [astype(places == i, y.dtype)], keep=keep, retain=True)
        for i in range(count)
    ]
    columns = {id(x): [row[i] for row in rows] for i, x in enumerate(leaves)}

    def gathered(x: Tensor) -> Tensor:
        shape = (*y.shape, *x.shape)
        return reshape(stack(columns[id(x)]), shape) if rows else constant(x, 0, shape)

    return record(lambda: map_tensors(gathered, inputs), keep)


def by_columns(outputs: list[Tensor], inputs: list[Tensor], keep: bool) -> list[list[Tensor]]:
    """Return what `rows_of` gives for each output, in one pass a column if those are far fewer.

    The outputs must have been computed inside `higher_order`.
    """
    rows, columns = (sum([math.prod(x.shape) for x in side]) for side in (outputs, inputs))
    if rows > 2 * columns + 2 and (found := _forwards(outputs, inputs, keep)):
        return found
    found = [rows_of(y, inputs, keep) for y in outputs]
    # Going backwards, a branch that `where` left out gives NaN if its slope is not finite.
    if any(map(_is_seen_to_have_nan, tensors_in(found))):
        return _forwards(outputs, inputs, keep) or found
    return found


def _is_seen_to_have_nan(x: Tensor) -> bool:
    return adapter_of(x).dtypes.is_readable(x) and bool(reductions.any(isnan(x)))


def _forwards(outputs: list[Tensor], inputs: list[Tensor], keep: bool) -> list[list[Tensor]] | None:
    if all([category_of(x) == FLOAT for x in outputs + inputs]):
        with suppress(GradError):  # some backward pass cannot be differentiated
            cotangents, pulled = _transposed(outputs, inputs)
            blocks = [rows_of(gradient, cotangents, keep) for gradient in pulled]
            return record(lambda: _turned(blocks, inputs), keep)  # type: ignore[no-any-return]
    return None


def _turned(blocks: list[list[Tensor]], inputs: list[Tensor]) -> list[list[Tensor]]:
    """Go from blocks by input and then output, with the input's axes first, to the reverse."""
    return [
        [
            permute_dims(block, (*range(x.ndim, block.ndim), *range(x.ndim)))
            for block, x in zip(row, inputs, strict=True)
        ]
        for row in zip(*blocks, strict=True)
    ]


def hessian(f: Callable[[Any], Tensor], x: Any, *, create_graph: bool = False) -> Any:
    """Return the second derivatives of the number `f(x)`, of shape `x.shape + x.shape`."""
    return jacobian(lambda inputs: value_and_grad(f)(inputs)[1], x, create_graph=create_graph)
