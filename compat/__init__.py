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
        data as data,
        distributed as distributed,
        fft as fft,
        linalg as linalg,
        nn as nn,
        optim as optim,
        testing as testing,
        torch as torch,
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
    _DTYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64"
    _DTYPES = (*_DTYPES.split(), "complex64", "complex128")

    def _publish():
        """Load the API into this module. A name that is here already may be a user's patch."""
        import compat._api as api
        from compat._errors import BackendError
        from compat._registry import loading, selection

        names = {name: value for name, value in vars(api).items() if name[0] != "_"}
        del names["TYPE_CHECKING"]
        names["__array_namespace_info__"] = api.__array_namespace_info__
        for name, value in {**names, "__all__": [*names, "data"]}.items():
            globals().setdefault(name, value)
        try:
            # An adapter cannot be loaded inside a trace, but the lookup of a name runs outside it.
            loading.imported_backends()
        except BackendError:
            pass  # it is kept, and raised by the first call that needs that framework
        selection.follow(_bind_dtypes)

    class _Unimported(type(__import__("sys"))):
        """Holds a submodule's place, and imports it at the first use of one of its names."""

        def __getattr__(self, name):
            if name.startswith("__") and name not in ("__version__", "__all__"):
                raise AttributeError(name)
            return getattr(__import__(self.__name__, fromlist=["__name__"]), name)

    def _bind_dtypes(dtypes):
        """Hold the active backend's dtypes, or with `None` let their first use choose one."""
        namespace = globals()
        for name in _DTYPES:
            if name in (dtypes or ()):
                namespace[name] = dtypes[name]
            else:
                namespace.pop(name, None)
        if dtypes:
            # With this hook in place, Python would look up every name of the package slowly.
            __import__("compat.data")
            namespace.setdefault("torch", _Unimported("compat.torch"))
            namespace.pop("__getattr__", None)
        else:
            namespace["__getattr__"] = _first_use

    def _first_use(name):
        if name[0] != "_" or name in ("__all__", "__array_namespace_info__"):
            _publish()
        if name in ("data", "torch"):
            __import__(f"compat.{name}")  # only now, since they are large and import NumPy
        elif name in _DTYPES:
            from compat._dtypes import native_dtype

            return native_dtype(name)
        if name in globals():
            return globals()[name]
        raise AttributeError(f"module 'compat' has no attribute {name!r}")

    def __dir__():
        _publish()
        return sorted({*globals(), *_DTYPES, "data", "torch"})

    __getattr__ = _first_use
    __import__("compat._former_modules", fromlist=["stand_in"]).stand_in()
