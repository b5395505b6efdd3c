"""Paddle's XPU streams, made to behave as its others do.

They have no `query`, and the one that `current_stream` gives turns into whichever is current.
"""

from __future__ import annotations

from typing import Any

import paddle


class XpuStream:
    def __init__(self, native: Any, index: int) -> None:
        self.native, self.index = native, index
        self._as_parameter_ = native._as_parameter_

    def is_displaced(self) -> bool:
        """Whether Paddle's object stands for another stream at the moment."""
        return bool(self.native._as_parameter_.value != self._as_parameter_.value)

    def synchronize(self) -> None:
        if self.is_displaced():
            paddle.device.synchronize(f"xpu:{self.index}")
        else:
            self.native.synchronize()

    def query(self) -> bool:
        self.synchronize()
        return True

    def wait_event(self, event: XpuEvent) -> None:
        if self.is_displaced():
            event.synchronize()
        else:
            self.native.wait_event(event.native)


class XpuEvent:
    def __init__(self, native: Any) -> None:
        self.native = native
        self.query, self.synchronize = native.query, native.synchronize

    def record(self, stream: XpuStream) -> None:
        if stream.is_displaced():
            stream.synchronize()  # after which a mark in any stream comes late enough
        self.native.record(stream.native)
