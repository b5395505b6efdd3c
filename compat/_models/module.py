"""`Module`: declared once, and a native module of the active framework in each instance."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from compat._devices.spec import Device
from compat._grad.flags import set_requires_grad, zero_grad
from compat._models import members, state
from compat._models.state import IncompatibleKeys
from compat._registry.loading import Backend, load
from compat._registry.native_subclass import native_subclass
from compat._registry.selection import get_backend
from compat._typing import DeviceLike, DType, Tensor

if TYPE_CHECKING:
    from typing_extensions import Self


class Handle(Protocol):
    def remove(self) -> None:
        """Take the hook off again."""


class Module:
    """The base of models and layers, with the methods and behaviour of `torch.nn.Module`.

    Defining a subclass loads no framework. Each instance is a real `torch.nn.Module` or
    `paddle.nn.Layer`, by the backend that is active when it is built, so it holds native layers
    and sits inside them. The methods here are the portable ones. Their `**native` arguments are
    for the framework, which calls them with keywords of its own.
    """

    training: bool
    _parameters: dict[str, Tensor]
    _buffers: dict[str, Tensor]
    _modules: dict[str, Any]
    _compat_declared: ClassVar[type[Module]]
    _compat_backend: ClassVar[str]
    _compat_base: ClassVar[Any]

    if TYPE_CHECKING:  # the framework's own are not wrapped, so that a call costs nothing
        forward: Callable[..., Any]

        def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
        def __getattr__(self, name: str) -> Any: ...

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        if hasattr(cls, "_compat_base"):
            return object.__new__(cls)
        return cls._blank(get_backend().name)

    @classmethod
    def _blank(cls, name: str) -> Self:
        backend = load(name)
        blank: Self = object.__new__(native_subclass(cls, backend, backend._adapter.modules.Base))
        return blank

    def __init__(self) -> None:
        self._compat_base.__init__(self)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return self._compat_declared._blank, (self._compat_backend,), self.__getstate__()

    def __setattr__(self, name: str, value: Any) -> None:
        members.admit(self, name, value)
        super().__setattr__(name, value)

    def _backend(self) -> Backend:
        return load(self._compat_backend)

    def register_parameter(self, name: str, param: Tensor | None) -> None:
        """Add a parameter, or hold its place with `None`."""
        members.admit_as("parameter", self, name, param)
        self._compat_base.register_parameter(self, name, param)

    def register_buffer(
        self, name: str, tensor: Tensor | None, persistent: bool = True, **native: Any
    ) -> None:
        """Add a tensor that moves with the module, is not trained, and is saved if `persistent`."""
        members.admit_as("buffer", self, name, tensor)
        self._compat_base.register_buffer(self, name, tensor, persistent, **native)

    def add_module(self, name: str, module: Any) -> None:
        """Add a child, or hold its place with `None`."""
        members.admit_as("module", self, name, module)
        self._compat_base.add_module(self, name, module)

    def named_children(self) -> Iterator[tuple[str, Any]]:
        """Yield each distinct direct child with its name."""
        yield from self._compat_base.named_children(self)

    def children(self) -> Iterator[Any]:
        """Yield each distinct direct child."""
        return (child for _, child in self.named_children())

    def named_modules(
        self, memo: set[Any] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        """Yield this module and all below it, with their dotted names."""
        yield from self._compat_base.named_modules(self, memo, prefix, remove_duplicate)

    def modules(self) -> Iterator[Any]:
        """Yield this module and all below it, each once."""
        return (module for _, module in self.named_modules())

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True, **native: Any
    ) -> Iterator[tuple[str, Tensor]]:
        """Yield the parameters with their dotted names. A tied one comes once, by default."""
        base = self._compat_base
        yield from base.named_parameters(self, prefix, recurse, remove_duplicate, **native)

    def parameters(self, recurse: bool = True, **native: Any) -> Iterator[Tensor]:
        """Yield each parameter once."""
        return (x for _, x in self.named_parameters(recurse=recurse, **native))

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True, **native: Any
    ) -> Iterator[tuple[str, Tensor]]:
        """Yield the buffers with their dotted names."""
        base = self._compat_base
        yield from base.named_buffers(self, prefix, recurse, remove_duplicate, **native)

    def buffers(self, recurse: bool = True, **native: Any) -> Iterator[Tensor]:
        """Yield each buffer once."""
        return (x for _, x in self.named_buffers(recurse=recurse, **native))

    def get_submodule(self, target: str) -> Any:
        """Return the module with the dotted name `target`."""
        return members.find("module", self, target)

    def get_parameter(self, target: str) -> Tensor:
        """Return the parameter with the dotted name `target`."""
        return members.find("parameter", self, target)

    def get_buffer(self, target: str) -> Tensor:
        """Return the buffer with the dotted name `target`."""
        return members.find("buffer", self, target)

    def apply(self, fn: Callable[[Any], object]) -> Self:
        """Call `fn` on every module, children first."""
        self._compat_base.apply(self, fn)
        return self

    def train(self, mode: bool = True) -> Self:
        """Put this module and all below it in training mode, or out of it."""
        self._compat_base.train(self, mode)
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

    def to(
        self, *args: Any, device: DeviceLike = None, dtype: DType = None, non_blocking: bool = False
    ) -> Self:
        """Move the parameters and buffers, and cast the floating ones, in place.

        By position it takes a device, a dtype, both, or a tensor to match.
        """
        function = state.conversion(self._backend(), args, device, dtype, non_blocking)
        self._backend()._adapter.modules.transform(self, function)
        return self

    def cpu(self) -> Self:
        """Move to the CPU."""
        return self.to("cpu")

    def cuda(self, device: DeviceLike = None) -> Self:
        """Move to a CUDA card: the current one, or one given by its number or name."""
        return self.to(_card("cuda", device))

    def xpu(self, device: DeviceLike = None) -> Self:
        """Move to an XPU card: the current one, or one given by its number or name."""
        return self.to(_card("xpu", device))

    def half(self) -> Self:
        """Cast to float16."""
        return self.to(dtype="float16")

    def bfloat16(self) -> Self:
        """Cast to bfloat16."""
        return self.to(dtype="bfloat16")

    def float(self) -> Self:
        """Cast to float32."""
        return self.to(dtype="float32")

    def double(self) -> Self:
        """Cast to float64."""
        return self.to(dtype="float64")

    def state_dict(
        self, *args: Any, prefix: str = "", keep_vars: bool = False, **native: Any
    ) -> OrderedDict[str, Any]:
        """Return the parameters and persistent buffers by dotted name, detached but not copied."""
        found: OrderedDict[str, Any] = self._compat_base.state_dict(
            self, *args, prefix=prefix, keep_vars=keep_vars, **native
        )
        return found

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> IncompatibleKeys:
        """Copy in tensors of either framework or NumPy arrays, casting and moving them to fit.

        With `assign` the module takes the tensors themselves, with their dtypes and devices.

        Raises:
            RuntimeError: naming every key of the wrong shape and, if `strict`, every missing or
                unexpected one. The module is then unchanged.
        """
        return state.load(self, state_dict, strict, assign)

    def register_forward_pre_hook(self, hook: Callable[..., Any], **options: bool) -> Handle:
        """Call `hook(module, args)` before `forward`. What it returns replaces the arguments."""
        handle: Handle = self._compat_base.register_forward_pre_hook(self, hook, **options)
        return handle

    def register_forward_hook(self, hook: Callable[..., Any], **options: bool) -> Handle:
        """Call `hook(module, args, output)` after `forward`. What it returns is the output."""
        handle: Handle = self._compat_base.register_forward_hook(self, hook, **options)
        return handle

    def extra_repr(self) -> str:
        """Return the settings to show in the module's `repr`."""
        return ""


def _card(kind: str, device: DeviceLike) -> Device:
    if isinstance(device, int):
        return Device(f"{kind}:{device}")
    return Device(kind if device is None else device)
