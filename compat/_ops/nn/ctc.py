"""Connectionist temporal classification."""

from __future__ import annotations

import math
from collections.abc import Sequence

from compat._devices.placement import device_of, to_device
from compat._grad.flags import detach, requires_grad
from compat._ops import reductions
from compat._ops.checks import as_ints, known
from compat._ops.conversion import from_array_in
from compat._ops.creation import positions
from compat._ops.elementwise import divide, exp, log, not_equal, subtract
from compat._ops.indexing import require_in_range, take, take_along_axis
from compat._ops.nn.checks import dtype_name, require_axes, rounded, widened
from compat._ops.nn.padding import pad
from compat._ops.nn.reducing import Reduction, reduced
from compat._ops.promotion import constant
from compat._ops.selection import clip, where
from compat._ops.shapes import expand_dims, moveaxis, narrow, reshape, stack, unstack
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.overrides import overridable
from compat._typing import Shape, Tensor

_IMPOSSIBLE = -1e30  # stands for -inf, whose differences would make the gradient NaN


def _lengths(name: str, lengths: Tensor | Sequence[int], batch: int, most: int) -> Shape:
    listed = as_ints(reshape(lengths, (-1,)) if is_tensor(lengths) else lengths)
    if len(listed) != batch or min(listed) < 0 or max(listed) > most:
        raise ValueError(f"{name} must hold {batch} lengths from 0 to {most}, not {listed}")
    return listed


def _beside(x: Tensor, numbers: Shape) -> Tensor:
    import numpy as np

    return to_device(from_array_in(adapter_of(x), np.array(numbers, "int64")), device_of(x))


def _log_sum(terms: Tensor) -> Tensor:
    largest = reductions.max(detach(terms), axis=0)
    return largest + log(reductions.sum(exp(subtract(terms, largest)), axis=0))


def _states(targets: Tensor, lengths: Tensor, longest: int, blank: int) -> Tensor:
    """Return each sample's labels, with a blank before, between and after them."""
    places, ends = positions(lengths, longest), expand_dims(lengths, 1)
    if targets.ndim == 2:
        labels = narrow(targets, 1, 0, longest)
    else:
        starts = expand_dims(reductions.cumulative_sum(lengths) - lengths, 1)
        labels = take(targets, where(places < ends, starts + places, 0))
    labels = expand_dims(where(places < ends, labels, blank), 2)
    pairs = reshape(pad(labels, (1, 0), value=blank), (lengths.shape[0], 2 * longest))
    return pad(pairs, (0, 1), value=blank)


def _log_likelihoods(logs: Tensor, states: Tensor, running: Tensor, lengths: Tensor) -> Tensor:
    """The forward algorithm: at each step a path stays, moves on by one, or skips a blank."""
    count = states.shape[1]
    emissions = clip(take_along_axis(logs, expand_dims(states, 0)), _IMPOSSIBLE)
    two_back = narrow(pad(states, (2, 0)), 1, 0, count)
    skip = where(not_equal(states, two_back), constant(logs, 0), _IMPOSSIBLE)
    paths = pad(constant(logs, 0, (states.shape[0], 1)), (0, count - 1), value=_IMPOSSIBLE)
    for emission, is_running in zip(unstack(emissions), unstack(running)):
        behind = pad(paths, (2, 0), value=_IMPOSSIBLE)
        arrivals = stack([paths, narrow(behind, 1, 1, count), narrow(behind, 1, 0, count) + skip])
        paths = where(is_running, _log_sum(arrivals) + emission, paths)
    ends = expand_dims(lengths * 2, 1) + positions(logs, 2)
    return _log_sum(moveaxis(take_along_axis(pad(paths, (1, 0), value=_IMPOSSIBLE), ends), 1, 0))


@overridable
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Tensor | Sequence[int],
    target_lengths: Tensor | Sequence[int],
    blank: int = 0,
    reduction: Reduction = "mean",
    zero_infinity: bool = False,
) -> Tensor:
    """Return the negative log likelihood of `targets`, over all alignments with the steps.

    `log_probs` is (steps, [batch,] classes), from `log_softmax`: as in torch, its gradient is that
    of the logits. `targets` is (batch, longest), or all samples in one line. The mean divides each
    loss by the length of its target.
    """
    dtype, (logs,) = widened("ctc_loss", log_probs)
    require_axes("ctc_loss", logs, "(steps, [batch,] classes)", 2, 3)
    single = logs.ndim == 2
    logs = expand_dims(logs, 1) if single else logs
    steps, batch, classes = [known(size) for size in logs.shape]
    if 0 in logs.shape or not 0 <= blank < classes:
        raise ValueError(
            f"the scores {tuple(logs.shape)} must not be empty, and hold class {blank}"
        )
    require_axes("ctc_loss", targets, "targets of shape (batch, longest) or (total,)", 1, 2)
    targets = to_device(rounded(targets, "int64"), device_of(logs))
    listed = _lengths("target_lengths", target_lengths, batch, targets.shape[-1])
    if targets.shape[0] != (batch if targets.ndim == 2 else sum(listed)):
        raise ValueError(f"targets of shape {tuple(targets.shape)} do not fit the lengths {listed}")
    lengths = _beside(logs, listed)
    states = _states(targets, lengths, max(listed), blank)
    require_in_range(states, 0, classes)
    durations = _beside(logs, _lengths("input_lengths", input_lengths, batch, steps))
    running = reshape(positions(logs, steps), (steps, 1, 1)) < expand_dims(durations, 1)
    losses = -_log_likelihoods(logs, states, running, lengths)
    impossible = losses > -_IMPOSSIBLE / 2
    if requires_grad(logs):
        mass = reductions.sum(exp(where(running, logs, _IMPOSSIBLE)), axis=(0, 2))
        losses = losses + (mass - detach(mass))  # worth nothing, but for its gradient
    if zero_infinity:
        losses = where(impossible, 0, losses)
    else:
        losses = losses * where(impossible, constant(losses, math.inf), 1)
    if reduction == "mean":
        losses = divide(losses, rounded(clip(lengths, 1), dtype_name(losses)))
    return reduced(reshape(losses, ()) if single else losses, reduction, dtype)
