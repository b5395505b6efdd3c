"""Sobol's sequence, with torch's points and torch's scrambling for a seed."""

from __future__ import annotations

from typing import Any

import numpy as np
from typing_extensions import Self

from compat import torch
from compat._errors import UnsupportedError
from compat._ops.conversion import to_numpy
from compat._typing import DType, Tensor
from compat.torch._modules import complete
from compat.torch._table import _into

_BITS = 30


def _directions(dimension: int) -> Any:
    """Return each dimension's direction numbers, from Joe and Kuo's table, which SciPy ships."""
    try:
        from scipy.stats import qmc  # type: ignore[import-untyped]
    except ImportError as error:
        raise UnsupportedError("SobolEngine reads a table of SciPy's: pip install scipy") from error
    return qmc.Sobol(dimension, scramble=False, bits=_BITS)._sv.astype(np.int64)


class SobolEngine:
    """Points that fill the unit cube more evenly than random ones. It needs SciPy."""

    MAXBIT, MAXDIM = _BITS, 21201

    def __init__(self, dimension: int, scramble: bool = False, seed: int | None = None) -> None:
        if not 1 <= dimension <= self.MAXDIM:
            raise ValueError(f"the dimension must be from 1 to {self.MAXDIM}, not {dimension}")
        self.dimension, self.scramble, self.seed, self.num_generated = dimension, scramble, seed, 0
        self._directions, self._shift = _directions(dimension), np.zeros(dimension, np.int64)
        if scramble:
            self._scramble()
        # torch rounds the first point to the default dtype as it makes the engine.
        self._first = torch.tensor(self._shift / 2**_BITS, dtype=torch.get_default_dtype())

    def _scramble(self) -> None:
        """Mix the bits of each number by a random triangular matrix, and flip some for good."""
        generator = None if self.seed is None else torch.Generator().manual_seed(self.seed)
        flips, mixing = (
            to_numpy(torch.randint(2, (self.dimension, *shape), generator=generator, device="cpu"))
            for shape in ([_BITS], [_BITS, _BITS])
        )
        places = np.arange(_BITS)[::-1]
        bits = self._directions[..., None] >> places & 1
        mixing = np.tril(mixing, -1) + np.eye(_BITS, dtype=np.int64)
        self._directions = (bits @ mixing.swapaxes(1, 2) & 1) @ (1 << places)
        self._shift = flips @ (1 << places[::-1])

    def _point(self, index: int) -> Any:
        gray = index ^ index >> 1
        chosen = [bit for bit in range(_BITS) if gray >> bit & 1]
        return self._shift ^ np.bitwise_xor.reduce(self._directions[:, chosen], axis=1)

    def draw(self, n: int = 1, out: Tensor | None = None, dtype: DType = None) -> Tensor:
        """Return the next `n` points, as rows."""
        start = self.num_generated
        if not 0 <= n <= 2**_BITS - start:
            raise ValueError(f"n must be from 0 to {2**_BITS - start}, the points left, not {n}")
        later = np.arange(start + 1, start + n)
        changes = self._directions.T[np.log2(later & -later).astype(int)]
        points = np.bitwise_xor.accumulate(np.vstack([self._point(start), changes]))[:n] / 2**_BITS
        if start == 0:
            points[:1] = self._first.tolist()
        self.num_generated += n
        dtype = torch.get_default_dtype() if dtype is None else dtype
        result = torch.tensor(points, dtype=dtype, device="cpu")
        return result if out is None else _into(out, result)

    def draw_base2(self, m: int, out: Tensor | None = None, dtype: DType = None) -> Tensor:
        """Draw `2**m` points, which must make the number drawn in all a power of 2."""
        if (total := self.num_generated + 2**m).bit_count() != 1:
            raise ValueError(f"{total} points in all are no power of 2. Use draw, which allows it.")
        return self.draw(2**m, out, dtype)

    def reset(self) -> Self:
        """Go back to the first point."""
        self.num_generated = 0
        return self

    def fast_forward(self, n: int) -> Self:
        """Skip `n` points."""
        self.num_generated += n
        return self


__getattr__ = complete(__name__)
