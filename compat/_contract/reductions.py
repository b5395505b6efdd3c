"""What an adapter provides for reductions."""

from __future__ import annotations

from typing import Protocol

from compat._contract.kernels import (
    AlongAxis,
    Reduction,
    Spread,
)


class Reductions(Protocol):
    """`x` has at least one axis and one element."""

    sum: Reduction
    prod: Reduction
    mean: Reduction
    max: Reduction
    min: Reduction
    argmax: Reduction
    argmin: Reduction
    all: Reduction
    any: Reduction
    logsumexp: Reduction
    norm: Reduction
    var: Spread
    std: Spread
    cumsum: AlongAxis
    cumprod: AlongAxis
