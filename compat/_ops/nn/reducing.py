"""How a loss is reduced. `size_average` and `reduce` are torch's older way to give `reduction`."""

from __future__ import annotations

from typing import Literal, TypeAlias

from compat._ops import reductions
from compat._ops.checks import one_of
from compat._ops.nn.checks import rounded
from compat._typing import Tensor

Reduction: TypeAlias = Literal["none", "mean", "sum"] | str  # a plain str was always accepted


def chosen(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    if size_average is None and reduce is None:
        return reduction
    if reduce is not None and not reduce:
        return "none"
    return "mean" if size_average is None or size_average else "sum"


def reduced(losses: Tensor, reduction: str, dtype: str) -> Tensor:
    one_of("reduction", reduction, ("none", "mean", "sum"))
    if reduction != "none":
        losses = reductions.mean(losses) if reduction == "mean" else reductions.sum(losses)
    return rounded(losses, dtype)
