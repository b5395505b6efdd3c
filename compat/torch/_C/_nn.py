"""The private home of the kernels of `nn.functional`, which libraries call past the wrappers."""

from compat.torch._functions.casting import parse_to
from compat.torch._modules import complete
from compat.torch.nn import functional as _functional

_parse_to = parse_to
# Only those whose arguments are the wrapper's: the losses take a number for their reduction.
_SAME_ARGUMENTS = (
    "avg_pool2d avg_pool3d gelu glu hardsigmoid hardswish linear mish one_hot pad relu6 "
    "scaled_dot_product_attention silu softplus softshrink"
)
globals().update({name: getattr(_functional, name) for name in _SAME_ARGUMENTS.split()})

__getattr__ = complete(__name__)
