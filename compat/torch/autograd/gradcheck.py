"""`gradcheck` and `gradgradcheck`, which compare whole Jacobians with finite differences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from compat._dtypes import COMPLEX, FLOAT
from compat._grad import backprop, flags
from compat._grad.higher_order import HigherOrder
from compat._ops import conversion
from compat._ops.promotion import category_of
from compat._registry.dispatch import adapter_of, is_tensor
from compat._transforms.probing import noise_like, tensor_like
from compat._typing import Tensor
from compat.torch import _modules

if TYPE_CHECKING:
    from numpy.typing import NDArray


class GradcheckError(RuntimeError):
    """A derivative does not agree with finite differences."""


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, (tuple, list)) else (value,)


def _variables(values: Sequence[Any]) -> list[Tensor]:
    return list({id(x): x for x in values if is_tensor(x) and flags.requires_grad(x)}.values())


def _reals(x: Tensor) -> NDArray[Any]:
    """Return a flat copy, in which a complex number is two real ones."""
    wide = "complex128" if category_of(x) == COMPLEX else "float64"
    return conversion.to_numpy(x).astype(wide).ravel().view("float64")


def _from_reals(like: Tensor, reals: NDArray[Any]) -> Tensor:
    values = reals.view("complex128") if category_of(like) == COMPLEX else reals
    return tensor_like(like, values.reshape(tuple(like.shape)))


def _analytical(y: Tensor, variables: list[Tensor]) -> list[NDArray[Any]]:
    """Return the Jacobian of `y` by each variable."""
    import numpy as np

    count = _reals(y).size
    blocks = [np.zeros((count, _reals(x).size)) for x in variables]
    for row in range(count if flags.requires_grad(y) else 0):
        unit = _from_reals(y, np.eye(1, count, row)[0])
        found = backprop.grad(y, variables, unit, retain_graph=True, materialize_grads=True)
        for block, gradient in zip(blocks, found, strict=True):
            block[row] = _reals(gradient)
    return blocks


def _numerical(run: Callable[[], list[Tensor]], x: Tensor, eps: float) -> list[NDArray[Any]]:
    """Return each result's columns. `x` moves in place, since `run` may hold it in any way."""
    import numpy as np

    start, data = _reals(x), adapter_of(x).aliasing.detached(x, False)

    def results_at(reals: NDArray[Any]) -> list[NDArray[Any]]:
        conversion.assign(data, _from_reals(x, reals))
        return list(map(_reals, run()))

    columns = []
    try:
        for position in range(start.size):
            step = np.eye(1, start.size, position)[0] * eps
            pairs = zip(results_at(start + step), results_at(start - step), strict=True)
            columns.append([(ahead - behind) / (2 * eps) for ahead, behind in pairs])
    finally:
        conversion.assign(data, _from_reals(x, start))
    return [np.stack(block, axis=1) for block in zip(*columns, strict=True)]


def gradcheck(
    func: Callable[..., Any],
    inputs: Any,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_grad_dtypes: bool = False,
    check_batched_grad: bool = False,
    check_batched_forward_grad: bool = False,
    check_forward_ad: bool = False,
    check_backward_ad: bool = True,
    fast_mode: bool = False,
    masked: bool | None = None,
) -> bool:
    """Check the backward pass of `func(*inputs)` for the inputs that require grad.

    That is the only check made, whatever the `check_` flags say.
    """
    import numpy as np

    arguments = _as_tuple(inputs)
    variables = _variables(arguments)
    if not variables:
        raise ValueError("gradcheck needs at least one input that requires grad")
    results = _as_tuple(func(*arguments))
    floating = [i for i, y in enumerate(results) if is_tensor(y) and category_of(y) >= FLOAT]
    checked = [i for i in floating if flags.requires_grad(results[i])] or floating
    analytical = [_analytical(results[i], variables) for i in checked]

    def run() -> list[Tensor]:
        again = _as_tuple(func(*arguments))
        return [again[i] for i in checked]

    for column, x in enumerate(variables):
        for row, measured in enumerate(_numerical(run, x, eps)):
            claimed = analytical[row][column]
            if np.allclose(claimed, measured, rtol, atol):
                continue
            if not raise_exception:
                return False
            raise GradcheckError(
                f"Jacobian mismatch for output {checked[row]} with respect to input {column}: "
                f"finite differences give\n{measured}\nand the backward pass gives\n{claimed}"
            )
    return True


def gradgradcheck(
    func: Callable[..., Any],
    inputs: Any,
    grad_outputs: Any = None,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    gen_non_contig_grad_outputs: bool = False,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_grad_dtypes: bool = False,
    check_batched_grad: bool = False,
    check_fwd_over_rev: bool = False,
    check_rev_over_rev: bool = True,
    fast_mode: bool = False,
    masked: bool = False,
) -> bool:
    """As `gradcheck`, for the backward pass of the backward pass, inside `higher_order`."""
    arguments = _as_tuple(inputs)

    def outputs(*given: Any) -> list[Tensor]:
        return [y for y in _as_tuple(func(*given)) if is_tensor(y) and flags.requires_grad(y)]

    def gradients(*given: Any) -> tuple[Tensor, ...]:
        own, cotangents = given[: len(arguments)], given[len(arguments) :]
        return backprop.grad(
            outputs(*own), _variables(own), cotangents, create_graph=True, materialize_grads=True
        )

    with HigherOrder(True):
        if grad_outputs is None:
            noise = [noise_like(y, seed) for seed, y in enumerate(outputs(*arguments))]
            grad_outputs = list(map(flags.set_requires_grad, noise))
        both = (*arguments, *_as_tuple(grad_outputs))
        return gradcheck(
            gradients, both, eps=eps, atol=atol, rtol=rtol, raise_exception=raise_exception
        )


__getattr__ = _modules.complete(__name__)
