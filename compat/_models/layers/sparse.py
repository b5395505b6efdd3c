"""Tables of vectors. Their gradients are dense."""

from __future__ import annotations

from typing import Any, Literal

from compat._errors import UnsupportedError
from compat._grad.flags import detach
from compat._models import initializers as init
from compat._models.layers.weights import new_parameter
from compat._models.module import Module, settings_of
from compat._models.parameter import Parameter
from compat._ops import nn as F
from compat._ops.conversion import assign
from compat._ops.indexing import put_along_axis
from compat._ops.promotion import constant
from compat._typing import DeviceLike, DType, Shape, Tensor


class _Table(Module):
    weight: Tensor
    padding_idx: int | None
    # For the pickles of a release without these settings.
    max_norm: float | None = None
    norm_type = 2.0
    scale_grad_by_freq = sparse = False

    def _compat_add_table(
        self,
        shape: tuple[int, int],
        padding_idx: int | None,
        given: Tensor | None,
        device: DeviceLike,
        dtype: DType,
        trained: bool = True,
    ) -> None:
        if self.sparse:
            raise UnsupportedError("sparse gradients are not portable. Leave out sparse=True.")
        if padding_idx is not None and not -shape[0] <= padding_idx < shape[0]:
            raise ValueError(f"padding_idx {padding_idx} is out of range for {shape[0]} rows")
        if given is not None and tuple(given.shape) != shape:
            raise ValueError(f"the table must have the shape {shape}, not {tuple(given.shape)}")
        self.num_embeddings, self.embedding_dim = shape
        self.padding_idx = None if padding_idx is None else padding_idx % shape[0]
        data = new_parameter(shape, device, dtype) if given is None else given
        self.weight = Parameter(data, trained)
        if given is None:
            self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw the table from the standard normal distribution."""
        init.normal_(self.weight)
        self._fill_padding_idx_with_zero()

    def _fill_padding_idx_with_zero(self) -> None:
        if self.padding_idx is not None:
            table, row = detach(self.weight), (1, self.embedding_dim)
            places = constant(table, self.padding_idx, row, "int64")
            assign(self.weight, put_along_axis(table, places, constant(table, 0, row), axis=0))

    def _compat_settings(self, **usual: object) -> str:
        unusual = [name for name, value in usual.items() if getattr(self, name) != value]
        sizes = f"{self.num_embeddings}, {self.embedding_dim}"
        return f"{sizes}, {settings_of(self, *unusual)}" if unusual else sizes


def _shape_of_table(embeddings: Tensor) -> Shape:
    if embeddings.ndim != 2:
        raise ValueError(f"a table has 2 axes, not the shape {tuple(embeddings.shape)}")
    return tuple(embeddings.shape)


class Embedding(_Table):
    """A table of vectors. Row `padding_idx` starts as zeros, and gets no gradient.

    >>> compat.nn.Embedding(10, 2, padding_idx=0)(compat.asarray([0])).tolist()
    [[0.0, 0.0]]
    """

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        *args: Any,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        device, dtype = *args, *(device, dtype)[len(args) :]  # torch takes them by position too
        self.max_norm, self.norm_type = max_norm, norm_type
        self.scale_grad_by_freq, self.sparse = scale_grad_by_freq, sparse
        shape = num_embeddings, embedding_dim
        self._compat_add_table(shape, padding_idx, _weight, device, dtype, not _freeze)

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
    ) -> Embedding:
        """Return a layer whose table is `embeddings`, which it trains unless `freeze`."""
        rows, width = _shape_of_table(embeddings)
        settings = padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse
        return cls(rows, width, *settings, _weight=embeddings, _freeze=freeze)

    def forward(self, input: Tensor) -> Tensor:
        return F.embedding(
            input,
            self.weight,
            self.padding_idx,
            self.max_norm,
            self.norm_type,
            self.scale_grad_by_freq,
        )

    def extra_repr(self) -> str:
        return self._compat_settings(
            padding_idx=None, max_norm=None, norm_type=2, scale_grad_by_freq=False
        )


class EmbeddingBag(_Table):
    """Looks up bags of rows, and gives the sum, mean or maximum of each."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: Literal["sum", "mean", "max"] = "mean",
        sparse: bool = False,
        _weight: Tensor | None = None,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        self.max_norm, self.norm_type = max_norm, norm_type
        self.scale_grad_by_freq, self.sparse = scale_grad_by_freq, sparse
        self.mode, self.include_last_offset = mode, include_last_offset
        self._compat_add_table((num_embeddings, embedding_dim), padding_idx, _weight, device, dtype)

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: Literal["sum", "mean", "max"] = "mean",
        sparse: bool = False,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
    ) -> EmbeddingBag:
        """Return a layer whose table is `embeddings`, which it trains unless `freeze`."""
        rows, width = _shape_of_table(embeddings)
        settings = max_norm, norm_type, scale_grad_by_freq, mode, sparse
        made = cls(rows, width, *settings, embeddings, include_last_offset, padding_idx)
        return made.requires_grad_(not freeze)

    def forward(
        self, input: Tensor, offsets: Tensor | None = None, per_sample_weights: Tensor | None = None
    ) -> Tensor:
        return F.embedding_bag(
            input,
            self.weight,
            offsets,
            self.max_norm,
            self.norm_type,
            self.scale_grad_by_freq,
            self.mode,
            self.sparse,
            per_sample_weights,
            self.include_last_offset,
            self.padding_idx,
        )

    def extra_repr(self) -> str:
        text = self._compat_settings(max_norm=None, norm_type=2, scale_grad_by_freq=False)
        text += f", mode={self.mode!r}"
        return text if self.padding_idx is None else f"{text}, padding_idx={self.padding_idx}"
