"""One API for PyTorch and PaddlePaddle.

Importing it loads nothing: the API loads on the first use of a name, and a framework on the first
call that needs one.
"""

__version__ = "0.1.0"
__array_api_version__ = "2025.12"

TYPE_CHECKING = False  # as in typing, which alone takes longer to import than this package
if TYPE_CHECKING:
    from compat import (
        autograd as autograd,
        cuda as cuda,
        distributed as distributed,
        fft as fft,
        linalg as linalg,
        nn as nn,
        optim as optim,
        testing as testing,
        xpu as xpu,
    )
    from compat._api import *  # noqa: F403
    from compat._api import __array_namespace_info__ as __array_namespace_info__
    from compat._typing import DType

    bool: DType
    uint8: DType
    int8: DType
    int16: DType
    int32: DType
    int64: DType
    float16: DType
    bfloat16: DType
    float32: DType
    float64: DType
    complex64: DType
    complex128: DType
else:

    def _public():
        import compat._api as api

        names = {name: value for name, value in vars(api).items() if name[0] != "_"}
        del names["TYPE_CHECKING"]
        return {**names, "__array_namespace_info__": api.__array_namespace_info__}

    def _prepare_for_compilers():
        # An adapter cannot be loaded inside a trace, but the lookup of a name runs outside it.
        from compat._errors import BackendError
        from compat._registry.loading import imported_backends

        try:
            imported_backends()
        except BackendError:
            pass  # it is kept, and raised by the first call that needs that framework

    def __getattr__(name):
        if name[0] == "_" and name not in ("__all__", "__array_namespace_info__"):
            raise AttributeError(f"module 'compat' has no attribute {name!r}")
        import compat._dtypes as dtypes

        if name in dtypes.CATEGORY:
            return dtypes.native_dtype(name)  # never kept: it is the active framework's own
        if name == "__all__":
            return list(_public())
        globals().update(_public())
        _prepare_for_compilers()
        if name in globals():
            return globals()[name]
        wider = dtypes.WIDER_SIGNED.get(name)
        reason = f": Paddle has no such dtype. Use {wider}." if wider else ""
        raise AttributeError(f"module 'compat' has no attribute {name!r}{reason}")

    def __dir__():
        return sorted({*globals(), *_public()})
