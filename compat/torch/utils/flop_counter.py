"""A counter of operations that can be made and read, as trainers do, but that cannot count."""

from __future__ import annotations

from typing import Any, NoReturn

from compat._errors import UnsupportedError
from compat.torch._modules import complete


class FlopCounterMode:
    """It stays empty, since entering it raises."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.flop_counts: dict[str, dict[Any, int]] = {}

    def __enter__(self) -> NoReturn:
        raise UnsupportedError(
            "FlopCounterMode watches torch's dispatcher, and compat has none. Turn the counting "
            "off, or run this part on torch itself."
        )

    def __exit__(self, *error: object) -> None:
        pass

    def get_flop_counts(self) -> dict[str, dict[Any, int]]:
        """Return the counts of each module."""
        return self.flop_counts

    def get_total_flops(self) -> int:
        """Return their sum."""
        return 0


__getattr__ = complete(__name__)
