"""Layers without weights: activations, dropout, pooling and reshaping."""

from __future__ import annotations

from typing import Any

from compat._errors import warn_once
from compat._models.module import Module
from compat._ops.checks import as_axis, count_of, one_of
from compat._ops.elementwise import sigmoid, tanh
from compat._ops.nn import activations, pooling
from compat._ops.nn.checks import require_probability
from compat._ops.shapes import reshape
from compat._typing import ShapeLike, Tensor


class _OutOfPlace(Module):
    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        if inplace:
            warn_once("inplace=True has no effect: the layer returns a new tensor. Leave it out.")


class Identity(Module):
    """Returns its input. It ignores the arguments that it is built with."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Flatten(Module):
    """Joins the axes from `start_dim` to `end_dim`."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, input: Tensor) -> Tensor:
        shape = tuple(input.shape) or (1,)
        start, end = as_axis(self.start_dim, len(shape)), as_axis(self.end_dim, len(shape)) + 1
        if start >= end:
            raise ValueError(f"start_dim {self.start_dim} comes after end_dim {self.end_dim}")
        return reshape(input, (*shape[:start], count_of(shape[start:end]), *shape[end:]))


class Dropout(_OutOfPlace):
    """In training, zeroes each element with probability `p` and scales up the rest."""

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__(inplace)
        require_probability("p", p)
        self.p = p

    def forward(self, input: Tensor) -> Tensor:
        return activations.dropout(input, self.p, self.training)

    def extra_repr(self) -> str:
        return f"p={self.p}"


class ReLU(_OutOfPlace):
    """`functional.relu` as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return activations.relu(input)


class LeakyReLU(_OutOfPlace):
    """`functional.leaky_relu` as a layer."""

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        super().__init__(inplace)
        self.negative_slope = negative_slope

    def forward(self, input: Tensor) -> Tensor:
        return activations.leaky_relu(input, self.negative_slope)


class ELU(_OutOfPlace):
    """`functional.elu` as a layer."""

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        super().__init__(inplace)
        self.alpha = alpha

    def forward(self, input: Tensor) -> Tensor:
        return activations.elu(input, self.alpha)


class GELU(Module):
    """`functional.gelu` as a layer."""

    def __init__(self, approximate: str = "none") -> None:
        super().__init__()
        one_of("approximate", approximate, ("none", "tanh"))
        self.approximate = approximate

    def forward(self, input: Tensor) -> Tensor:
        return activations.gelu(input, self.approximate)


class SiLU(_OutOfPlace):
    """`functional.silu` as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return activations.silu(input)


class Softplus(Module):
    """`functional.softplus` as a layer."""

    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        super().__init__()
        self.beta, self.threshold = beta, threshold

    def forward(self, input: Tensor) -> Tensor:
        return activations.softplus(input, self.beta, self.threshold)


class Softmax(Module):
    """`functional.softmax` as a layer."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, input: Tensor) -> Tensor:
        return activations.softmax(input, self.dim)


class LogSoftmax(Module):
    """`functional.log_softmax` as a layer."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, input: Tensor) -> Tensor:
        return activations.log_softmax(input, self.dim)


class Tanh(Module):
    """`compat.tanh` as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return tanh(input)


class Sigmoid(Module):
    """`compat.sigmoid` as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return sigmoid(input)


class MaxPool2d(Module):
    """`functional.max_pool2d` as a layer."""

    def __init__(
        self,
        kernel_size: ShapeLike,
        stride: ShapeLike | None = None,
        padding: ShapeLike = 0,
        dilation: ShapeLike = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.dilation = padding, dilation
        self.return_indices, self.ceil_mode = return_indices, ceil_mode

    def forward(self, input: Tensor) -> Tensor:
        window = (self.kernel_size, self.stride, self.padding, self.dilation)
        return pooling.max_pool2d(input, *window, self.ceil_mode, self.return_indices)


class AvgPool2d(Module):
    """`functional.avg_pool2d` as a layer."""

    def __init__(
        self,
        kernel_size: ShapeLike,
        stride: ShapeLike | None = None,
        padding: ShapeLike = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.ceil_mode = padding, ceil_mode
        self.count_include_pad, self.divisor_override = count_include_pad, divisor_override

    def forward(self, input: Tensor) -> Tensor:
        window = (self.kernel_size, self.stride, self.padding, self.ceil_mode)
        return pooling.avg_pool2d(input, *window, self.count_include_pad, self.divisor_override)
