"""What an adapter provides for writing in place, through views, with gradients."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias

from compat._typing import Tensor

Replace: TypeAlias = Callable[[Tensor, Callable[[Tensor], Tensor], Tensor], Tensor]
"""Takes a tensor, a function that gives a view of it, and values. Returns a changed copy."""


class Aliasing(Protocol):
    """With torch's meanings: a write is seen by every view, and recorded for gradients."""

    def viewed(
        self, function: Callable[..., Any], x: Tensor, args: Any, kwargs: Any, always: bool, /
    ) -> Any:
        """Return `function(x, *args, **kwargs)`, a view or a tuple of views.

        Unless `always`, it is a view only where no copy is needed, as with `reshape`.
        """

    def detached(self, x: Tensor, counts_writes: bool, /) -> Tensor:
        """Return an alias with no graph. A backward pass notices its writes if they count."""

    def shared_array(self, x: Tensor, /) -> Any:
        """Return the memory of `x` as a NumPy array. It is on the CPU, and not bfloat16."""

    def shared_tensor(self, array: Any, /) -> Tensor:
        """Return a CPU tensor in the memory of a writable array whose strides are positive."""

    def shares_memory(self, x: Tensor, other: Tensor, /) -> bool: ...
    def is_contiguous(self, x: Tensor, /) -> bool: ...
    def storage_bytes(self, x: Tensor, /) -> int: ...
    def base_of(self, x: Tensor, /) -> Tensor | None: ...
    def before_write(self, x: Tensor, /) -> Tensor:
        """Return `x` in a form that a backward pass can still read after a write to `x`."""

    def write(self, x: Tensor, value: Tensor, fresh: bool, replace: Replace, /) -> None:
        """`value` has the shape, dtype and device of `x`. If `fresh`, nothing else holds it."""

    def after_writes(self, tensors: Sequence[Tensor], /) -> None:
        """Have the views of these tensors show what a kernel has written into them."""

    def become(self, x: Tensor, change: Callable[[Tensor], Tensor], /) -> None:
        """Turn `x` itself into what `change` makes of it: a view, or a tensor with no graph."""

    def as_class(self, view: Tensor, cls: type[Any], /) -> Tensor:
        """Return what takes the place of a new view, as an instance of a native subclass."""

    def link_copies(self, pairs: Sequence[tuple[Tensor, Tensor]], /) -> None:
        """Given tensors and their deep copies, have those share memory as the originals do."""

    def set_data(self, x: Tensor, data: Tensor, /) -> None:
        """Have `x` use the memory, shape and dtype of `data`, and keep its place in the graph."""
