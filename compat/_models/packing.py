"""Batches of sequences of different lengths: padded to the longest, or packed without padding."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from compat._devices.placement import device_of, to_device
from compat._dtypes import dtype_name
from compat._models.casting import read_arguments
from compat._ops.checks import one_of
from compat._ops.conversion import from_array_in, to_numpy
from compat._ops.datatypes import astype
from compat._ops.indexing import take
from compat._ops.promotion import constant
from compat._ops.shapes import concat, moveaxis, reshape, stack, unstack
from compat._ops.sorting import argsort
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import DeviceLike, DType, Tensor


class _Fields(NamedTuple):
    data: Tensor
    batch_sizes: Tensor
    sorted_indices: Tensor | None
    unsorted_indices: Tensor | None


class PackedSequence(_Fields):
    """The rows of each time step in turn, longest sequence first. `pack_sequence` makes one."""

    def __new__(
        cls,
        data: Tensor,
        batch_sizes: Tensor = None,
        sorted_indices: Tensor | None = None,
        unsorted_indices: Tensor | None = None,
    ) -> PackedSequence:
        if batch_sizes is None:
            data, batch_sizes, *_ = data
        if unsorted_indices is None:
            unsorted_indices = invert_permutation(sorted_indices)
        return super().__new__(cls, data, batch_sizes, sorted_indices, unsorted_indices)

    def to(
        self, *args: Any, device: DeviceLike = None, dtype: DType = None, non_blocking: bool = False
    ) -> PackedSequence:
        """Return it with `data` moved or cast. `batch_sizes` stays on the CPU."""
        device, dtype, non_blocking = read_arguments(args, device, dtype, non_blocking)
        data = self.data if dtype is None else astype(self.data, dtype, copy=False)
        moved = [data, self.sorted_indices, self.unsorted_indices]
        if device is not None:
            moved = to_device(moved, device, non_blocking=non_blocking)
        return type(self)(moved[0], self.batch_sizes, *moved[1:])

    def cpu(self) -> PackedSequence:
        """Return it on the CPU."""
        return self.to("cpu")

    def cuda(self) -> PackedSequence:
        """Return it on the current CUDA device."""
        return self.to("cuda")

    def double(self) -> PackedSequence:
        """Return it in float64."""
        return self.to(dtype="float64")

    def float(self) -> PackedSequence:
        """Return it in float32."""
        return self.to(dtype="float32")


def invert_permutation(permutation: Tensor | None) -> Tensor | None:
    """Return the order that undoes `permutation`."""
    return None if permutation is None else argsort(permutation)


def _beside(x: Tensor, indices: Any) -> Tensor:
    return to_device(from_array_in(adapter_of(x), indices.astype("int64")), device_of(x))


def pack_padded_sequence(
    input: Tensor,
    lengths: Tensor | Sequence[int],
    batch_first: bool = False,
    enforce_sorted: bool = True,
) -> PackedSequence:
    """Pack (time, batch, ...), keeping `lengths[i]` steps of sequence `i`.

    With `enforce_sorted` the lengths must already fall from the longest.
    """
    import numpy as np

    x = moveaxis(input, 0, 1) if batch_first else input
    time, batch, *rest = x.shape
    counts = (
        to_numpy(lengths) if is_tensor(lengths) else np.array([int(n) for n in lengths])
    ).astype("int64")
    if counts.shape != (batch,) or not batch or not 0 < counts.min() <= counts.max() <= time:
        raise RuntimeError(f"lengths must be {batch} numbers from 1 to {time}, not {counts}")
    if enforce_sorted and (np.diff(counts) > 0).any():
        raise RuntimeError("lengths must fall from the longest. Or pass enforce_sorted=False.")
    order = np.argsort(-counts, kind="stable")
    is_running = np.arange(counts.max())[:, None] < counts[order]
    steps, ranks = np.nonzero(is_running)
    rows = _beside(x, steps * batch + order[ranks])
    data = take(reshape(x, (time * batch, *rest)), rows, axis=0)
    sizes = from_array_in(adapter_of(x), is_running.sum(axis=1, dtype="int64"))
    return PackedSequence(data, sizes, None if enforce_sorted else _beside(x, order))


def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Return the padded batch, in the order that it was packed from, and its lengths."""
    import numpy as np

    data, sizes = sequence.data, to_numpy(sequence.batch_sizes)
    time = len(sizes) if total_length is None else total_length
    if time < len(sizes):
        raise ValueError(f"total_length is {time}, and the longest sequence has {len(sizes)} steps")
    is_running = np.arange(sizes[0]) < np.pad(sizes, (0, time - len(sizes)))[:, None]
    rows = np.full(is_running.shape, data.shape[0])
    rows[is_running] = np.arange(data.shape[0])
    if sequence.unsorted_indices is not None:
        rows = rows[:, to_numpy(sequence.unsorted_indices)]
    lengths = from_array_in(adapter_of(data), (rows < data.shape[0]).sum(axis=0, dtype="int64"))
    rows = rows.T if batch_first else rows
    source = concat([data, _padding(data, 1, padding_value)])
    padded = take(source, _beside(data, rows.reshape(-1)), axis=0)
    return reshape(padded, (*rows.shape, *data.shape[1:])), lengths


def _padding(x: Tensor, rows: int, value: float) -> Tensor:
    is_floating = dtype_name(x.dtype).startswith(("float", "bfloat", "complex"))
    whole = bool if dtype_name(x.dtype) == "bool" else int
    return constant(x, value if is_floating else whole(value), (rows, *x.shape[1:]))


def pad_sequence(
    sequences: Iterable[Tensor],
    batch_first: bool = False,
    padding_value: float = 0.0,
    padding_side: Literal["right", "left"] = "right",
) -> Tensor:
    """Stack tensors of shape (length, ...), each padded to the longest.

    >>> compat.nn.utils.rnn.pad_sequence([compat.arange(3), compat.arange(1)], True, -1).tolist()
    [[0, 1, 2], [0, -1, -1]]
    """
    one_of("padding_side", padding_side, ("right", "left"))
    given = list(unstack(sequences) if is_tensor(sequences) else sequences)
    if not given:
        raise RuntimeError("pad_sequence needs at least one sequence")
    longest, padded = max(x.shape[0] for x in given), []
    for x in given:
        x = astype(x, given[0].dtype, copy=False)
        parts = [x, _padding(x, longest - x.shape[0], padding_value)]
        padded.append(concat(parts if padding_side == "right" else parts[::-1]))
    return stack(padded, axis=0 if batch_first else 1)


def unpad_sequence(
    padded_sequences: Tensor, lengths: Tensor, batch_first: bool = False
) -> list[Tensor]:
    """Return each sequence of a padded batch, cut to its length."""
    rows = unstack(padded_sequences, axis=0 if batch_first else 1)
    return [x[: int(length)] for x, length in zip(rows, lengths, strict=True)]


def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """Pack tensors of shape (length, ...)."""
    lengths = [x.shape[0] for x in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, enforce_sorted=enforce_sorted)


def unpack_sequence(packed_sequences: PackedSequence) -> list[Tensor]:
    """Return the tensors that `pack_sequence` took."""
    return unpad_sequence(*pad_packed_sequence(packed_sequences, True), batch_first=True)
