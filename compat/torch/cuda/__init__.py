"""`torch.cuda`: NVIDIA's GPUs, and AMD's in a ROCm build."""

from compat.torch import _markers, _streams
from compat.torch._device_module import DeviceModule
from compat.torch._modules import complete
from compat.torch._tensor_class import typed_tensors


class Stream(_streams.Stream):
    """A queue of work on a GPU. `cuda_stream` is the `cudaStream_t` for a kernel launcher."""

    _type = "cuda"
    cuda_stream = _streams.Stream.handle


class Event(_streams.Event):
    """A mark in a GPU's stream."""

    _type = "cuda"


_cuda = DeviceModule("cuda", Stream)
globals().update(**_cuda.members(__name__), **typed_tensors(__name__, "cuda"))
has_half = True
ipc_collect = _markers.ignored  # no device memory is shared between processes


def is_tf32_supported() -> bool:
    """Return whether the current GPU has TF32 arithmetic."""
    return _cuda.is_available() and (_cuda.get_device_capability() or (0, 0)) >= (8, 0)


__getattr__ = complete(__name__)
