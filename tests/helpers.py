"""What several test files share."""

import contextlib
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import compat

ROOT = Path(__file__).parents[1]
MIB = 2**20


def run(*arguments, env=None, cwd=None, python=sys.executable):
    """Run Python in a fresh process with none of compat's variables."""
    inherited = {
        k: v for k, v in os.environ.items() if k not in ("COMPAT_BACKEND", "OMP_NUM_THREADS")
    }
    command = [python, *map(str, arguments)]
    return subprocess.run(
        command,
        env={**inherited, **(env or {})},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=900,
    )


def run_script(code, *flags, **options):
    """Run code that asserts for itself, and return what it printed."""
    result = run(*flags, "-c", textwrap.dedent(code), **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


def leaf(values, dtype="float64", device=None):
    return compat.asarray(values, dtype=dtype, device=device, requires_grad=True)


def values(x):
    return compat.to_numpy(x).tolist()


def dtype_of(x):
    return str(x.dtype).rpartition(".")[2]


def assert_close(actual, expected, tolerance=1e-9):
    array = compat.to_numpy(actual)
    assert array.shape == np.shape(expected)
    np.testing.assert_allclose(array, expected, tolerance, tolerance)


def paddle_before(*version):
    backend = compat.get_backend()
    return backend.name == "paddle" and tuple(map(int, backend.version.split(".")[:2])) < version


def is_old_paddles_refusal(error):
    if group := getattr(error, "exceptions", None):  # as Hypothesis raises them
        return all(map(is_old_paddles_refusal, group))
    refusal = r"needs Paddle 3\.\d or later, and this is (2|3\.[0-2])\."
    return isinstance(error, compat.UnsupportedError) and bool(re.search(refusal, str(error)))


@contextlib.contextmanager
def old_paddle_may_refuse():
    """Let a Paddle before 3.3 raise `UnsupportedError` with the version that it needs."""
    try:
        yield
    except compat.UnsupportedError as error:
        if not is_old_paddles_refusal(error):
            raise


needs_both = pytest.mark.skipif(
    len(compat.available_backends()) < 2, reason="needs both frameworks"
)


def other():
    """Name the framework that is not active."""
    return "torch" if compat.get_backend().name == "paddle" else "paddle"


def native_torch():
    """Return torch, as a source of expected values."""
    if "torch" not in compat.available_backends():
        pytest.skip("needs torch")
    with compat.use_backend("torch") as backend:
        return backend.native


def current_torch():
    """Return torch, if it has the meanings that `compat.torch` follows."""
    torch = native_torch()
    if torch.__version__ < "2.13":
        pytest.skip("compat.torch follows torch 2.13")
    return torch


@contextlib.contextmanager
def ctrl_c_at(count, name=None):
    """Interrupt as the `count`th Python function starts, of all or of those with this name."""
    left, before = count, sys.gettrace()

    def trace(frame, event, argument):
        nonlocal left
        left -= name in (None, frame.f_code.co_name)
        if not left:
            raise KeyboardInterrupt  # which also ends the tracing

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)
