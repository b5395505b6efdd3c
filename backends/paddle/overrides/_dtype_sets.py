"""Sets of dtypes that are quick to search.

Comparing two of Paddle's dtypes, or hashing one, takes half as long as a tiny kernel.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from paddle import (
    bfloat16,
    bool as bool_,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
)


class DTypes:
    """Finds a dtype by identity, since an eager tensor always gives the same object."""

    def __init__(self, *members: Any) -> None:
        self.members = members
        self.identities = frozenset(map(id, members))

    def __contains__(self, dtype: object) -> bool:
        return id(dtype) in self.identities

    def __iter__(self) -> Iterator[Any]:
        return iter(self.members)


FLOATS = DTypes(float32, float64)
HALVES = DTypes(bfloat16, float16)
COMPLEX = DTypes(complex64, complex128)
INTEGERS = DTypes(int64, int32, uint8, int8, int16)
WIDE = DTypes(float32, int64, float64, int32)
"""The dtypes that nearly every kernel takes."""
REAL = DTypes(*FLOATS, *HALVES, *INTEGERS, bool_)
BITS = DTypes(bool_, *INTEGERS)
WIDE_INTEGERS = DTypes(int64, int32)
WIDE_OR_BOOL = DTypes(*WIDE, bool_)
