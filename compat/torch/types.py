"""The aliases that torch offers for annotations."""

from collections.abc import Sequence
from os import PathLike
from typing import IO

from compat.torch import _types
from compat.torch._modules import complete

Number = int | float | bool
Device = _types.device | str | int | None
FileLike = str | PathLike[str] | IO[bytes]
_int, _float, _bool, _str, _complex = int, float, bool, str, complex
_size = _types.Size | Sequence[int]

__getattr__ = complete(__name__)
