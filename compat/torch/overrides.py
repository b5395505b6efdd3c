"""Questions about `__torch_function__`, which no tensor here has."""

from compat._registry.dispatch import is_tensor as _is_tensor
from compat.torch import _markers
from compat.torch._modules import complete

has_torch_function = has_torch_function_unary = has_torch_function_variadic = _markers.never
is_tensor_like = _is_tensor
wrap_torch_function = _markers.with_options

__getattr__ = complete(__name__)
