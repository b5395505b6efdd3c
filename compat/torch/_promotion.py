"""torch's promotion, in which a tensor without axes, like a number, has no width of its own.

An operand ranks as a tensor with axes, a tensor without, or a number. One of a lower rank counts
only if it is of a higher category, as a float is beside integers.
"""

from __future__ import annotations

from collections.abc import Callable

from compat import _dtypes
from compat._dtypes import CATEGORY, COMPLEX, FLOAT, HALVES, INTEGER, name_of
from compat._ops.checks import as_scalar
from compat._ops.conversion import asarray
from compat._ops.promotion import cast, constant
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Operand, Scalar, Tensor

_NUMBERS = (int, float, complex)


def is_operand(value: object) -> bool:
    """Whether an operator of torch's takes `value`: a tensor, a number, or NumPy's like of one."""
    if isinstance(value, _NUMBERS) or is_tensor(value):
        return True
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    return type(value).__module__ == "numpy" and kind in tuple("biufc")


def _plain(value: Operand) -> Operand:
    """Return a tensor or a Python number."""
    if type(value) in _NUMBERS or is_tensor(value):
        return value
    return asarray(value) if getattr(value, "ndim", 0) and is_operand(value) else as_scalar(value)


def _join(higher: str, lower: str) -> str:
    if not higher or not lower:
        return higher or lower
    if CATEGORY[lower] <= CATEGORY[higher]:
        return higher
    if CATEGORY[lower] == COMPLEX and CATEGORY[higher] == FLOAT:
        return _dtypes.complex_of(higher)
    return lower


def result_name(*operands: Operand) -> str:
    """Return the name of the dtype that torch gives an operation on these tensors and numbers."""
    ranks = ["", "", ""]
    for x in operands:
        if is_tensor(x):
            rank, name = 0 if x.ndim else 1, name_of(adapter_of(x), x)
        else:
            rank, name = 2, _dtypes.default_for(_dtypes.scalar_category(as_scalar(x)))
        ranks[rank] = _dtypes.promote(ranks[rank] or name, name)
    return _join(ranks[0], _join(ranks[1], ranks[2]))


def floating_name(*operands: Operand) -> str:
    """As `result_name`, for an operation that takes integers to the default floating dtype."""
    name = result_name(*operands)
    return name if CATEGORY[name] >= FLOAT else _dtypes.default


def wrapped(number: Scalar, name: str) -> Scalar:
    """Return a number as torch's arithmetic sees it beside `name`: 300 is 44 to a uint8."""
    if CATEGORY[name] != INTEGER or not isinstance(number, int) or not -(2**63) <= number < 2**64:
        return number
    low, high = _dtypes.integer_range(name)
    return (number - low) % (high - low + 1) + low


def as_dtype(name: str, *operands: Operand) -> list[Operand]:
    """Cast the tensors to the dtype `name`, so that compat's own promotion has nothing to add.

    Numbers stay numbers, unless there is no tensor at all.
    """
    result = [cast(adapter_of(x), x, name) if is_tensor(x) else wrapped(x, name) for x in operands]
    if not any([is_tensor(x) for x in result]):
        result[0] = asarray(result[0], dtype=name)
    return result


def unified(*operands: Operand, floating: bool = False) -> list[Operand]:
    """Return the operands in the dtype of their result. `floating` lifts integers, as `/` does."""
    plain = [_plain(x) for x in operands]
    return as_dtype((floating_name if floating else result_name)(*plain), *plain)


def unified_tensors(*operands: Operand, floating: bool = False) -> list[Tensor]:
    """As `unified`, with each number made a tensor without axes."""
    result = unified(*operands, floating=floating)
    like = [x for x in result if is_tensor(x)][0]  # noqa: RUF015, for Paddle's tracer
    return [x if is_tensor(x) else constant(like, x) for x in result]


def computed(function: Callable[..., Tensor], *operands: Operand, floating: bool = False) -> Tensor:
    """Call `function` on the unified operands, in float32 if the result has 16 bits.

    So a result is rounded once, and a wider operand without axes does not overflow on its way in.
    """
    plain = [_plain(x) for x in operands]
    name = (floating_name if floating else result_name)(*plain)
    if name not in HALVES:
        return function(*as_dtype(name, *plain))
    result = function(*as_dtype("float32", *plain))
    adapter = adapter_of(result)
    return cast(adapter, result, name) if name_of(adapter, result) == "float32" else result
