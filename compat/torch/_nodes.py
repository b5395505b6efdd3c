"""What `x.grad_fn` gives."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from compat._errors import UnsupportedError

REFUSED = {
    "next_functions": "Name the inputs that you want gradients for, or run this on torch itself.",
    "register_hook": "Use register_hook on the tensor.",
    "register_prehook": "Use register_hook on the tensor.",
}


@dataclass(frozen=True, repr=False)
class Node:
    """Tells one recorded operation from another. The graph around it is not torch's."""

    _native: Any = field(compare=False)
    _identity: Hashable

    def name(self) -> str:
        return str(self._native.name()).replace("GradNode", "Backward0")

    def __repr__(self) -> str:
        return f"<{self.name()} object>"

    def __getattr__(self, name: str) -> NoReturn:
        if name not in REFUSED:
            raise AttributeError(f"compat's grad_fn has no attribute {name!r}")
        # Not an AttributeError, which `hasattr` would take for the end of the graph.
        raise UnsupportedError(
            f"compat has no grad_fn.{name}, since the framework's graph has other nodes and edges "
            f"than torch's. {REFUSED[name]}"
        )
