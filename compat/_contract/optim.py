"""What an adapter provides for optimizers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol


class Optimizers(Protocol):
    @property
    def ENGINES(self) -> Mapping[str, type[Any]]:
        """Base classes that behave as torch's of the same name, but take `(groups, defaults)`.

        An optimizer that is left out runs compat's own rule.
        """

    @property
    def SCHEDULERS(self) -> Mapping[str, type[Any]]:
        """The framework's schedulers by torch's names, which compat's are to derive from."""
