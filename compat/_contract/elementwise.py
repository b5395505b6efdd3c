"""What an adapter provides for elementwise functions."""

from __future__ import annotations

from typing import Protocol

from compat._contract.kernels import (
    Binary,
    Unary,
)
from compat._typing import Tensor


class Elementwise(Protocol):
    abs: Unary
    acos: Unary
    acosh: Unary
    asin: Unary
    asinh: Unary
    atan: Unary
    atanh: Unary
    bitwise_invert: Unary
    ceil: Unary
    conj: Unary
    cos: Unary
    cosh: Unary
    digamma: Unary
    erf: Unary
    erfinv: Unary
    exp: Unary
    expm1: Unary
    floor: Unary
    i0: Unary
    i0e: Unary
    i1: Unary
    i1e: Unary
    imag: Unary
    isfinite: Unary
    isinf: Unary
    isnan: Unary
    lgamma: Unary
    log: Unary
    log10: Unary
    log1p: Unary
    log2: Unary
    negative: Unary
    real: Unary
    reciprocal: Unary
    round: Unary
    rsqrt: Unary
    sigmoid: Unary
    sign: Unary
    signbit: Unary
    sin: Unary
    sinh: Unary
    sqrt: Unary
    square: Unary
    tan: Unary
    tanh: Unary
    trunc: Unary
    add: Binary
    atan2: Binary
    bitwise_and: Binary
    bitwise_left_shift: Binary
    bitwise_or: Binary
    bitwise_right_shift: Binary
    bitwise_xor: Binary
    complex: Binary
    copysign: Binary
    divide: Binary
    equal: Binary
    floor_divide: Binary
    gammaincc: Binary
    greater: Binary
    greater_equal: Binary
    less: Binary
    less_equal: Binary
    maximum: Binary
    minimum: Binary
    multiply: Binary
    nextafter: Binary
    not_equal: Binary
    pow: Binary
    remainder: Binary
    subtract: Binary

    @property
    def hypot(self) -> Binary | None:
        """`None` has compat compose it."""

    @property
    def logaddexp(self) -> Binary | None:
        """`None` has compat compose it."""

    def polygamma(self, x: Tensor, n: int, /) -> Tensor:
        """`n` is at least 1."""

    def clip(self, x: Tensor, low: float, high: float, /) -> Tensor:
        """`x` is floating, and `low <= high`."""

    def where(self, x1: Tensor, x2: Tensor, condition: Tensor, /) -> Tensor: ...
