"""Functions that reduce or accumulate along axes. `axis=None` means all of them."""

from compat._ops.reductions.basic import (
    all,
    allclose,
    any,
    argmax,
    argmin,
    count_nonzero,
    max,
    mean,
    min,
    prod,
    sum,
)
from compat._ops.reductions.lines import only_axis
from compat._ops.reductions.scans import cumulative_prod, cumulative_sum, diff
from compat._ops.reductions.statistics import logsumexp, std, var

__all__ = [
    "all",
    "allclose",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "cumulative_prod",
    "cumulative_sum",
    "diff",
    "logsumexp",
    "max",
    "mean",
    "min",
    "only_axis",
    "prod",
    "std",
    "sum",
    "var",
]
