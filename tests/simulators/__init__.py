"""A simulated accelerator for each framework: `simdev`, two cards of 256 MiB in host memory.

Starting one cannot be undone, so it gets a process of its own: `pytest --simulator torch`.
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import tempfile
import types
from importlib.util import find_spec
from pathlib import Path

CAPACITY = 256 << 20
COMPILER = shutil.which(os.environ.get("CXX", "g++"))
_HERE = Path(__file__).parent
_library = None


def build(backend):
    """Return the simulator's library, compiling it once for each source and framework install."""
    package = Path(find_spec(backend).origin).parent
    source = _HERE / f"{backend}_device.cc"
    command = [COMPILER, "-std=c++20", "-shared", "-fPIC", f"-I{package}/include", str(source)]
    if backend == "torch":
        command += [f"-L{package}/lib", f"-Wl,-rpath,{package}/lib", "-lc10", "-ltorch_cpu"]
    installed = (package / "__init__.py").stat().st_mtime_ns
    key = hashlib.sha256(f"{package}{installed}{source.read_text()}".encode()).hexdigest()[:16]
    # Paddle loads every library in its plugin folder, so each has a folder of its own.
    library = _HERE.parents[1] / ".simulator_cache" / f"{backend}-{key}" / "libsimdev.so"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=library.parents[1]) as folder:
            subprocess.run([*command, "-o", f"{folder}/built"], check=True)
            os.replace(f"{folder}/built", library)
    return library


def start(backend):
    """Call this before Paddle is imported, or before torch's first backward pass."""
    global _library
    path = build(backend)
    if backend == "paddle":
        os.environ["CUSTOM_DEVICE_ROOT"] = str(path.parent)
        os.environ["GLOG_minloglevel"] = "2"  # noqa: SIM112
        # The simulator borrows CPU kernels, and Paddle does not lend the one that packs a view.
        os.environ["FLAGS_use_stride_kernel"] = "0"  # noqa: SIM112
    framework = __import__(backend)
    _library = ctypes.CDLL(str(path))
    _library.simdev_held.restype = _library.simdev_waits.restype = ctypes.c_size_t
    if backend == "torch":
        _register(framework)


def _register(torch):
    torch.utils.rename_privateuse1_backend("simdev")
    module = types.ModuleType("torch.simdev")
    module.is_available = module.is_initialized = lambda: True
    module.device_count = lambda: 2
    module.current_device = torch.accelerator.current_device_index
    module.get_amp_supported_dtype = list
    module._is_in_bad_fork = lambda: False
    # Its kernels are the CPU's, and so is its generator.
    module.manual_seed_all = lambda seed: None
    module.get_rng_state = lambda device=None: torch.get_rng_state()
    module.set_rng_state = lambda state, device=None: torch.set_rng_state(state)
    torch._register_device_module("simdev", module)


def held(card):
    """Return the simulator's own count of the bytes that it has handed out for a card."""
    return _library.simdev_held(card)


def waits(card):
    """Return how often a card was synchronized."""
    return _library.simdev_waits(card)
