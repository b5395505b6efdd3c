"""The layer functions that torch also has at its top level, some with signatures of their own."""

from __future__ import annotations

from collections.abc import Sequence

from compat._ops import nn
from compat._ops.nn.correlation import convolve, convolve_transposed
from compat._typing import DType, ShapeLike, Tensor
from compat.torch._table import export

for _function in (
    *(nn.relu, nn.celu, nn.selu, nn.prelu, nn.rrelu, nn.threshold, nn.hardshrink, nn.bilinear),
    *(nn.conv1d, nn.conv2d, nn.conv3d, nn.conv_tbc),
    *(nn.conv_transpose1d, nn.conv_transpose2d, nn.conv_transpose3d),
    *(nn.max_pool1d, nn.max_pool2d, nn.max_pool3d, nn.avg_pool1d, nn.adaptive_avg_pool1d),
    *(nn.pixel_shuffle, nn.pixel_unshuffle, nn.rms_norm),
    *(nn.cosine_similarity, nn.pairwise_distance, nn.pdist),
):
    export()(_function)
export("native_channel_shuffle")(nn.channel_shuffle)


def _reduction(code: int) -> str:
    if code not in (0, 1, 2):
        raise ValueError(f"reduction must be 0 (none), 1 (mean) or 2 (sum), not {code!r}")
    return ("none", "mean", "sum")[code]


@export()
def softmax(input: Tensor, dim: int, dtype: DType = None) -> Tensor:
    return nn.softmax(input, dim, dtype=dtype)


@export()
def log_softmax(input: Tensor, dim: int, dtype: DType = None) -> Tensor:
    return nn.log_softmax(input, dim, dtype=dtype)


@export()
def dropout(input: Tensor, p: float, train: bool) -> Tensor:
    return nn.dropout(input, p, train)


@export()
def feature_dropout(input: Tensor, p: float, train: bool) -> Tensor:
    return nn.dropout2d(input, p, train)


@export()
def alpha_dropout(input: Tensor, p: float, train: bool) -> Tensor:
    return nn.alpha_dropout(input, p, train)


@export()
def feature_alpha_dropout(input: Tensor, p: float, train: bool) -> Tensor:
    return nn.feature_alpha_dropout(input, p, train)


@export()
def constant_pad_nd(input: Tensor, pad: Sequence[int], value: float = 0) -> Tensor:
    return nn.pad(input, pad, "constant", value)


@export()
def convolution(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: ShapeLike,
    padding: ShapeLike,
    dilation: ShapeLike,
    transposed: bool,
    output_padding: ShapeLike,
    groups: int,
) -> Tensor:
    rank = weight.ndim - 2
    if not transposed:
        return convolve(rank, input, weight, bias, stride, padding, dilation, groups)
    options = (stride, padding, output_padding, groups, dilation)
    return convolve_transposed(rank, input, weight, bias, *options)


@export()
def max_pool1d_with_indices(
    input: Tensor,
    kernel_size: ShapeLike,
    stride: ShapeLike = (),
    padding: ShapeLike = 0,
    dilation: ShapeLike = 1,
    ceil_mode: bool = False,
) -> Tensor:
    return nn.max_pool1d(input, kernel_size, stride, padding, dilation, ceil_mode, True)


@export()
def adaptive_max_pool1d(input: Tensor, output_size: ShapeLike) -> Tensor:
    return nn.adaptive_max_pool1d(input, output_size, True)


@export()
def embedding(
    weight: Tensor,
    indices: Tensor,
    padding_idx: int = -1,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    padding = None if padding_idx < 0 else padding_idx
    return nn.embedding(indices, weight, padding, None, 2.0, scale_grad_by_freq, sparse)


@export()
def layer_norm(
    input: Tensor,
    normalized_shape: ShapeLike,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn_enable: bool = True,
) -> Tensor:
    return nn.layer_norm(input, normalized_shape, weight, bias, eps)


@export()
def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    cudnn_enabled: bool = True,
) -> Tensor:
    return nn.group_norm(input, num_groups, weight, bias, eps)


@export()
def batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
    cudnn_enabled: bool,
) -> Tensor:
    return nn.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)


@export()
def instance_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    use_input_stats: bool,
    momentum: float,
    eps: float,
    cudnn_enabled: bool,
) -> Tensor:
    statistics = (running_mean, running_var)
    return nn.instance_norm(input, *statistics, weight, bias, use_input_stats, momentum, eps)


@export()
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    pos_weight: Tensor | None = None,
    reduction: int = 1,
) -> Tensor:
    return nn.binary_cross_entropy_with_logits(
        input, target, weight, reduction=_reduction(reduction), pos_weight=pos_weight
    )


@export()
def kl_div(
    input: Tensor, target: Tensor, reduction: int = 1, *, log_target: bool = False
) -> Tensor:
    return nn.kl_div(input, target, reduction=_reduction(reduction), log_target=log_target)


@export()
def poisson_nll_loss(
    input: Tensor, target: Tensor, log_input: bool, full: bool, eps: float, reduction: int
) -> Tensor:
    return nn.poisson_nll_loss(
        input, target, log_input, full, None, eps, None, _reduction(reduction)
    )


@export()
def hinge_embedding_loss(
    input: Tensor, target: Tensor, margin: float = 1.0, reduction: int = 1
) -> Tensor:
    return nn.hinge_embedding_loss(input, target, margin, reduction=_reduction(reduction))


@export()
def margin_ranking_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: int = 1
) -> Tensor:
    return nn.margin_ranking_loss(input1, input2, target, margin, reduction=_reduction(reduction))


@export()
def cosine_embedding_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: int = 1
) -> Tensor:
    return nn.cosine_embedding_loss(input1, input2, target, margin, reduction=_reduction(reduction))


@export()
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    reduction: int = 1,
) -> Tensor:
    options = (margin, p, eps, swap, None, None, _reduction(reduction))
    return nn.triplet_margin_loss(anchor, positive, negative, *options)


@export()
def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Tensor | Sequence[int],
    target_lengths: Tensor | Sequence[int],
    blank: int = 0,
    reduction: int = 1,
    zero_infinity: bool = False,
) -> Tensor:
    lengths = (input_lengths, target_lengths)
    return nn.ctc_loss(log_probs, targets, *lengths, blank, _reduction(reduction), zero_infinity)
