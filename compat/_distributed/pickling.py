"""Objects as bytes, for another process of the same program."""

from __future__ import annotations

import io
import pickle
from typing import Any

from compat._dtypes import name_of
from compat._grad.flags import requires_grad, set_requires_grad
from compat._models.parameter import is_parameter
from compat._ops.conversion import from_array_in, to_numpy
from compat._ops.promotion import cast
from compat._registry.dispatch import adapter_of, backend_of, is_tensor
from compat._registry.loading import load
from compat._typing import Tensor


class _Packer(pickle.Pickler):
    # The frameworks' own pickles name the sender's device, and Paddle 3.0 has none.
    def reducer_override(self, obj: Any) -> Any:
        if not is_tensor(obj) or is_parameter(obj):
            return NotImplemented
        dtype = name_of(adapter_of(obj), obj)
        return _tensor, (backend_of(obj).name, to_numpy(obj), dtype, requires_grad(obj))


def _tensor(backend: str, array: Any, dtype: str, takes_gradients: bool) -> Tensor:
    adapter = load(backend)._adapter
    return set_requires_grad(cast(adapter, from_array_in(adapter, array), dtype), takes_gradients)


def pack(value: object, what: str) -> bytes:
    """Pickle `value`. Its tensors arrive on the CPU."""
    buffer = io.BytesIO()
    try:
        _Packer(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise TypeError(
            f"{what} cannot be sent to another process: {error}. Use plain values, tensors, and "
            "functions and classes from the top level of a module."
        ) from error
    return buffer.getvalue()
