"""Draws from the other distributions. As in `draws`, a result is like the first argument."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from compat._devices.placement import device_of, to_device
from compat._dtypes import name_of
from compat._grad.flags import detach
from compat._ops import elementwise
from compat._ops.conversion import from_array_in, to_numpy
from compat._ops.datatypes import astype, finfo
from compat._ops.promotion import ONLY_FLOATING, dtype_in
from compat._ops.random import draws, rejection
from compat._ops.random.generators import AnyGenerator
from compat._ops.random.streams import TorchStream
from compat._ops.reductions import argmax
from compat._ops.rounding import ceil
from compat._ops.selection import clip
from compat._ops.sorting import topk
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor

if TYPE_CHECKING:
    from compat._ops.random.streams import Array


def _unit(like: Tensor, generator: AnyGenerator | None) -> Tensor:
    """Draw from (0, 1), as finely as the device can. 0 would become an infinity."""
    if draws.is_on_cpu(like):
        return clip(draws.uniform(like, 0, 1, generator, "float64"), min=2.0**-54)
    return clip(draws.uniform(like, 0, 1, generator, "float32"), min=2.0**-25)


@overridable
def exponential(like: Tensor, rate: float, generator: AnyGenerator | None) -> Tensor:
    return astype(elementwise.log1p(-_unit(like, generator)) * (-1 / rate), like.dtype)


@overridable
def cauchy(like: Tensor, median: float, scale: float, generator: AnyGenerator | None) -> Tensor:
    angle = (_unit(like, generator) - 0.5) * math.pi
    return astype(elementwise.tan(angle) * float(scale) + float(median), like.dtype)


@overridable
def geometric(like: Tensor, p: float, generator: AnyGenerator | None) -> Tensor:
    trials = elementwise.log(_unit(like, generator)) * (1 / math.log1p(-p))
    return astype(ceil(trials), like.dtype)


@overridable
def log_normal(like: Tensor, mean: float, std: float, generator: AnyGenerator | None) -> Tensor:
    import numpy as np

    stream = draws.stream_for(like, generator)
    if isinstance(stream, TorchStream):
        return draws.filled(np.exp(stream.normal_in_pairs(draws.size_of(like), mean, std)), like)
    return elementwise.exp(draws.normal(like, mean, std, generator))


@overridable
def bernoulli_each(like: Tensor, p: Tensor, generator: AnyGenerator | None) -> Tensor:
    """Draw 1 with the probability in `p`, which broadcasts to `like`."""
    drawn = "float64" if name_of(adapter_of(p), p) == "float64" else "float32"
    return astype(draws.uniform(like, 0, 1, generator, drawn) < astype(p, drawn), like.dtype)


def _each(sampler: Callable[..., float], stream: TorchStream, *parameters: Array) -> Array:
    import numpy as np

    columns = [parameter.tolist() for parameter in parameters]
    return np.array([sampler(stream, *row) for row in zip(*columns, strict=True)], "float64")


def _doubles(x: Tensor) -> Array:
    return to_numpy(x).astype("float64").ravel()


@overridable
def poisson(rate: Tensor, generator: AnyGenerator | None) -> Tensor:
    import numpy as np

    stream, rates = draws.some_stream(rate, generator), _doubles(rate)
    if isinstance(stream, TorchStream):
        return draws.placed(_each(rejection.poisson, stream, rates), rate)
    is_countable = rates < 2**62  # past that, the noise is lost in rounding
    counts = stream.rng.poisson(np.where(is_countable, rates, 0))
    return draws.placed(np.where(is_countable, counts, rates), rate)


@overridable
def binomial(count: Tensor, p: Tensor, generator: AnyGenerator | None) -> Tensor:
    """Draw the successes in `count` trials. `p` has the same shape."""
    import numpy as np

    stream, counts, chances = draws.some_stream(count, generator), _doubles(count), _doubles(p)
    if isinstance(stream, TorchStream):
        return draws.placed(_each(rejection.binomial, stream, counts, chances), count)
    is_defined = np.isfinite(counts + chances)
    trials = np.where(is_defined, counts, 0).clip(0, 2**62).astype("int64")
    successes = stream.rng.binomial(trials, np.nan_to_num(chances).clip(0, 1))
    return draws.placed(np.where(is_defined, successes, math.nan), count)


@overridable
def gamma(shape: Tensor, generator: AnyGenerator | None) -> Tensor:
    """Draw from gamma distributions of scale 1. No gradient flows."""
    import numpy as np

    stream, shapes = draws.some_stream(shape, generator), _doubles(shape)
    if isinstance(stream, TorchStream):
        values = _each(rejection.gamma, stream, shapes)
    else:
        values = stream.rng.standard_gamma(np.where(shapes < 0, math.nan, shapes))
    return draws.placed(values.clip(finfo(shape.dtype).smallest_normal), shape)


def multinomial(
    weights: Tensor, count: int, replacement: bool, generator: AnyGenerator | None
) -> Tensor:
    """Draw `count` indices from each row of `weights`, each as likely as its share of the row."""
    dtype_in(ONLY_FLOATING, "multinomial", name_of(adapter_of(weights), weights))
    if weights.ndim not in (1, 2):
        raise ValueError(f"multinomial takes 1 or 2 axes, not the shape {tuple(weights.shape)}")
    categories = weights.shape[-1]
    if count <= 0 or not categories or (count > categories and not replacement):
        raise ValueError(
            f"cannot draw {count} of {categories} categories with replacement={replacement}"
        )
    if draws.is_on_cpu(weights) and 0 not in weights.shape:
        rows = to_numpy(weights)
        if not (0 <= rows.min() <= rows.max() < math.inf and rows.max(-1).min() > 0):
            raise ValueError(
                "multinomial needs finite weights that are not negative, and a positive one in "
                "each row. Look for NaN or infinite logits."
            )
    return draw_categories(detach(weights), count, replacement and count > 1, generator)


@overridable
def draw_categories(
    weights: Tensor, count: int, replacement: bool, generator: AnyGenerator | None
) -> Tensor:
    if not replacement:
        # The categories race, each at the rate of its weight, and the first to arrive are drawn.
        speeds = elementwise.divide(weights, exponential(weights, 1, generator))
        return argmax(speeds, axis=-1, keepdims=True) if count == 1 else topk(speeds, count)[1]
    import numpy as np

    rows = to_numpy(weights).reshape(-1, weights.shape[-1])
    edges = rows.cumsum(-1, dtype=np.promote_types(rows.dtype, "float32"))
    edges = edges / edges[:, -1:]
    points = draws.some_stream(weights, generator).uniform(len(rows) * count, "float64")
    found = [*map(np.searchsorted, edges, points.reshape(-1, count))]
    indices = np.array(found, "int64").reshape(*weights.shape[:-1], count)
    return to_device(from_array_in(adapter_of(weights), indices), device_of(weights))


@overridable
def natural_int32(like: Tensor, generator: AnyGenerator | None) -> Tensor:
    """Draw any int32 that is not negative. torch spends one word on each, and two given bounds."""
    stream = draws.stream_for(like, generator)
    if isinstance(stream, TorchStream):
        return draws.filled((stream.words(draws.size_of(like), 32) % 2**31).astype("int32"), like)
    return draws.integers(like, 0, 2**31, generator)
