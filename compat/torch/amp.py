"""`torch.amp`. Its classes are those of the top level."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from compat._devices.accelerators import device_count as device_count
from compat._devices.placement import device_of
from compat._dtypes import dtype_name
from compat._ops.datatypes import astype
from compat._tree import map_tensors
from compat._typing import DType, Tensor
from compat.torch._functions.autocasting import (
    GradScaler as GradScaler,
    autocast as autocast,
    get_autocast_dtype,
    is_autocast_available as is_autocast_available,
    is_autocast_enabled,
)
from compat.torch._modules import complete


def custom_fwd(
    fwd: Callable[..., Any] | None = None, *, device_type: str, cast_inputs: DType = None
) -> Any:
    """Decorate the `forward` of a `Function`, so that `custom_bwd` can repeat its autocast.

    With `cast_inputs`, under autocast its floating tensors get that dtype, and it runs without.
    """
    if fwd is None:
        return partial(custom_fwd, device_type=device_type, cast_inputs=cast_inputs)

    def cast(x: Tensor) -> Tensor:
        narrows = dtype_name(x.dtype) in ("float32", "float16", "bfloat16")
        if narrows and device_of(x).type == device_type:
            return astype(x, cast_inputs, copy=False)
        return x

    @wraps(fwd)
    def forward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        enabled = is_autocast_enabled(device_type)
        ctx._dtype = get_autocast_dtype(device_type)
        ctx._fwd_used_autocast = enabled and cast_inputs is None
        if not enabled or cast_inputs is None:
            return fwd(ctx, *args, **kwargs)
        with autocast(device_type, enabled=False):
            return fwd(ctx, *map_tensors(cast, args), **map_tensors(cast, kwargs))

    return forward


def custom_bwd(bwd: Callable[..., Any] | None = None, *, device_type: str) -> Any:
    """Decorate the `backward` of a `Function`, to run under the autocast of its `forward`."""
    if bwd is None:
        return partial(custom_bwd, device_type=device_type)

    @wraps(bwd)
    def backward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        with autocast(device_type, ctx._dtype, ctx._fwd_used_autocast):
            return bwd(ctx, *args, **kwargs)

    return backward


def _for_device(kind: str, usual: str, module: str) -> tuple[type, type]:
    """Return the older `autocast` and `GradScaler` of one kind of device."""

    class Autocast(autocast):
        def __init__(
            self, enabled: bool = True, dtype: DType = usual, cache_enabled: bool = True
        ) -> None:
            super().__init__(kind, dtype, enabled, cache_enabled)

    class Scaler(GradScaler):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(kind, *args, **kwargs)

    for cls, name in ((Autocast, "autocast"), (Scaler, "GradScaler")):
        cls.__module__, cls.__name__, cls.__qualname__ = module, name, name
    return Autocast, Scaler


__getattr__ = complete(__name__)
