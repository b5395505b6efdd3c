"""A version that compares as a version does, with strings and tuples too."""

import operator
import re
from collections.abc import Callable
from typing import Any

from compat.torch import _names
from compat.torch._modules import complete


def _rank(version: Any) -> tuple[Any, ...]:
    text = ".".join(map(str, version)) if isinstance(version, tuple) else str(version)
    parsed = re.fullmatch(r"v?(\d+(?:\.\d+)*)([^+]*)(\+.*)?", text.strip())
    if parsed is None:
        raise ValueError(text)
    numbers = [int(number) for number in parsed[1].split(".")]
    is_released = not parsed[2] or "post" in parsed[2]
    return (*numbers, *[0] * (4 - len(numbers)), is_released)


def _comparison(compare: Callable[[Any, Any], bool]) -> Any:
    def method(self: str, other: Any) -> Any:
        try:
            return compare(_rank(self), _rank(other))
        except ValueError:  # it is no version, so it compares as text
            return compare(str(self), other)

    return method


class TorchVersion(str):
    """The type of `torch.__version__`."""

    __slots__ = ()
    __hash__ = str.__hash__
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)


__version__ = TorchVersion(_names.VERSION)

__getattr__ = complete(__name__)
