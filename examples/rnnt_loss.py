"""The RNN transducer loss as a custom operation, written once for both frameworks.

A path starts at frame 0 with no symbols emitted, and ends when all frames and symbols are used.
The loss is minus the log of the summed probability of all paths. There are three lattices:

- regular: a blank moves to the next frame, and a symbol stays on its frame;
- modified: a symbol also moves to the next frame;
- constrained: as modified, and a symbol also pays that frame's blank in the new context.
"""

import math

import compat
from compat.nn import functional

NEVER = -math.inf


def shifted(x, by):
    """Move the last axis forwards or backwards by one, filling with `NEVER`."""
    edge = compat.full_like(x[..., :1], NEVER)
    return (
        compat.concat([edge, x], axis=-1)[..., :-1]
        if by > 0
        else compat.concat([x, edge], axis=-1)[..., 1:]
    )


def places(x, count):
    return compat.arange(count, device=compat.device_of(x))


def sheared(x, rows, direction):
    """Return `y[:, n, s] = x[:, n - direction * s, s]` for `n < rows`, and `NEVER` outside."""
    sources = places(x, rows)[:, None] - direction * places(x, x.shape[2])
    picked = compat.take_along_axis(x, compat.clip(sources, 0, x.shape[1] - 1)[None], axis=1)
    return compat.where((sources >= 0) & (sources < x.shape[1]), picked, NEVER)


class LatticeSum(compat.autograd.Function):
    """The log-sum over paths in a lattice where each step goes to the next row.

    From `[b, n, s]` a path either stays in column `s` or rises to `s + 1`. It ends at
    `[b, last_rows[b], last_columns[b]]`. Each arc's share of the total is also its gradient.
    """

    @staticmethod
    def forward(ctx, rise, stay, last_rows, last_columns):
        columns = places(stay, stay.shape[2])
        arcs = list(zip(compat.unstack(rise, axis=1), compat.unstack(stay, axis=1), strict=True))
        nowhere = compat.full_like(stay[:, 0], NEVER)

        alphas = [compat.where(columns == 0, 0, nowhere)]
        for up, level in arcs[:-1]:
            alphas.append(compat.logaddexp(alphas[-1] + level, shifted(alphas[-1] + up, 1)))

        def with_ends(beta, row):
            at_end = (last_rows[:, None] == row) & (last_columns[:, None] == columns)
            return compat.where(at_end, 0, beta)

        betas = [with_ends(nowhere, len(arcs))]
        for row, (up, level) in reversed(list(enumerate(arcs))):
            beta = compat.logaddexp(level + betas[-1], up + shifted(betas[-1], -1))
            betas.append(with_ends(beta, row))

        total = betas.pop()[:, 0]
        # With no path at all, every share is 0.
        before = (
            compat.stack(alphas, axis=1)
            - compat.where(compat.isinf(total), 0, total)[:, None, None]
        )
        after = compat.stack(betas[::-1], axis=1)
        logs = (before + rise + shifted(after, -1), before + stay + after)
        shares = [compat.where(compat.isinf(log), 0, compat.exp(log)) for log in logs]
        ctx.save_for_backward(*shares)
        ctx.mark_non_differentiable(*shares)
        return total, *shares

    @staticmethod
    def backward(ctx, gradient, *_):
        return *(gradient[:, None, None] * share for share in ctx.saved_tensors), None, None


def rnnt_loss(
    logits,
    symbols,
    blank,
    frame_lengths,
    symbol_lengths,
    rnnt_type="regular",
    reduction="mean",
    return_grad=False,
):
    """Return the transducer loss, which can be differentiated once.

    Args:
        logits: (B, T, S + 1, C), not yet normalised.
        symbols: (B, S) integers. Those past a sequence's length are ignored.
        blank: the class of the blank.
        frame_lengths: (B,) integers from 1 to T.
        symbol_lengths: (B,) integers from 0 to S.
        rnnt_type: "regular", "modified" or "constrained".
        reduction: "none", "sum", or "mean" over the batch.
        return_grad: also return how much of the probability passes through each arc, as
            `(loss, (symbol_occupancy, blank_occupancy))`, of shapes (B, T, S) and (B, T, S + 1).
    """
    if rnnt_type not in ("regular", "modified", "constrained") or reduction not in (
        "none",
        "sum",
        "mean",
    ):
        raise ValueError(f"unknown rnnt_type {rnnt_type!r} or reduction {reduction!r}")
    device = compat.device_of(logits)
    symbols, frame_lengths, symbol_lengths = (
        compat.asarray(x, dtype="int64", device=device)
        for x in (symbols, frame_lengths, symbol_lengths)
    )
    batch, frames, columns, _ = logits.shape
    shapes = [tuple(x.shape) for x in (symbols, frame_lengths, symbol_lengths)]
    if shapes != [(batch, columns - 1), (batch,), (batch,)]:
        raise ValueError(
            f"symbols and lengths of shapes {shapes} do not fit logits of {tuple(logits.shape)}"
        )
    if compat.any(
        (frame_lengths < 1)
        | (frame_lengths > frames)
        | (symbol_lengths < 0)
        | (symbol_lengths >= columns)
    ):
        raise ValueError(
            f"lengths must be from 1 to {frames} frames, and from 0 to {columns - 1} symbols"
        )

    in_time = (places(logits, frames) < frame_lengths[:, None])[:, :, None]
    remaining = (symbol_lengths[:, None] - places(logits, columns))[:, None, :]
    # Padding may hold anything, NaN included, so it is replaced before it is read.
    used = in_time & (remaining >= 0)
    scores = functional.log_softmax(compat.where(used[..., None], logits, 0), -1)
    wanted = compat.where(remaining > 0, compat.pad(symbols, [(0, 0), (0, 1)])[:, None, :], blank)
    rise = compat.squeeze(compat.take_along_axis(scores, wanted[..., None]), -1)
    stay = scores[..., blank]
    if rnnt_type == "constrained":
        rise = rise + shifted(stay, -1)
    rise, stay = (
        compat.where(in_time & (remaining > 0), rise, NEVER),
        compat.where(used, stay, NEVER),
    )

    if rnnt_type == "regular":
        # Along the diagonals t + s, a symbol moves to the next row too.
        rise, stay = (sheared(x, frames + columns - 1, 1) for x in (rise, stay))
        total, *shares = LatticeSum.apply(
            rise, stay, frame_lengths + symbol_lengths, symbol_lengths
        )
        shares = [sheared(share, frames, -1) for share in shares]
    else:
        total, *shares = LatticeSum.apply(rise, stay, frame_lengths, symbol_lengths)

    loss = {"none": compat.positive, "sum": compat.sum, "mean": compat.mean}[reduction](-total)
    if not return_grad:
        return loss
    by_symbol, by_blank = shares
    return loss, (by_symbol[..., :-1], by_blank)


def main():
    generator = compat.Generator(0)
    logits = compat.randn((2, 20, 6, 10), generator=generator, requires_grad=True)
    symbols = compat.randint(1, 10, (2, 5), generator=generator)
    for rnnt_type in ("regular", "modified", "constrained"):
        loss = rnnt_loss(logits, symbols, 0, [20, 14], [5, 3], rnnt_type)
        (gradient,) = compat.grad(loss, logits)
        size = compat.linalg.vector_norm(gradient)
        print(f"{rnnt_type:12} loss {loss.item():.3f}  gradient norm {size.item():.3f}")


if __name__ == "__main__":
    main()
