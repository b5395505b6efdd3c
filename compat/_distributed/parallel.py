"""Data-parallel training, with gradients averaged over the ranks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

from compat._devices.placement import device_of
from compat._devices.spec import CPU
from compat._distributed.group import Group, peer_group
from compat._distributed.reducer import Reducer, start_reducer
from compat._dtypes import BITS, name_of
from compat._errors import BackendError, DeviceError, UnsupportedError
from compat._grad.flags import requires_grad
from compat._grad.modes import is_grad_enabled
from compat._models.module import TABLES, Module
from compat._models.parameter import module_backend
from compat._models.state import IncompatibleKeys
from compat._typing import Tensor

if TYPE_CHECKING:
    from typing_extensions import Self


class DataParallel(Module):
    """What `data_parallel` returns. It has the wrapped module's own members, under their names."""

    def __init__(self, module: Any, reducer: Reducer | None) -> None:
        super().__init__()
        members = self._compat_view(module)
        self.__dict__.update({name: vars(members)[name] for name in TABLES})
        self.__dict__.update(_wrapped=module, _reducer=reducer, training=module.training)

    @property
    def module(self) -> Any:
        """The wrapped module."""
        return self._wrapped

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        if self._reducer and is_grad_enabled():
            self._reducer.note_forward()
        return self.module(*args, **kwargs)

    @contextmanager
    def no_sync(self) -> Iterator[None]:
        """Keep gradients on this rank, for the backward passes inside the block."""
        reducer = self._reducer or SimpleNamespace(is_on=False)
        was_on, reducer.is_on = reducer.is_on, False
        try:
            yield
        finally:
            reducer.is_on = was_on

    def train(self, mode: bool = True) -> Self:
        self.module.train() if mode else self.module.eval()
        self.training = mode
        return self

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        owner: Any = self.module if isinstance(self.module, Module) else super()
        return owner.state_dict(*args, **kwargs)

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> IncompatibleKeys:
        if assign:
            raise ValueError("assign would replace the tensors that are kept in step. Load first.")
        owner: Any = self.module if isinstance(self.module, Module) else super()
        keys: IncompatibleKeys = owner.load_state_dict(state_dict, strict)
        return keys

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError("a data-parallel wrapper cannot be copied or pickled. Use its .module.")


def data_parallel(module: Any) -> DataParallel:
    """Return a module that runs `module`, and averages its gradients over all ranks in backward.

    After any backward pass outside `.no_sync()`, the ranks hold the same gradients, or all raise
    `GradError`. A parameter may go unused. Parameters and buffers start from rank 0's; after that
    each rank keeps its own buffers. The keys of `state_dict` gain no prefix, and `.module` is the
    wrapped module. Move and cast it before wrapping.
    """
    backend = module_backend(module)
    wrapper = DataParallel._blank(backend.name)
    DataParallel.__init__(wrapper, module, None)
    if group := peer_group():
        if group.adapter is not backend._adapter:
            raise BackendError(
                f"the group was started under {group.adapter.native.__name__}, and this is a "
                f"{backend.name} module. Choose the backend before compat.distributed.init()."
            )
        for x in filter(requires_grad, wrapper.parameters()):
            _require_fit(group, x)
        wrapper._reducer = start_reducer([*wrapper.parameters()], [*wrapper.buffers()])
    return wrapper


def _require_fit(group: Group, x: Tensor) -> None:
    if device_of(x) != group.device:
        raise DeviceError(
            f"the group works on {group.device}, and a parameter is on {device_of(x)}. Move "
            "the module there, or give its device to compat.distributed.init or spawn."
        )
    if group.device == CPU and BITS[name_of(group.adapter, x)] == 16:
        raise UnsupportedError(
            f"on the CPU, data_parallel takes no {x.dtype} parameters. Keep them in float32, and "
            "use autocast."
        )
