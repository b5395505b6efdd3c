"""Subscripts, and the methods that change a tensor or alias it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from compat._grad.flags import requires_grad
from compat._ops import aliasing, subscripts
from compat._ops.checks import as_shape, count_of, known
from compat._ops.conversion import asarray, to_numpy
from compat._ops.copying import positive
from compat._ops.shapes import reshape
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import Tensor
from compat.torch._sizes import sizes_from
from compat.torch._table import METHODS, attribute, export, method

method(name="__getitem__")(subscripts.get_item)
method(name="__setitem__")(subscripts.set_item)


@method(name="__iter__")
def rows(self: Tensor) -> Iterator[Tensor]:
    if not self.ndim:
        raise TypeError("iteration over a 0-d tensor")
    return (subscripts.get_item(self, row) for row in range(known(self.shape[0])))


@method(name="__contains__")
def contains(self: Tensor, element: Any) -> bool:
    return bool(METHODS["any"](METHODS["__eq__"](self, element)))


@method()
def index_put_(
    self: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False
) -> Tensor:
    """Write or add `values` at `indices`, which has a tensor for each of the leading axes."""
    subscripts.index_put(self, indices, values, accumulate)
    return self


@export()
def index_put(
    input: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False
) -> Tensor:
    """As `index_put_`, on a copy."""
    return index_put_(positive(input), indices, values, accumulate)


@method()
def copy_(self: Tensor, src: Any, non_blocking: bool = False) -> Tensor:
    """Write `src` into this tensor, broadcast, cast and moved to fit."""
    return aliasing.write(self, src)


@method()
def fill_(self: Tensor, value: Any) -> Tensor:
    """Set every element to a number, or to a tensor with no axes."""
    if is_tensor(value) and value.ndim:
        raise ValueError(f"fill_ takes a tensor with no axes, not {tuple(value.shape)}. Use copy_.")
    return aliasing.write(self, value)


@export()
def fill(input: Tensor, value: Any) -> Tensor:
    """As `fill_`, on a copy."""
    return fill_(positive(input), value)


@export()
def zero_(input: Tensor) -> Tensor:
    """Set every element to 0."""
    return aliasing.write(input, 0)


@method()
def apply_(self: Tensor, callable: Any) -> Tensor:
    """Replace each element by what a Python function makes of it."""
    if requires_grad(self):
        raise RuntimeError("apply_ records no gradient. Use x.detach().apply_(...).")
    changed = [callable(number) for number in to_numpy(self).ravel().tolist()]
    return aliasing.write(self, reshape(asarray(changed, dtype=self.dtype), tuple(self.shape)))


@export()
def detach(input: Tensor) -> Tensor:
    """Return a tensor with the same memory and no graph."""
    return adapter_of(input).aliasing.detached(input, True)


@method()
def detach_(self: Tensor) -> Tensor:
    """Cut this tensor from its graph."""
    adapter = adapter_of(self)
    if adapter.aliasing.base_of(self) is not None:
        raise RuntimeError("a view cannot be detached in place. Use detach() instead.")
    if self.is_leaf:
        adapter.grad.set_requires_grad(self, False)
        return self
    return aliasing.become(self, detach)


@attribute()
def data(self: Tensor) -> Tensor:
    """As `detach`, but a backward pass does not notice a write to it."""
    return adapter_of(self).aliasing.detached(self, False)


@data.setter
def _set_data(self: Tensor, value: Tensor) -> None:
    if not is_tensor(value):
        raise TypeError(f"a tensor's data must be a tensor, not a {type(value).__name__}")
    if requires_grad(self) and not ("float" in str(value.dtype) or "complex" in str(value.dtype)):
        raise RuntimeError("the data of a tensor that requires grad must be floating or complex")
    adapter_of(self).aliasing.set_data(self, value)


@attribute(name="_base")
def base(self: Tensor) -> Tensor | None:
    return adapter_of(self).aliasing.base_of(self)


@method(name="_is_view")
def is_view(self: Tensor) -> bool:
    return adapter_of(self).aliasing.base_of(self) is not None


@attribute(name="_version")
def version(self: Tensor) -> int:
    return adapter_of(self).graph.version(self)


@method()
def set_(self: Tensor, source: Tensor | None = None) -> Tensor:
    """Have this tensor use the memory and shape of `source`, or be empty."""
    empty = subscripts.get_item(reshape(self, (count_of(self.shape),)), slice(0))
    adapter_of(self).aliasing.set_data(self, empty if source is None else source)
    return self


@method()
def resize_(self: Tensor, *sizes: Any, size: Any = None, memory_format: Any = None) -> Tensor:
    """Change the shape in place, keeping as many of the first values as fit."""
    aliasing.resize(self, as_shape(sizes_from(sizes, size)))
    return self


@export()
def resize_as_(input: Tensor, the_template: Tensor, *, memory_format: Any = None) -> Tensor:
    """As `resize_`, to the shape of another tensor."""
    return resize_(input, tuple(the_template.shape))
