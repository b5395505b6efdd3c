"""The parts of complex numbers. Each of these is linear, and its rule is another of them."""

from __future__ import annotations

from compat._dtypes import COMPLEX
from compat._ops.derivatives import Kernel, Rule, in_higher_order, with_rule
from compat._ops.promotion import Domain, category_of, constant, promoted
from compat._registry.dispatch import adapter_of
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike

_ONLY_COMPLEX = Domain("complex", (COMPLEX,))


def _ruled(kernel: Kernel, rule: Rule) -> Kernel:
    return in_higher_order(kernel, with_rule(kernel, rule))


_real = _ruled(
    lambda x: adapter_of(x).elementwise.real(x),
    lambda g, y, x: from_parts(g, constant(g, 0, g.shape)),
)
_imag = _ruled(
    lambda x: adapter_of(x).elementwise.imag(x),
    lambda g, y, x: from_parts(constant(g, 0, g.shape), g),
)
_conj = _ruled(lambda x: adapter_of(x).elementwise.conj(x), lambda g, y, x: conj(g))
_complex = _ruled(
    lambda a, b: adapter_of(a).elementwise.complex(a, b), lambda g, y, a, b: (real(g), imag(g))
)


@overridable
def real(x: TensorLike, /) -> Tensor:
    """Return the real part."""
    return _real(x) if category_of(x) == COMPLEX else x


@overridable
def imag(x: TensorLike, /) -> Tensor:
    """Return the imaginary part of a complex tensor."""
    return _imag(*promoted("imag", _ONLY_COMPLEX, x)[1])


@overridable
def conj(x: TensorLike, /) -> Tensor:
    """Return the complex conjugate."""
    return _conj(x) if category_of(x) == COMPLEX else x


@overridable
def from_parts(real: Tensor, imag: Tensor, /) -> Tensor:
    """Return `real + 1j * imag`, exactly. Both are float32, or both float64."""
    return _complex(real, imag)
