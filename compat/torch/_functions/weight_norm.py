"""The two functions behind weight norm, which libraries call for their own layers."""

from __future__ import annotations

from compat._models import weight_norm
from compat._typing import Tensor
from compat.torch._table import export


@export()
def norm_except_dim(v: Tensor, pow: float = 2, dim: int = 0) -> Tensor:
    return weight_norm.norm_except_dim(v, pow, dim)


@export()
def _weight_norm(v: Tensor, g: Tensor, dim: int = 0) -> Tensor:
    return weight_norm._weight_norm(v, g, dim)
