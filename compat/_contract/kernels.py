"""What an adapter provides for tensors.

Unless a topic says otherwise, tensor arguments share one dtype, axes are in range, and indices are
int64. A kernel that takes only `FLOATS` for certain is called through `DTypes.widened` otherwise.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from compat._typing import DType, Place, Scalar, Shape, Tensor

Unary: TypeAlias = Callable[[Tensor], Tensor]
Binary: TypeAlias = Callable[[Tensor, Tensor], Tensor]
AlongAxis: TypeAlias = Callable[[Tensor, int], Tensor]
WithShape: TypeAlias = Callable[[Tensor, Shape], Tensor]
Reduction: TypeAlias = Callable[[Tensor, Any, bool], Tensor]
"""Takes a tensor, `None` or an axis or a tuple of some, and `keepdims`."""
Spread: TypeAlias = Callable[[Tensor, Any, bool, float], Tensor]
"""A `Reduction` that also takes the correction."""
Blank: TypeAlias = Callable[[Shape, DType, Place], Tensor]
Transform: TypeAlias = Callable[[Tensor, Sequence[int], Sequence[int], str], Tensor]
"""Takes a tensor, sizes, axes and the norm."""


class DTypes(Protocol):
    BY_NAME: Mapping[str, DType]
    NAMES: Mapping[DType, str]

    def cast(self, x: Tensor, dtype: DType, /) -> Tensor:
        """`dtype` differs from that of `x`. A cast to integers cuts the graph."""

    def widened(self, kernel: Callable[..., Any], x: Tensor, /, *rest: Any) -> Any:
        """Call `kernel(x, *rest)`, in a wider dtype if there are no kernels for this one."""

    def is_readable(self, x: Tensor, /) -> bool:
        """Whether values can be read for a check: on the CPU, and outside tracing."""


class Creation(Protocol):
    empty: Blank
    zeros: Blank
    ones: Blank
    clone: Unary
    contiguous: Unary
    empty_like: Unary
    zeros_like: Unary
    ones_like: Unary

    def full(self, shape: Shape, value: Scalar, dtype: DType, place: Place, /) -> Tensor: ...
    def full_beside(self, x: Tensor, shape: Shape, value: Scalar, dtype: DType, /) -> Tensor:
        """`full`, on the device of `x`."""

    def arange(self, count: int, place: Place, /) -> Tensor: ...
    def arange_beside(self, x: Tensor, count: int, /) -> Tensor: ...
    def from_numpy(self, array: Any, /) -> Tensor:
        """Share a writable, C-ordered array of a supported dtype."""

    def to_numpy(self, x: Tensor, /) -> Any:
        """Return a copy. `x` is not bfloat16."""

    def dense(self, x: Tensor, /) -> Tensor:
        """Return `x` detached, with its values in C order at `data_ptr`. Copy only if needed."""

    def to_dlpack(self, x: Tensor, /) -> Any:
        """`x` is dense, and not empty."""

    def from_dlpack(self, source: Any, /) -> Tensor: ...
    def data_ptr(self, x: Tensor, /) -> int: ...


class Random(Protocol):
    rand: Blank
    randn: Blank

    def randint(self, low: int, high: int, shape: Shape, place: Place, /) -> Tensor: ...
    def randperm(self, count: int, place: Place, /) -> Tensor: ...
    def seed(self, seed: int, /) -> None: ...
    def host_state(self) -> object: ...
    def set_host_state(self, state: Any, /) -> None: ...


class Elementwise(Protocol):
    WITH_SCALAR: Mapping[str, Callable[[Tensor, float], Tensor]]
    """The kernels that can take a Python float after one of `FLOATS`, with the same result."""

    abs: Unary
    acos: Unary
    acosh: Unary
    asin: Unary
    asinh: Unary
    atan: Unary
    atanh: Unary
    bitwise_invert: Unary
    ceil: Unary
    conj: Unary
    cos: Unary
    cosh: Unary
    erf: Unary
    exp: Unary
    expm1: Unary
    floor: Unary
    imag: Unary
    isfinite: Unary
    isinf: Unary
    isnan: Unary
    log: Unary
    log10: Unary
    log1p: Unary
    log2: Unary
    negative: Unary
    real: Unary
    reciprocal: Unary
    round: Unary
    rsqrt: Unary
    sigmoid: Unary
    sign: Unary
    signbit: Unary
    sin: Unary
    sinh: Unary
    sqrt: Unary
    square: Unary
    tan: Unary
    tanh: Unary
    trunc: Unary
    add: Binary
    atan2: Binary
    bitwise_and: Binary
    bitwise_left_shift: Binary
    bitwise_or: Binary
    bitwise_right_shift: Binary
    bitwise_xor: Binary
    complex: Binary
    copysign: Binary
    divide: Binary
    equal: Binary
    floor_divide: Binary
    greater: Binary
    greater_equal: Binary
    hypot: Binary
    less: Binary
    less_equal: Binary
    logaddexp: Binary
    maximum: Binary
    minimum: Binary
    multiply: Binary
    nextafter: Binary
    not_equal: Binary
    pow: Binary
    remainder: Binary
    subtract: Binary

    def clip(self, x: Tensor, low: float, high: float, /) -> Tensor:
        """`x` is floating, and `low <= high`."""

    def where(self, x1: Tensor, x2: Tensor, condition: Tensor, /) -> Tensor: ...


class Shapes(Protocol):
    """These take every dtype, and raise on arguments that do not fit."""

    permute: WithShape
    broadcast_to: WithShape
    tile: WithShape
    flip: WithShape
    squeeze: WithShape
    expand_dims: AlongAxis
    tril: AlongAxis
    triu: AlongAxis

    def reshape(self, x: Tensor, shape: Shape, /) -> Tensor:
        """A 0 in `shape` comes only with an empty `x`, and then without a -1."""

    def concat(self, tensors: Any, axis: int, /) -> Tensor: ...
    def stack(self, tensors: Any, axis: int, /) -> Tensor: ...
    def split(self, x: Tensor, sizes: list[int], axis: int, /) -> Sequence[Tensor]: ...
    def unstack(self, x: Tensor, axis: int, /) -> Sequence[Tensor]: ...
    def narrow(self, x: Tensor, axis: int, start: int, length: int, /) -> Tensor: ...
    def roll(self, x: Tensor, shifts: Shape, axes: Shape, /) -> Tensor: ...
    def diagonal(self, x: Tensor, offset: int, /) -> Tensor:
        """Of the last two axes."""


class Reductions(Protocol):
    """`x` has at least one axis and one element."""

    sum: Reduction
    prod: Reduction
    mean: Reduction
    max: Reduction
    min: Reduction
    argmax: Reduction
    argmin: Reduction
    all: Reduction
    any: Reduction
    logsumexp: Reduction
    norm: Reduction
    var: Spread
    std: Spread
    cumsum: AlongAxis
    cumprod: AlongAxis


class Indexing(Protocol):
    """`take` and `gather` count a negative index from the end, and on the CPU refuse a bad one."""

    def take(self, x: Tensor, indices: Tensor, axis: int, /) -> Tensor: ...
    def gather(self, x: Tensor, indices: Tensor, axis: int, /) -> Tensor:
        """`indices` has the shape of `x`, but along `axis`."""

    def scatter(self, x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor: ...
    def index_add(self, x: Tensor, values: Tensor, indices: Tensor, axis: int, /) -> Tensor: ...
    def argsort(self, x: Tensor, axis: int, descending: bool, /) -> Tensor:
        """Stable, with NaN as the largest value."""

    def searchsorted(self, line: Tensor, values: Tensor, right: bool, /) -> Tensor:
        """Both are 1-d, and neither holds NaN."""

    def nonzero(self, mask: Tensor, /) -> Tensor: ...


class Linalg(Protocol):
    """But for the two products, these take non-empty 32- and 64-bit floating matrices."""

    matmul: Binary
    solve: Binary
    inv: Unary
    det: Unary
    cholesky: Unary
    svdvals: Unary
    eigvalsh: Unary

    def einsum(self, x: Tensor, rest: Sequence[Tensor], equation: str, /) -> Tensor: ...
    def slogdet(self, x: Tensor, /) -> Sequence[Tensor]: ...
    def eigh(self, x: Tensor, /) -> Sequence[Tensor]: ...
    def eig(self, x: Tensor, /) -> Sequence[Tensor]: ...
    def qr(self, x: Tensor, mode: str, /) -> Sequence[Tensor]: ...
    def svd(self, x: Tensor, full_matrices: bool, /) -> Sequence[Tensor]: ...


class Fft(Protocol):
    fftn: Transform
    ifftn: Transform
    rfftn: Transform
    irfftn: Transform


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
