"""`Module`: declared once, and a native module of the active framework in each instance.

An instance looks a method up in three places, in this order:

    Module            what compat adds on every framework: checks, and converted arguments
    the adapter's     on torch, torch's class of the same name; on Paddle, what its tools need
    _Definition       all of torch's behaviour in plain Python, for a framework that lacks it
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from compat._grad.flags import set_requires_grad, zero_grad
from compat._models import casting, hooks, members, misfits, state
from compat._models.casting import _Casts
from compat._models.parameter import is_module, is_parameter
from compat._models.state import IncompatibleKeys
from compat._registry.dispatch import is_tensor
from compat._registry.loading import load, loaded
from compat._registry.native_subclass import declared_class, native_subclass
from compat._registry.selection import get_backend
from compat._typing import DeviceLike, DType, Tensor

if TYPE_CHECKING:
    from typing_extensions import Self

    from compat._contract.models import Modules

TABLES = ("_parameters", "_buffers", "_modules", "_non_persistent_buffers_set")


class _Definition(_Casts):
    call_super_init = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if (args or kwargs) and not self.call_super_init:
            raise TypeError(f"Module.__init__ takes no arguments, in {type(self).__name__}")
        self.__dict__.update(_empty_tables(), training=True, _is_full_backward_hook=None)
        if self.call_super_init:
            super().__init__(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__.copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({**_empty_tables(), **state})

    @property
    def _compat_primitives(self) -> Modules:
        return loaded[self._compat_backend]._adapter.modules

    def _compat_view(self, child: Any) -> Any:
        if isinstance(child, self._compat_base):
            return child
        view = Module._blank(self._compat_backend)
        Module.__init__(view)
        tables = [vars(child)[name] for name in self._compat_primitives.TABLES]
        view.__dict__.update(zip(TABLES, tables, strict=True))
        return view

    def train(self, mode: bool = True) -> Self:
        """Put this module and all below it in training mode, or out of it."""
        if not isinstance(mode, bool):
            raise ValueError(f"the training mode is True or False, not {mode!r}")
        self.training = mode
        for child in self.children():
            self._compat_primitives.train(child, mode)
        return self

    def eval(self) -> Self:
        """Leave training mode."""
        return self.train(False)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Freeze or thaw every parameter."""
        for parameter in self.parameters():
            set_requires_grad(parameter, requires_grad)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Set every parameter's gradient to `None`, or else to zeros."""
        (zero_grad if set_to_none else state.fill_gradients)(list(self.parameters()))

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """On torch, have `torch.compile` run the module's calls. Elsewhere they stay eager."""

    def _get_name(self) -> str:
        return type(self).__name__

    def extra_repr(self) -> str:
        """Return the settings to show in the module's `repr`."""
        return ""

    def __repr__(self) -> str:
        children = [f"({name}): {child!r}" for name, child in self._modules.items()]
        return outline(self._get_name(), self.extra_repr(), children)


def _empty_tables() -> dict[str, Any]:
    tables: dict[str, Any] = dict(zip(TABLES, ({}, {}, {}, set()), strict=True))
    return tables | {name: OrderedDict() for name in hooks.TABLES}


def outline(title: str, settings: str, children: list[str]) -> str:
    """Lay out a `repr` as torch does."""
    if not children and "\n" not in settings:
        return f"{title}({settings})"
    body = "\n".join([settings, *children] if settings else children)
    return f"{title}(\n  " + body.replace("\n", "\n  ") + "\n)"


def settings_of(module: object, *names: str) -> str:
    return ", ".join([f"{name}={getattr(module, name)}" for name in names])


class Module(_Definition):
    """The base of models and layers, with the methods and behaviour of `torch.nn.Module`.

    Defining a subclass loads no framework. Each instance is a real `torch.nn.Module` or
    `paddle.nn.Layer`, by the backend that is active when it is built, so it holds native layers
    and sits inside them. The `**native` arguments of its methods are for the framework, which
    calls them with keywords of its own.

    >>> class Scale(compat.nn.Module):
    ...     def __init__(self):
    ...         super().__init__()
    ...         self.factor = compat.nn.Parameter(compat.asarray(2.0))
    ...     def forward(self, x):
    ...         return x * self.factor
    >>> Scale()(compat.ones(2)).tolist()
    [2.0, 2.0]
    """

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        if hasattr(cls, "_compat_base"):
            return object.__new__(cls)
        return cls._blank(get_backend().name)

    @classmethod
    def _compat_class(cls, name: str) -> type[Self]:
        """Return the class that an instance has under the backend `name`."""
        if hasattr(cls, "_compat_base"):
            return cls
        backend = load(name)
        native = backend._adapter.modules
        counterpart = native.counterpart if backend._has("modules", "counterpart") else None
        behind = native.BEHIND if backend._has("modules", "BEHIND") else ()
        return native_subclass(  # type: ignore[no-any-return]
            cls, backend, native.Base, counterpart=counterpart, behind=(_Definition, *behind)
        )

    @classmethod
    def _blank(cls, name: str) -> Self:  # pickles hold this name
        return object.__new__(cls._compat_class(name))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if not hasattr(type(self), "_compat_base"):  # another base's __new__ made this object
            object.__setattr__(self, "__class__", self._compat_class(get_backend().name))
        self._compat_base.__init__(self, *args, **kwargs)  # not that of torch's like layer

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return declared_class(self)._blank, (self._compat_backend,), self.__getstate__()

    def __setattr__(self, name: str, value: Any) -> None:
        if is_parameter(value) or is_module(value):
            members.require_same_backend(self, name, value)
            if "_parameters" not in self.__dict__:
                raise AttributeError(f"call super().__init__() before setting {name!r}")
            if hasattr(Module, name):  # it would be stored, and never found
                raise KeyError(f"every module has an attribute {name!r}. Choose another name.")
        elif name == "__class__" and issubclass(value, Module):
            value = value._compat_class(self._compat_backend)
        super().__setattr__(name, value)

    def register_parameter(self, name: str, param: Tensor | None) -> None:
        """Add a parameter, or hold its place with `None`."""
        members.require_same_backend(self, name, param)
        super().register_parameter(name, param)

    def register_buffer(
        self, name: str, tensor: Tensor | None, persistent: bool = True, **native: Any
    ) -> None:
        """Add a tensor that moves with the module, is not trained, and is saved if `persistent`."""
        members.require_same_backend(self, name, tensor)
        super().register_buffer(name, tensor, persistent, **native)

    def add_module(self, name: str, module: Any) -> None:
        """Add a child, or hold its place with `None`."""
        members.require_same_backend(self, name, module)
        super().add_module(name, module)

    def to(
        self,
        *args: Any,
        device: DeviceLike = None,
        dtype: DType = None,
        non_blocking: bool = False,
        memory_format: Any = None,
        tensor: Tensor | None = None,
    ) -> Self:
        """Move the parameters and buffers, and cast the floating ones, in place.

        By position it takes a device, a dtype, both, or a tensor to match. `memory_format` and
        the "meta" device are left to the framework.
        """
        backend = loaded[self._compat_backend]
        device, dtype, non_blocking = casting.read_arguments(
            (*args, tensor), device, dtype, non_blocking
        )
        place, dtype = casting.native_target(backend._adapter, device, dtype)
        layout = {}
        if memory_format is not None:
            name = str(memory_format).rpartition(".")[2]  # it may be compat.torch's object
            layout["memory_format"] = getattr(backend.native, name, name)
        with casting.ties_kept(self):
            if dtype is not None and casting.holds_complex(self, backend._adapter):
                self._apply(casting.conversion(None, dtype, False))  # torch would make them real
                dtype = None
            return super().to(place, dtype, non_blocking, **layout)

    def cpu(self) -> Self:
        """Move to the CPU."""
        return Module.to(self, device="cpu")

    def cuda(self, device: DeviceLike = None) -> Self:
        """Move to a CUDA device: the current one, or one given by its number or name."""
        return Module.to(self, device=casting.accelerator("cuda", device))

    def xpu(self, device: DeviceLike = None) -> Self:
        """Move to an XPU device: the current one, or one given by its number or name."""
        return Module.to(self, device=casting.accelerator("xpu", device))

    def half(self) -> Self:
        """Cast to float16."""
        return Module.to(self, dtype="float16")

    def bfloat16(self) -> Self:
        """Cast to bfloat16."""
        return Module.to(self, dtype="bfloat16")

    def float(self) -> Self:
        """Cast to float32."""
        return Module.to(self, dtype="float32")

    def double(self) -> Self:
        """Cast to float64."""
        return Module.to(self, dtype="float64")

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> IncompatibleKeys:
        """Copy in tensors of either framework or NumPy arrays, casting and moving them to fit.

        With `assign` the module takes the tensors themselves, with their dtypes and devices.

        Raises:
            RuntimeError: naming every key of the wrong shape, integers for a floating parameter
                and, if `strict`, every missing or unexpected key. The module is then unchanged,
                unless the fault lies in a part with load hooks of its own.
        """
        if not isinstance(state_dict, Mapping):
            raise TypeError(
                f"expected a state dict, not {type(state_dict).__name__}. Get one from "
                "state_dict() or compat.load()."
            )
        backend = loaded[self._compat_backend]
        values: Any = OrderedDict(
            (key, x if key.endswith(misfits.EXTRA_STATE) else state.adopted(backend, x))
            for key, x in state_dict.items()
        )
        if hasattr(state_dict, "_metadata"):
            values._metadata = state_dict._metadata
        misfits.check(self, values, strict, assign)
        return super().load_state_dict(values, strict, assign)

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        """Load this module's own tensors. Extend it to read the keys of an older version."""
        lists = missing_keys, unexpected_keys, error_msgs
        super()._load_from_state_dict(state_dict, prefix, local_metadata, strict, *lists)
        for name, own in misfits.saved_tensors(self).items():  # torch would cast anything
            value = state_dict.get(prefix + name)
            if is_tensor(value) and (problem := misfits.of_dtype(prefix + name, own, value, False)):
                error_msgs.append(problem)
