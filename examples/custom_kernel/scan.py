"""What a kernel library does to serve both frameworks: one binary, and one autograd function.

python examples/custom_kernel/scan.py

It needs a C compiler, as `cc` or in the variable CC.
"""

import ctypes
import functools
import math
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import compat


@functools.cache
def library():
    """Compile the kernel. It links against neither framework, so a wheel could ship it built."""
    compiler = shlex.split(os.environ.get("CC") or "cc")
    with tempfile.TemporaryDirectory() as folder:
        source, binary = Path(__file__).with_suffix(".c"), Path(folder, "scan.so")
        subprocess.run([*compiler, "-O2", "-shared", "-fPIC", source, "-o", binary], check=True)
        return ctypes.CDLL(str(binary))


def launch(kernel, inputs, outputs):
    """Run a kernel on tensors of one shape and dtype, and return that many new `outputs`."""
    inputs = [compat.contiguous(x) for x in inputs]  # held here until the kernel has run
    first, device = inputs[0], compat.device_of(inputs[0])
    results = [compat.empty_like(first) for _ in range(outputs)]
    dtype = "float32" if compat.isdtype(first.dtype, "float32") else "float64"
    getattr(library(), f"{kernel}_{dtype}")(
        *[ctypes.c_void_p(compat.data_ptr(x)) for x in inputs + results],
        ctypes.c_int64(math.prod(first.shape[:-1])),
        ctypes.c_int64(first.shape[-1]),
        ctypes.c_void_p(compat.current_stream(device).handle),
    )
    return results


class Scan(compat.autograd.Function):
    @staticmethod
    def forward(ctx, a, x):
        (y,) = launch("forward", [a, x], outputs=1)
        ctx.save_for_backward(a, y)
        return y

    @staticmethod
    def backward(ctx, gradient):
        return ScanBackward.apply(*ctx.saved_tensors, gradient)


class ScanBackward(compat.autograd.Function):
    """It has no backward of its own, so a second derivative raises, where it would be wrong."""

    @staticmethod
    def forward(ctx, a, y, gradient):
        return tuple(launch("backward", [a, y, gradient], outputs=2))


def scan(a, x):
    """Return `y[..., t] = a[..., t] * y[..., t - 1] + x[..., t]`."""
    # The kernel trusts its addresses, so everything is checked here.
    dtype = compat.result_type(a, x)
    if not compat.isdtype(dtype, ("float32", "float64")):
        raise TypeError(f"scan takes float32 or float64, not {dtype}")
    if {compat.device_of(a).type, compat.device_of(x).type} != {"cpu"}:
        raise compat.DeviceError("this build of scan has a CPU kernel only")
    a, x = compat.broadcast_arrays(*[compat.astype(t, dtype, copy=False) for t in (a, x)])
    if x.ndim == 0:
        raise ValueError("scan needs at least one axis")
    return Scan.apply(a, x)


if __name__ == "__main__":
    for name in compat.available_backends():
        with compat.use_backend(name):
            decay = compat.asarray(0.5, requires_grad=True)
            y = scan(decay, compat.ones(4))
            (slope,) = compat.grad(y[-1], decay)
            print(f"{name:7} y = {y.tolist()}, and the last one's gradient is {slope.item()}")
