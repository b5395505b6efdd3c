"""Bunch and Kaufman's factorisation of symmetric matrices, in LAPACK's packed form.

Every step branches on values, so it runs on the host. As in torch, it has no gradient.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._ops.conversion import from_array_in, to_numpy
from compat._ops.linalg.checks import LinAlgError, square_matrices, systems
from compat._ops.linalg.solving import SINGULAR
from compat._registry.dispatch import adapter_of
from compat._typing import Tensor
from compat.torch._operands import inexact, require_one_dtype
from compat.torch._table import returns, spelled

_LDLFactor = returns("linalg_ldl_factor", "LD pivots")
_LDLFactorEx = returns("linalg_ldl_factor_ex", "LD pivots info")
_THRESHOLD = (1 + math.sqrt(17)) / 8  # bounds the growth of entries best


def _beside(x: Tensor, array: Any) -> Tensor:
    return to_device(from_array_in(adapter_of(x), array), device_of(x))


def _mirror(a: Any, hermitian: bool) -> Any:
    return a.conj().T if hermitian else a.T


def _filled(a: Any, hermitian: bool) -> Any:
    """Return the whole matrix that the lower triangle of `a` stands for."""
    import numpy as np

    below, diagonal = np.tril(a, -1), a.diagonal()
    return below + _mirror(below, hermitian) + np.diag(diagonal.real if hermitian else diagonal)


def _pivot(rest: Any) -> tuple[int, int]:
    """Return the size of the next diagonal block, and the row to swap with its last."""
    sizes = abs(rest.real) + abs(rest.imag)
    if len(rest) == 1:
        return 1, 0
    row = 1 + int(sizes[1:, 0].argmax())
    own, in_column, other = sizes[0, 0], sizes[row, 0], sizes[row, row]
    sizes[row, row] = 0
    in_row = sizes[row].max()
    if own >= _THRESHOLD * in_column or own >= _THRESHOLD * in_column * (in_column / in_row):
        return 1, 0
    return 1 if other >= _THRESHOLD * in_row else 2, row


def _factor(a: Any, pivots: Any, hermitian: bool) -> int:
    """Factor `a` in place, and return the place of the first zero pivot from 1, or 0."""
    import numpy as np

    a[:] = _filled(a, hermitian)
    info = start = 0
    while start < len(a):
        rest = a[start:, start:]
        size, row = _pivot(rest)
        rest[[size - 1, row]] = rest[[row, size - 1]]
        rest[:, [size - 1, row]] = rest[:, [row, size - 1]]
        if rest[:, 0].any():
            rest[size:, :size] = rest[size:, :size] @ np.linalg.inv(rest[:size, :size])
            rest[size:, size:] -= rest[size:, :size] @ rest[:size, size:]
        else:
            info = info or start + 1
        pivots[start : start + size] = (start + row + 1) * (1 if size == 1 else -1)
        start += size
    a[:] = np.tril(a)
    return info


@spelled
def ldl_factor_ex(input: Tensor, *, hermitian: bool = False, check_errors: bool = False) -> Any:
    """Return L and D in one matrix, the pivots, and the place of the first zero pivot, or 0."""
    import numpy as np

    factors = to_numpy(square_matrices("ldl_factor", inexact("ldl_factor", input))).copy()
    pivots, info = np.zeros(factors.shape[:-1], "int32"), np.zeros(factors.shape[:-2], "int32")
    for place in np.ndindex(info.shape):
        info[place] = _factor(factors[place], pivots[place], hermitian)
    if check_errors and info.any():
        raise LinAlgError(SINGULAR)
    return _LDLFactorEx(*[_beside(input, array) for array in (factors, pivots, info)])


@spelled
def ldl_factor(input: Tensor, *, hermitian: bool = False) -> Any:
    """Return L and D of a symmetric or Hermitian matrix in one, and the pivots, for `ldl_solve`."""
    return _LDLFactor(*ldl_factor_ex(input, hermitian=hermitian, check_errors=True)[:2])


def _blocks(pivots: list[int]) -> Iterator[tuple[int, int, int]]:
    """Yield the start and stop of each diagonal block, and the row swapped with its last."""
    start = 0
    while start < len(pivots):
        stop, row = start + (1 if pivots[start] > 0 else 2), abs(pivots[start]) - 1
        if stop > len(pivots) or not 0 <= row < len(pivots):
            raise ValueError(f"{pivots} are not pivots that ldl_factor gives")
        yield start, stop, row
        start = stop


@spelled
def ldl_solve(LD: Tensor, pivots: Tensor, B: Tensor, *, hermitian: bool = False) -> Tensor:
    """Solve with the matrix that `ldl_factor` took."""
    import numpy as np

    require_one_dtype("ldl_solve", inexact("ldl_solve", LD), B)
    if tuple(pivots.shape) != tuple(LD.shape[:-1]):
        raise ValueError(
            f"pivots needs the shape {tuple(LD.shape[:-1])}, not {tuple(pivots.shape)}"
        )
    factors, solutions = [to_numpy(x).copy() for x in systems("ldl_solve", LD, B)]
    swaps = np.broadcast_to(to_numpy(pivots), factors.shape[:-1])
    for place in np.ndindex(factors.shape[:-2]):
        a, b, blocks = factors[place], solutions[place], list(_blocks(swaps[place].tolist()))
        for start, stop, row in blocks:
            b[[stop - 1, row]] = b[[row, stop - 1]]
            b[stop:] -= a[stop:, start:stop] @ b[start:stop]
            block = _filled(a[start:stop, start:stop], hermitian)
            b[start:stop] = np.linalg.solve(block, b[start:stop])
        for start, stop, row in reversed(blocks):
            b[start:stop] -= _mirror(a[stop:, start:stop], hermitian) @ b[stop:]
            b[[stop - 1, row]] = b[[row, stop - 1]]
    return _beside(B, solutions)
