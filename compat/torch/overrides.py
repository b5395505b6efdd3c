"""Questions about `__torch_function__`."""

from collections.abc import Callable, Iterable
from typing import Any

from compat._registry.dispatch import is_tensor as _is_tensor
from compat.torch import _markers, _overloading
from compat.torch._modules import complete


def has_torch_function(relevant_args: Iterable[Any]) -> bool:
    """Return whether any of these overloads torch's functions."""
    return bool(_overloading.overloading(*relevant_args, tensors=True))


def has_torch_function_variadic(*args: Any) -> bool:
    """As `has_torch_function`."""
    return has_torch_function(args)


def handle_torch_function(
    public_api: Callable[..., Any], relevant_args: Iterable[Any], *args: Any, **kwargs: Any
) -> Any:
    """Hand a call of `public_api` to the arguments that overload."""
    objects = _overloading.overloading(*relevant_args, tensors=True)
    return _overloading.handed_to(objects, public_api, args, kwargs)


has_torch_function_unary = has_torch_function_variadic
is_tensor_like = _is_tensor
wrap_torch_function = _markers.with_options

__getattr__ = complete(__name__)
