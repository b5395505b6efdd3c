"""What the simulators imitate of real hardware, so that the branches for it are run.

torch's simulator refuses what a profile lacks, as torch does. Paddle would compute it on the host
without a word, so there a test finds it in the log of kernels.
"""

import math
from contextlib import ExitStack, contextmanager
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from compat._contract.devices import DeviceFeatures

_HALVES = ("float16", "bfloat16")
DTYPES = {
    **{"Double": "float64", "ComplexDouble": "complex128", "ComplexFloat": "complex64"},
    **{"11": "float64", "12": "complex64", "13": "complex128"},  # Paddle's DataType
}


class Profile(NamedTuple):
    backend: str
    like: str
    features: DeviceFeatures
    kernels: frozenset | None = None
    """Those that it has, if it lacks any."""

    def lacks(self, kernel, dtype):
        if dtype in ("float64", "complex128") and not self.features.float64:
            return True
        if dtype == "complex64" and not self.features.complex:
            return True
        return self.kernels is not None and kernel not in self.kernels


def _listed(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return frozenset(word for line in lines for word in line.partition("#")[0].split())


PROFILES = {
    profile[:2]: profile
    for profile in (
        Profile("torch", "cuda", DeviceFeatures(integer_products=False, half_kernels=_HALVES)),
        Profile("torch", "xpu", DeviceFeatures(False, True, False, _HALVES)),
        Profile("paddle", "cuda", DeviceFeatures(half_kernels=_HALVES)),
        Profile(
            "paddle",
            "xpu",
            DeviceFeatures(False, False, False, _HALVES),
            _listed("xpu_kernels.txt"),
        ),
    )
}


def imitate_on_paddle(paddle, profile):
    """Give the plugin the profile's kernels, and load compat's adapter as in such a build."""
    ops, cast, values_of = paddle._C_ops, paddle._C_ops.cast, paddle.Tensor.numpy
    floats = (paddle.float32, paddle.float64)
    halves = [getattr(paddle, name) for name in profile.features.half_kernels]

    def is_on_device(x):
        return isinstance(x, paddle.Tensor) and x.place.is_custom_place()

    def recast(value, sources, target):
        if isinstance(value, (list, tuple)):
            return type(value)(recast(item, sources, target) for item in value)
        return cast(value, target) if is_on_device(value) and value.dtype in sources else value

    def with_16_bits(kernel):
        """Such a kernel computes in float32, and rounds its result."""

        @wraps(kernel)
        def call(*args, **kwargs):
            try:
                return kernel(*args, **kwargs)
            except RuntimeError as error:
                flat = [x for a in args for x in (a if isinstance(a, (list, tuple)) else [a])]
                narrow = [x.dtype for x in flat if is_on_device(x) and x.dtype in halves]
                if not narrow or "is not registered" not in str(error):
                    raise
            wide = [paddle.float32 if a is narrow[0] else a for a in args]
            result = kernel(*recast(wide, halves, paddle.float32), **kwargs)
            return recast(result, [paddle.float32], narrow[0])

        return call

    def from_a_finite_start(kernel, edge):
        """CUDA's reductions start from the last finite number, and not from an infinity."""

        def call(x, *args, **kwargs):
            found = kernel(x, *args, **kwargs)
            if not (is_on_device(x) and x.dtype in floats):
                return found
            start = math.copysign(paddle.finfo(x.dtype).max, edge)
            if not (values_of(found) == edge).any():  # the usual case adds no kernel to the log
                return found
            return paddle.where(found == edge, paddle.full_like(found, start), found)

        return call

    def unless_finite(name, replacement):
        """Where the CPU's kernel has a fault that the device's lacks, or the other way round."""
        kernel = getattr(ops, name)

        def call(x, *args, **kwargs):
            if is_on_device(x) and x.dtype in floats and not np.isfinite(values_of(x)).all():
                return replacement(kernel, x, *args)
            return kernel(x, *args, **kwargs)

        setattr(ops, name, call)

    def zeroing_nan(x):
        return paddle.where(paddle.isnan(x), paddle.zeros_like(x), x)

    def softmax(kernel, x, axis):
        powers = paddle.exp(x - paddle.max(x, axis, keepdim=True))
        return powers / paddle.sum(powers, axis, keepdim=True)

    unless_finite("softmax", softmax)
    unless_finite("sqrt", lambda kernel, x: cast(kernel(cast(x, paddle.float64)), x.dtype))
    unless_finite("relu", lambda kernel, x: paddle.where(paddle.isnan(x), x, kernel(x)))
    if profile.like == "cuda":
        unless_finite("hardtanh", lambda kernel, x, *ends: kernel(zeroing_nan(x), *ends))
        for name in ("max", "amax", "min", "amin"):
            edge = -math.inf if name.endswith("max") else math.inf
            setattr(ops, name, from_a_finite_start(getattr(ops, name), edge))
    for name in ops.__all__:
        if not name.endswith("_") and callable(getattr(ops, name)):
            setattr(ops, name, with_16_bits(getattr(ops, name)))
    # These are native code, and go round `_C_ops`.
    paddle.matmul = with_16_bits(paddle.matmul)
    for name in ("add", "sub", "mul", "truediv", "matmul"):
        setattr(paddle.Tensor, f"__{name}__", with_16_bits(getattr(paddle.Tensor, f"__{name}__")))
    with mock.patch.object(paddle, f"is_compiled_with_{profile.like}", return_value=True):
        adapter = import_module("compat.backends.paddle")
    adapter.devices.accelerators()["simdev"].features = lambda index: profile.features


@contextmanager
def transfers_logged(entries):
    """Paddle's simulator copies for every kernel, so catch here the copies that code asks for."""
    tensor = import_module("paddle").Tensor

    def logging(name):
        method = getattr(tensor, name)

        def call(x, *args, **kwargs):
            if x.place.is_custom_place():
                entries.append(("to_host", "other"))
            elif name == "_copy_to" and "simdev" in str(args[0]):
                entries.append(("to_device", "other"))
            return method(x, *args, **kwargs)

        return call

    with ExitStack() as patches:
        for name in ("numpy", "_getitem_from_offset", "_copy_to"):
            patches.enter_context(mock.patch.object(tensor, name, logging(name)))
        yield
