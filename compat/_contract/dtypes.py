"""What an adapter provides for dtypes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from compat._typing import DType, Tensor


class DTypes(Protocol):
    BY_NAME: Mapping[str, DType]
    NAMES: Mapping[DType, str]

    def cast(self, x: Tensor, dtype: DType, /) -> Tensor:
        """`dtype` differs from that of `x`. A cast to integers cuts the graph."""

    def widened(self, kernel: Callable[..., Any], x: Tensor, /, *rest: Any) -> Any:
        """Call `kernel(x, *rest)`, in a wider dtype if there are no kernels for this one."""

    def is_readable(self, x: Tensor, /) -> bool:
        """Whether values can be read for a check: on the CPU, and outside tracing."""
