"""A simulated accelerator for each framework: `simdev`, two devices of 256 MiB in host memory.

Starting one cannot be undone, so it gets a process of its own: `pytest --simulator torch`.
With a profile, as in `--simulator paddle:xpu`, it has and lacks what such hardware does.
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import tempfile
import types
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path

from tests.simulators.profiles import DTYPES, PROFILES, imitate_on_paddle, transfers_logged

CAPACITY = 256 << 20
COMPILER = shutil.which(os.environ.get("CXX", "g++"))
_HERE = Path(__file__).parent
_library = _log = None
profile = None


def build(backend, part="device"):
    """Return a library of the simulator, compiled once for each source and framework."""
    package = Path(find_spec(backend).origin).parent
    source = _HERE / f"{backend}_{part}.cc"
    command = [COMPILER, "-std=c++20", "-shared", "-fPIC", f"-I{package}/include", str(source)]
    if backend == "torch":
        command += [f"-L{package}/lib", f"-Wl,-rpath,{package}/lib", "-lc10", "-ltorch_cpu"]
    installed = (package / "__init__.py").stat().st_mtime_ns
    text = source.read_text() + (_HERE / "log.h").read_text()
    key = hashlib.sha256(f"{package}{installed}{text}".encode()).hexdigest()[:16]
    # Paddle loads every library in its plugin folder, so each has a folder of its own.
    library = _HERE.parents[1] / ".simulator_cache" / f"{backend}-{key}" / f"libsim{part}.so"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=library.parents[1]) as folder:
            subprocess.run([*command, "-o", f"{folder}/built"], check=True)
            os.replace(f"{folder}/built", library)
    return library


def start(name):
    """Start "torch", or "paddle:xpu", before Paddle's import or torch's first backward pass."""
    global _library, _log, profile
    backend, _, like = name.partition(":")
    profile = PROFILES[backend, like] if like else None
    path = build(backend)
    if backend == "paddle":
        os.environ["CUSTOM_DEVICE_ROOT"] = str(path.parent)
        os.environ["GLOG_minloglevel"] = "2"  # noqa: SIM112
        # The simulator borrows CPU kernels, and Paddle does not lend the one that packs a view.
        os.environ["FLAGS_use_stride_kernel"] = "0"  # noqa: SIM112
        if profile:
            _log = ctypes.CDLL(str(build(backend, "kernels")), ctypes.RTLD_GLOBAL)
    framework = __import__(backend)
    _library = ctypes.CDLL(str(path))
    _library.simdev_held.restype = _library.simdev_waits.restype = ctypes.c_size_t
    if backend == "torch":
        _log = _library
        _register(framework)
        if profile:
            _library.simdev_restrict(profile.features.float64, profile.features.integer_products)
    elif profile:
        imitate_on_paddle(framework, profile)


@contextmanager
def logged():
    """Give a list, which after the block holds each kernel or transfer as (name, dtype)."""
    _log.simdev_end_log.restype = ctypes.c_char_p
    entries = []
    _log.simdev_start_log()
    try:
        with transfers_logged(entries) if profile.backend == "paddle" else nullcontext():
            yield entries
    finally:
        lines = _log.simdev_end_log().decode().splitlines()
        entries += [(name, DTYPES.get(dtype, "other")) for name, dtype in map(str.split, lines)]


def _register(torch):
    torch.utils.rename_privateuse1_backend("simdev")
    module = types.ModuleType("torch.simdev")
    module.is_available = module.is_initialized = lambda: True
    module.device_count = lambda: 2
    module.current_device = torch.accelerator.current_device_index
    module.get_amp_supported_dtype = list
    module._is_in_bad_fork = lambda: False
    # Its kernels are the CPU's, and so is its generator.
    seeds = [0, 0]
    module.manual_seed_all = lambda seed: seeds.__setitem__(slice(None), [seed, seed])
    module.manual_seed = lambda seed: seeds.__setitem__(module.current_device(), seed)
    module.initial_seed = lambda: seeds[module.current_device()]
    module.get_rng_state = lambda device=None: torch.get_rng_state()
    module.set_rng_state = lambda state, device=None: torch.set_rng_state(state)
    torch._register_device_module("simdev", module)


def held(index):
    """Return the simulator's own count of the bytes that it has handed out for a device."""
    return _library.simdev_held(index)


def waits(index):
    """Return how often a device was synchronized."""
    return _library.simdev_waits(index)
