"""Which of torch's functions give a result that is not in C order."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from compat._ops.layouts import laid_out_like, lay_out, lay_out_by_columns
from compat._registry.dispatch import adapter_of, is_tensor

Rule: TypeAlias = Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]

_ELEMENTWISE = """
abs acos acosh add addcdiv addcmul angle asin asinh atan atan2 atanh bitwise_and bitwise_left_shift
bitwise_not bitwise_or bitwise_right_shift bitwise_xor ceil clamp clamp_max clamp_min complex
conj_physical copysign cos cosh deg2rad digamma div entr eq erf erfc erfcx erfinv exp exp2 expm1
float_power floor floor_divide fmax fmin fmod frac frexp gcd ge gt heaviside hypot i0 i0e i1 i1e
igamma igammac isclose isfinite isinf isnan isneginf isposinf isreal lcm ldexp le lerp lgamma log
log10 log1p log2 log_ndtr logaddexp logaddexp2 logical_and logical_not logical_or logical_xor logit
lt maximum minimum mul nan_to_num ndtr ndtri ne neg nextafter polar pow rad2deg reciprocal remainder
round rsqrt rsub sgn sigmoid sign signbit sin sinc sinh sqrt square sub tan tanh true_divide trunc
where xlog1py xlogy zeta negative bitwise_invert
"""
_OF_THE_FIRST = """
argsort as_tensor asarray clone empty_like fill flip fliplr flipud full_like msort ones_like
rand_like randint_like randn_like sort tensor to to_dtype type_as typed zeros_like alpha_dropout
dropout elu gelu hardshrink hardsigmoid hardswish hardtanh leaky_relu mish normalize relu relu6 selu
celu silu softplus softshrink softsign tanhshrink threshold
"""
_BY_COLUMNS = {
    **dict.fromkeys("argwhere cholesky cholesky_ex cholesky_inverse cholesky_solve".split(), (0,)),
    **dict.fromkeys("inv inv_ex inverse lu_factor nonzero solve solve_ex".split(), (0,)),
    **{"eig": (1,), "eigh": (1,), "qr": (0, 1), "triangular_solve": (0, 1), "svd": (0,)},
}


def _like_all(result: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return laid_out_like(result, (*args, *kwargs.values()) if kwargs else args)


def _like_the_first(result: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if kwargs and getattr(kwargs.get("memory_format"), "name", "preserve")[:8] != "preserve":
        return result
    flags = getattr(args[0], "flags", None) if args and not is_tensor(args[0]) else None
    if not getattr(flags, "c_contiguous", True) and adapter_of(result).layouts.is_in_order(result):
        lay_out(result, [tuple(map(abs, args[0].strides))])  # a copy of a NumPy array
    return laid_out_like(result, args[:1] or [kwargs.get("input")])


def _by_columns(places: tuple[int, ...], result: Any, *arguments: Any) -> Any:
    parts = result if isinstance(result, tuple) else (result,)
    is_svd = hasattr(result, "Vh")
    for place, part in enumerate(parts):
        if (place in places or (is_svd and place == 2)) and is_tensor(part):
            lay_out_by_columns(part)
    return result


RULES: dict[str, Rule] = {
    **dict.fromkeys(_ELEMENTWISE.split(), _like_all),
    **dict.fromkeys(_OF_THE_FIRST.split(), _like_the_first),
    **{name: partial(_by_columns, places) for name, places in _BY_COLUMNS.items()},
}
"""By the function's name: what notes the layout of its result, and returns that."""
