"""Writes a file that real torch reads, without torch: a zip of a pickle and its storages."""

from __future__ import annotations

import io
import math
import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Hashable
from typing import IO, Any

from compat._checkpoints.encoding import identity_of
from compat._checkpoints.safetensors_file import dtype_of, memory_of
from compat._checkpoints.torch_file import STORAGES, dense_strides
from compat._devices.placement import device_of
from compat._devices.spec import Device
from compat._dtypes import dtype_name
from compat._grad.flags import detach, requires_grad
from compat._models.parameter import Parameter
from compat._registry.dispatch import is_tensor
from compat._typing import Tensor
from compat.torch import _types
from compat.torch._tensor_subclasses import own_attributes

_STORAGE_OF = {dtype: f"{kind}Storage" for kind, dtype in STORAGES.items() if kind != "Untyped"}
_ALIGNMENT = 64  # for readers that map the file


class _Global:
    """One of torch's names, which is written without being looked up."""

    def __init__(self, path: str) -> None:
        self.module, _, self.name = path.rpartition(".")

    def __call__(self) -> None:
        """Never called. The pickler takes only callables for constructors."""


class _Storage(tuple[Any, ...]):
    """The persistent id of a storage."""


class _Pickler(pickle._Pickler):
    """The pickler that is written in Python: the one in C imports every name that it writes."""

    def __init__(self, file: IO[bytes], protocol: int) -> None:
        super().__init__(file, protocol)
        self.tensors: list[Tensor] = []
        self._keys: dict[Hashable, str] = {}

    def persistent_id(self, obj: Any) -> Any:
        return tuple(obj) if isinstance(obj, _Storage) else None

    def save(self: Any, obj: Any, save_persistent_id: bool = True) -> None:
        if isinstance(obj, _types.dtype):
            obj = _Global(f"torch.{dtype_name(obj)}")
        if isinstance(obj, _Global):
            self.write(pickle.GLOBAL + f"{obj.module}\n{obj.name}\n".encode())
        else:
            super().save(obj, save_persistent_id)  # type: ignore[misc]

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, _types.Size):
            return _Global("torch.Size"), (tuple(obj),)
        if isinstance(obj, Device):
            return _Global("torch.device"), (str(obj),)
        if isinstance(obj, str) and type(obj).__name__ == "TorchVersion":
            return _Global("torch.torch_version.TorchVersion"), (str(obj),)
        if not is_tensor(obj) or type(obj).__name__.startswith("Uninitialized"):
            return NotImplemented
        return self._parameter(obj) if isinstance(obj, Parameter) else self._tensor(obj)

    def _parameter(self, x: Tensor) -> tuple[Any, ...]:
        args: Any = detach(x), requires_grad(x), OrderedDict()
        usual = vars(Parameter(detach(x), requires_grad=False))
        if own := {name: a for name, a in own_attributes(x).items() if name not in usual}:
            return _Global("torch._utils._rebuild_parameter_with_state"), (*args, own)
        return _Global("torch._utils._rebuild_parameter"), args

    def _tensor(self, x: Tensor) -> tuple[Any, ...]:
        key, shape = self._keys.setdefault(identity_of(x), str(len(self.tensors))), tuple(x.shape)
        if int(key) == len(self.tensors):
            self.tensors.append(x)
        kind = _Global(f"torch.{_STORAGE_OF[dtype_of(x)]}")
        storage = _Storage(("storage", kind, key, str(device_of(x)), math.prod(shape)))
        args: Any = storage, 0, shape, dense_strides(shape), requires_grad(x), OrderedDict()
        rebuild = _Global("torch._utils._rebuild_tensor_v2")
        if own := own_attributes(x):
            typed = rebuild, _Global("torch.Tensor"), args, own
            return _Global("torch._tensor._rebuild_from_type_v2"), typed
        return rebuild, args


def write(file: IO[bytes], obj: object, protocol: int) -> None:
    pickler = _Pickler(pickled := io.BytesIO(), protocol)
    pickler.dump(obj)
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in [("data.pkl", pickled.getvalue()), ("byteorder", b"little")]:
            _add(archive, name, data)
        for key, x in enumerate(pickler.tensors):
            _add(archive, f"data/{key}", memory_of(x))
        _add(archive, "version", b"3\n")


def _add(archive: Any, name: str, data: Any) -> None:
    entry = zipfile.ZipInfo(f"archive/{name}")
    entry.CRC, is_large = 0, len(data) > zipfile.ZIP64_LIMIT
    padding = -(archive.fp.tell() + len(entry.FileHeader(is_large)) + 4) % _ALIGNMENT
    entry.extra = b"FB" + padding.to_bytes(2, "little") + bytes(padding)
    with archive.open(entry, "w", force_zip64=is_large) as member:
        member.write(data)
