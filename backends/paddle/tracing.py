"""Tells when `paddle.jit.to_static` is running, since reading a tensor's place splits its graph."""

from __future__ import annotations

from paddle.base.dygraph.base import in_to_static_mode
from paddle.jit.sot.psdb import in_sot

from compat._typing import Tensor


def is_tracing() -> bool:
    return bool(in_sot() or in_to_static_mode())


def records(x: Tensor) -> bool:
    """Whether a gradient may be asked of `x`, so that its repair is worth the cost."""
    return not x.stop_gradient  # asking for the grad mode too would split a traced graph
