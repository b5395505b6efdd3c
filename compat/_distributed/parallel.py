"""Data-parallel training, on the framework's own gradient reducer."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, NoReturn

from compat._devices.placement import device_of
from compat._devices.spec import CPU
from compat._distributed.collectives import agree, broadcast
from compat._distributed.group import Group, others
from compat._errors import BackendError, DeviceError, UnsupportedError
from compat._grad.flags import requires_grad
from compat._models.module import TABLES, Module
from compat._models.parameter import module_backend
from compat._models.state import IncompatibleKeys
from compat._tree import map_tensors, tensors_in

if TYPE_CHECKING:
    from typing_extensions import Self


class _Carrier(Module):
    """Shows the engine a result as a flat list, since each looks into other kinds of tree."""

    def __init__(self, inner: Any) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, call: _Call) -> list[Any]:
        call.result = self.inner(*call.args, **call.kwargs)
        return tensors_in(call.result)


class _Call:
    def __init__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.args, self.kwargs, self.result = args, kwargs, None


class DataParallel(Module):
    """What `data_parallel` returns. It has the wrapped module's own members, under their names."""

    def __init__(self, carrier: _Carrier, engine: Any) -> None:
        super().__init__()
        inner = self._compat_view(carrier.inner)
        self.__dict__.update({name: vars(inner)[name] for name in TABLES})
        self.__dict__.update(_carrier=carrier, _engine=engine, training=carrier.inner.training)

    @property
    def module(self) -> Any:
        """The wrapped module."""
        return self._carrier.inner

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        if self._engine is None:
            return self.module(*args, **kwargs)
        call = _Call(args, kwargs)
        outputs = iter(self._engine(call))
        return map_tensors(lambda _: next(outputs), call.result)

    def no_sync(self) -> AbstractContextManager[None]:
        """Keep gradients on this rank, for the forward and backward passes inside the block."""
        return nullcontext() if self._engine is None else self._engine.no_sync()

    def train(self, mode: bool = True) -> Self:
        self._carrier.train(mode)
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

    Parameters and buffers start from rank 0's; after that each rank keeps its own buffers. A
    parameter may go unused in a step. The keys of `state_dict` gain no prefix. The result has
    `.module`, and `.no_sync()` for accumulating gradients. Move, cast and freeze before wrapping.
    """
    backend = module_backend(module)
    carrier = _Carrier._blank(backend.name)
    _Carrier.__init__(carrier, module)
    group, engine = others(), None
    if group is not None:
        if group.adapter is not backend._adapter:
            raise BackendError(
                f"the group was started under {group.adapter.native.__name__}, and this is a "
                f"{backend.name} module. Choose the backend before compat.distributed.init()."
            )
        engine = _engine(group, carrier)
    wrapper = DataParallel._blank(backend.name)
    DataParallel.__init__(wrapper, carrier, engine)
    return wrapper


def _engine(group: Group, carrier: _Carrier) -> Any:
    trained = [x for x in carrier.parameters() if requires_grad(x)]
    for x in trained:
        if device_of(x) != group.device:
            raise DeviceError(
                f"the group works on {group.device}, and a parameter is on {device_of(x)}. Move "
                "the module there, or give its device to compat.distributed.init or spawn."
            )
        if group.device == CPU and x.dtype not in group.adapter.FLOATS:
            raise UnsupportedError(
                f"Paddle cannot average {x.dtype} gradients on the CPU. Use float32 or float64."
            )
    shared = [*carrier.parameters(), *carrier.buffers()]
    agree(group, f"data_parallel of {len(shared)} tensors, {len(trained)} trained", may_wait=True)
    for x in shared:
        broadcast(x)
    return group.adapter.distributed.data_parallel(carrier) if trained else None
