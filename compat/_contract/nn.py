"""What an adapter provides for layers."""

from __future__ import annotations

from typing import Protocol

from compat._contract.kernels import (
    AlongAxis,
    Unary,
)
from compat._typing import Shape, Tensor


class Nn(Protocol):
    """With torch's meanings. Images have a batch axis, and sizes are given for each image axis."""

    relu: Unary
    silu: Unary
    softmax: AlongAxis
    log_softmax: AlongAxis

    def leaky_relu(self, x: Tensor, slope: float, /) -> Tensor: ...
    def elu(self, x: Tensor, alpha: float, /) -> Tensor: ...
    def gelu(self, x: Tensor, approximate: str, /) -> Tensor: ...
    def softplus(self, x: Tensor, beta: float, threshold: float, /) -> Tensor: ...
    def linear(self, x: Tensor, weight: Tensor, bias: Tensor, /) -> Tensor: ...
    def dropout(self, x: Tensor, p: float, /) -> Tensor: ...
    def layer_norm(
        self, x: Tensor, shape: Shape, weight: Tensor, bias: Tensor, eps: float, /
    ) -> Tensor: ...
    def group_norm(
        self, x: Tensor, groups: int, weight: Tensor, bias: Tensor, eps: float, /
    ) -> Tensor: ...
    def batch_norm(
        self, x: Tensor, weight: Tensor, bias: Tensor, eps: float, /
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Normalise by the batch. Also return its mean and unbiased variance, without a graph."""

    def batch_norm_with(
        self, x: Tensor, weight: Tensor, bias: Tensor, mean: Tensor, var: Tensor, eps: float, /
    ) -> Tensor: ...
    def conv2d(
        self,
        x: Tensor,
        weight: Tensor,
        bias: Tensor,
        stride: Shape,
        padding: Shape,
        dilation: Shape,
        groups: int,
        /,
    ) -> Tensor: ...
    def max_pool2d(
        self, x: Tensor, kernel: Shape, stride: Shape, padding: Shape, dilation: Shape, /
    ) -> Tensor: ...
    def avg_pool2d(self, x: Tensor, kernel: Shape, stride: Shape, /) -> Tensor: ...
    def attention(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        mask: Tensor,
        dropout: float,
        causal: bool,
        scale: float,
        /,
    ) -> Tensor: ...
    def mse_loss(self, x: Tensor, target: Tensor, reduction: str, /) -> Tensor: ...
    def l1_loss(self, x: Tensor, target: Tensor, reduction: str, /) -> Tensor: ...
    def binary_cross_entropy(
        self, x: Tensor, target: Tensor, reduction: str, weight: Tensor, pos_weight: Tensor, /
    ) -> Tensor: ...
    def cross_entropy(
        self,
        logits: Tensor,
        weight: Tensor,
        target: Tensor,
        ignore_index: int,
        reduction: str,
        smoothing: float,
        /,
    ) -> Tensor:
        """`target` holds class indices. On the CPU, refuse a bad one."""
