"""Functions that return random tensors."""

from __future__ import annotations

from typing import Any

from compat._grad.flags import detach, set_requires_grad
from compat._ops import creation, random
from compat._ops.checks import as_ints, broadcast_shapes
from compat._ops.conversion import contiguous
from compat._ops.datatypes import astype
from compat._ops.derivatives import with_rule
from compat._ops.elementwise import add, multiply
from compat._ops.promotion import constant
from compat._ops.random import draws, samplers
from compat._ops.shapes import broadcast_to, permute_dims
from compat._registry.dispatch import is_tensor, require_tensor
from compat._typing import DeviceLike, DType, Tensor
from compat.torch import _checked_draws as checked
from compat.torch._checked_draws import Source
from compat.torch._functions.creation import require_strided
from compat.torch._sizes import sizes_from
from compat.torch._table import _into, export
from compat.torch._types import memory_format as formats


def _blank(
    size: Any,
    dtype: DType = None,
    *,
    layout: object = None,
    device: DeviceLike = None,
    pin_memory: bool = False,
) -> Tensor:
    require_strided(layout)
    return creation.empty(as_ints(size), dtype=dtype, device=device)


def _blank_like(
    x: Tensor,
    *,
    dtype: DType = None,
    layout: object = None,
    device: DeviceLike = None,
    pin_memory: bool = False,
    memory_format: object = None,
) -> Tensor:
    """Return a tensor laid out as `empty_like` is in torch, for that orders the draws."""
    require_tensor(x)
    require_strided(layout)
    order = draws.memory_order(x) if memory_format in (None, formats.preserve_format) else []
    if dtype is None and device is None and order == sorted(order):
        return x if draws.is_contiguous(x) else constant(x, 0, x.shape)
    order = order or list(range(x.ndim))
    with_order = creation.empty_like(permute_dims(detach(x), order), dtype=dtype, device=device)
    return permute_dims(contiguous(with_order), [order.index(axis) for axis in range(x.ndim)])


def _leaf(x: Tensor, requires_grad: bool) -> Tensor:
    return set_requires_grad(x) if requires_grad else x


def _blank_for(out: Tensor | None, size: Any, options: dict[str, Any]) -> Tensor:
    """The dtype of `out` decides how many bits are drawn, so casting afterwards would not do."""
    if out is not None and options.get("dtype") is None:
        options = {**options, "dtype": out.dtype}
    return _blank(size, **options)


@export()
def rand(
    *sizes: Any,
    size: Any = None,
    generator: Source = None,
    out: Tensor | None = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    like = _blank_for(out, sizes_from(sizes, size), options)
    checked.require_floating("rand", like, or_complex=True)
    x = draws.uniform(like, 0, 1, generator)
    return _leaf(x if out is None else _into(out, x), requires_grad)


@export()
def randn(
    *sizes: Any,
    size: Any = None,
    generator: Source = None,
    out: Tensor | None = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    x = checked.normal(_blank_for(out, sizes_from(sizes, size), options), 0, 1, generator)
    return _leaf(x if out is None else _into(out, x), requires_grad)


@export()
def randint(
    *bounds_and_size: Any,
    generator: Source = None,
    dtype: DType = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    low, high, size = checked.read_bounds(bounds_and_size, ("low", "high", "size"), options)
    if not isinstance(size, (tuple, list)):
        raise TypeError(f"randint takes its size as a sequence such as (3,), not {size!r}")
    like = _blank(size, "int64" if dtype is None else dtype, **options)
    return _leaf(checked.integers(like, low, high, generator), requires_grad)


@export()
def randperm(
    n: int,
    *,
    generator: Source = None,
    dtype: DType = None,
    device: DeviceLike = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    like = _blank((), "int64" if dtype is None else dtype, **options)
    count, most = checked.whole(n), checked.whole_numbers(like)[1]
    checked.require(0 <= count <= most + 1, f"randperm needs n from 0 to {most + 1}", count)
    order = random.randperm(count, device=device, generator=generator)
    return _leaf(astype(order, like.dtype, copy=False), requires_grad)


@export()
def rand_like(
    input: Tensor, *, generator: Source = None, requires_grad: bool = False, **options: Any
) -> Tensor:
    like = _blank_like(input, **options)
    checked.require_floating("rand_like", like, or_complex=True)
    return _leaf(draws.uniform(like, 0, 1, generator), requires_grad)


@export()
def randn_like(
    input: Tensor, *, generator: Source = None, requires_grad: bool = False, **options: Any
) -> Tensor:
    return _leaf(checked.normal(_blank_like(input, **options), 0, 1, generator), requires_grad)


@export()
def randint_like(
    input: Tensor,
    *bounds: Any,
    generator: Source = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    low, high = checked.read_bounds(bounds, ("low", "high"), options)
    return _leaf(
        checked.integers(_blank_like(input, **options), low, high, generator), requires_grad
    )


@export()
def normal(
    mean: Any,
    std: Any = 1.0,
    size: Any = None,
    *,
    generator: Source = None,
    requires_grad: bool = False,
    **options: Any,
) -> Tensor:
    """Draw around `mean`. No gradient flows: for one, write `mean + std * randn_like(std)`."""
    tensors = [x for x in (mean, std) if is_tensor(x)]
    if size is not None:
        x = checked.normal(_blank(size, **options), float(mean), float(std), generator)
        return _leaf(x, requires_grad)
    if not tensors or options:
        raise TypeError("normal takes a tensor as mean or std, or else two numbers and a size")
    like = constant(tensors[0], 0, broadcast_shapes(*[x.shape for x in tensors]))
    mean = astype(detach(mean), like.dtype) if is_tensor(mean) else mean
    if not is_tensor(std):
        return _without_gradient(add(checked.normal(like, 0, std, generator), mean), *tensors)
    checked.require_floating("normal's std", std)
    checked.require_within("a normal distribution needs std >= 0", std, 0)
    x = add(multiply(checked.normal(like, 0, 1, generator), astype(detach(std), like.dtype)), mean)
    return _without_gradient(x, *tensors)


def _without_gradient(x: Tensor, *parameters: Tensor) -> Tensor:
    """Join a draw to its parameters with gradients of zero, as torch does."""

    def zeros(gradient: Tensor, result: Tensor, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple([creation.zeros_like(parameter) for parameter in inputs])

    return with_rule(lambda *inputs: x, zeros)(*parameters)


@export()
def bernoulli(input: Tensor, p: float | None = None, *, generator: Source = None) -> Tensor:
    like = _blank_like(input, memory_format=formats.contiguous_format)
    return _without_gradient(checked.bernoulli(like, input if p is None else p, generator), input)


@export()
def multinomial(
    input: Tensor, num_samples: int, replacement: bool = False, *, generator: Source = None
) -> Tensor:
    return samplers.multinomial(input, checked.whole(num_samples), replacement, generator)


@export()
def poisson(input: Tensor, generator: Source = None) -> Tensor:
    checked.require_floating("poisson", input)
    checked.require_within("poisson needs rates >= 0", input, 0)
    return _without_gradient(samplers.poisson(input, generator), input)


@export()
def binomial(count: Tensor, prob: Tensor, generator: Source = None) -> Tensor:
    names = checked.require_floating("binomial", count), checked.require_floating("binomial", prob)
    checked.require(names[0] == names[1], "binomial needs count and prob of one dtype", *names)
    shape = broadcast_shapes(count.shape, prob.shape)
    return samplers.binomial(broadcast_to(count, shape), broadcast_to(prob, shape), generator)
