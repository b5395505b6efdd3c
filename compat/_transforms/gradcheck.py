"""`gradcheck`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from compat._dtypes import FLOAT
from compat._errors import GradError
from compat._grad.flags import detach
from compat._ops import reductions
from compat._ops.complex_parts import conj, real
from compat._ops.conversion import asarray
from compat._ops.elementwise import sin
from compat._ops.promotion import category_of
from compat._registry.dispatch import is_tensor
from compat._transforms.probing import noise_like
from compat._transforms.recording import own_inputs, pull_back, record
from compat._tree import map_tensors, tensors_in
from compat._typing import Tensor

_STEP, _TOLERANCE = 1e-6, 1e-5


def gradcheck(f: Callable[..., Any], inputs: Tensor | Sequence[Any], *, order: int = 1) -> bool:
    """Check the derivatives of `f(*inputs)`, up to `order`, against central differences.

    Floating inputs are checked in 64 bits, one at a time, along a random line. `f` must be
    repeatable, and smooth at `inputs`.

    Returns:
        True. A derivative that is wrong by more than 1 part in 100,000 raises `GradError`.
    """
    if order < 1:
        raise ValueError(f"order must be at least 1, not {order}")
    arguments = (inputs,) if is_tensor(inputs) else tuple(inputs)
    variables = [x for x in tensors_in(arguments) if category_of(x) >= FLOAT]
    if not variables:
        raise GradError("gradcheck needs at least one floating input")
    start = [_in_64_bits(detach(x)) for x in variables]
    lines = [noise_like(x, seed) for seed, x in enumerate(start)]

    def call(values: list[Tensor]) -> Any:
        supplied = {id(x): value for x, value in zip(variables, values, strict=True)}
        return f(*map_tensors(lambda x: supplied.get(id(x), x), arguments))

    for taken in range(order):
        slopes = _derivative(call, start, lines, taken, gradient=True)
        for position, (line, slope) in enumerate(zip(lines, slopes, strict=True)):
            ends = [
                _derivative(
                    call,
                    [x + line * step if i == position else x for i, x in enumerate(start)],
                    lines,
                    taken,
                )
                for step in (_STEP, -_STEP)
            ]
            measured, claimed = float(ends[0] - ends[1]) / (2 * _STEP), float(_dot([slope], [line]))
            if not abs(claimed - measured) <= _TOLERANCE * (
                abs(measured) + 1e-2 + 1e-3 * abs(float(ends[0]))
            ):
                raise GradError(
                    f"the derivative of order {taken + 1} by floating input {position} is wrong: "
                    f"along a random line it gives {claimed:.8g}, "
                    f"and finite differences give {measured:.8g}"
                )
    return True


def _in_64_bits(x: Tensor) -> Tensor:
    return asarray(x, dtype="float64" if category_of(x) == FLOAT else "complex128")


def _dot(left: Sequence[Tensor], right: Sequence[Tensor]) -> Tensor:
    terms = [reductions.sum(real(a * conj(b))) for a, b in zip(left, right, strict=True)]
    return sum(terms[1:], terms[0])


def _derivative(
    call: Callable[[list[Tensor]], Any],
    point: list[Tensor],
    lines: list[Tensor],
    order: int,
    gradient: bool = False,
) -> Any:
    """Return the derivative of this order along `lines` of one number made of all the results."""
    inputs = own_inputs(point, False)

    def run() -> Any:
        outputs = [_in_64_bits(y) for y in tensors_in(call(inputs)) if category_of(y) >= FLOAT]
        if not outputs:
            raise GradError("gradcheck needs a function that returns a floating tensor")
        value = _dot(outputs, [noise_like(y, 100 + seed) for seed, y in enumerate(outputs)])
        # Bent, so that a backward pass gets a gradient that depends on the inputs itself.
        value = value + sin(value * 0.01) * 50
        for _ in range(order):
            value = _dot(pull_back([value], inputs, [None], keep=True), lines)
        return pull_back([value], inputs, [None], keep=False) if gradient else detach(value)

    return record(run, order > 0)
