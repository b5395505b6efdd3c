"""A softmax over many classes that spends little on the rare ones."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from compat._models.layers.container import ModuleList, Sequential
from compat._models.layers.linear import Linear
from compat._models.module import Module
from compat._ops import nn as F, reductions
from compat._ops.elementwise import add, greater_equal, less, negative, subtract
from compat._ops.indexing import index_add, nonzero, take, take_along_axis
from compat._ops.logic import logical_and
from compat._ops.promotion import constant
from compat._ops.selection import where
from compat._ops.shapes import concat, reshape, split
from compat._typing import DeviceLike, DType, Tensor


class _ASMoutput(NamedTuple):
    output: Tensor
    loss: Tensor


def _log_chance(scores: Tensor, classes: Tensor) -> Tensor:
    picked = take_along_axis(F.log_softmax(scores, 1), reshape(classes, (-1, 1)), axis=1)
    return reshape(picked, (-1,))


class AdaptiveLogSoftmaxWithLoss(Module):
    """Scores the classes below `cutoffs[0]` directly, and each later cluster in fewer features.

    Classes must be numbered from the commonest. A call returns each target's log-probability,
    and their negated mean.
    """

    def __init__(
        self,
        in_features: int,
        n_classes: int,
        cutoffs: Sequence[int],
        div_value: float = 4.0,
        head_bias: bool = False,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        if not cutoffs or any(a >= b for a, b in pairwise([0, *cutoffs, n_classes])):
            raise ValueError(f"cutoffs must rise, from 1 to {n_classes - 1} at most, not {cutoffs}")
        self.in_features, self.n_classes = in_features, n_classes
        self.cutoffs, self.div_value, self.head_bias = [*cutoffs, n_classes], div_value, head_bias
        self.shortlist_size, self.n_clusters = cutoffs[0], len(cutoffs)
        self.head_size = self.shortlist_size + self.n_clusters
        self.head = Linear(in_features, self.head_size, head_bias, device, dtype)
        self.tail = ModuleList()
        for number, (start, stop) in enumerate(pairwise(self.cutoffs), 1):
            sizes = in_features, int(in_features // div_value**number), stop - start
            self.tail.append(
                Sequential(*[Linear(a, b, False, device, dtype) for a, b in pairwise(sizes)])
            )

    def reset_parameters(self) -> None:
        """Draw every weight again."""
        for layer in self.modules():
            if isinstance(layer, Linear):
                layer.reset_parameters()

    def forward(self, input_: Tensor, target_: Tensor) -> _ASMoutput:
        if target_.ndim > 1 or tuple(input_.shape[:-1]) != tuple(target_.shape):
            raise RuntimeError("expected one target for each row of the input")
        x, target = reshape(input_, (-1, self.in_features)), reshape(target_, (-1,))
        if not reductions.all(logical_and(greater_equal(target, 0), less(target, self.n_classes))):
            raise RuntimeError(f"each target must be from 0 to {self.n_classes - 1}")
        output, in_head = constant(x, 0, x.shape[:1]), target
        for cluster, (start, stop) in enumerate(pairwise(self.cutoffs)):
            is_inside = logical_and(greater_equal(target, start), less(target, stop))
            (rows,) = nonzero(is_inside)
            if rows.shape[0]:
                in_head = where(is_inside, self.shortlist_size + cluster, in_head)
                scores = self.tail[cluster](take(x, rows, axis=0))
                output = index_add(
                    output, rows, _log_chance(scores, subtract(take(target, rows), start))
                )
        output = add(output, _log_chance(self.head(x), in_head))
        return _ASMoutput(reshape(output, tuple(target_.shape)), negative(reductions.mean(output)))

    def log_prob(self, input: Tensor) -> Tensor:
        """Return the log-probability of every class, for each row."""
        sizes = [self.shortlist_size, *[1] * self.n_clusters]
        common, *clusters = split(F.log_softmax(self.head(input), 1), size=sizes, axis=1)
        rare = [
            add(F.log_softmax(tail(input), 1), chance)
            for tail, chance in zip(self.tail, clusters, strict=True)
        ]
        return concat([common, *rare], axis=1)

    def predict(self, input: Tensor) -> Tensor:
        """Return the likeliest class of each row."""
        return reductions.argmax(self.log_prob(input), axis=1)
