"""The errors and the warning that compat raises."""

from __future__ import annotations

import sys
import warnings


class CompatError(Exception):
    """Base of compat's own errors."""


class BackendError(CompatError, ImportError):
    """A framework is missing, broken or misnamed."""


class DeviceError(CompatError, ValueError, RuntimeError):
    """A device is absent or misspelt."""


class UnsupportedError(CompatError, NotImplementedError):
    """This framework, version or device cannot do what was asked."""


class GradError(CompatError, RuntimeError):
    """A gradient cannot be computed as asked."""


class CheckpointError(CompatError):
    """A checkpoint cannot be read or written."""


class CompatWarning(UserWarning):
    """A call had less effect than asked. Given once per cause."""


_warned: set[str] = set()


def warn_once(message: str) -> None:
    """Warn at the caller's own line, the first time that `message` comes up."""
    if message in _warned:
        return
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("compat.", "contextlib")
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, CompatWarning, stacklevel=level)
    _warned.add(message)
