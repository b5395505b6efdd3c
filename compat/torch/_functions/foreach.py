"""torch's `_foreach_*` functions: one function of the table, applied along lists of tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from compat._ops import aliasing
from compat._ops.datatypes import astype
from compat._ops.linalg.norms import vector_norm
from compat._registry.dispatch import is_tensor
from compat._typing import DType, Tensor
from compat.torch._table import METHODS, export

_WITH_IN_PLACE_FORMS = """
    abs acos add asin atan ceil clamp_max clamp_min cos cosh div erf erfc exp expm1 floor frac lerp
    lgamma log log10 log1p log2 mul neg reciprocal round rsqrt sigmoid sign sin sinh sqrt sub tan
    tanh trunc pow
"""
_OPERAND_NAMES = ("other", "tensors1", "exponent", "weight", "weights", "scalar", "scalars", "src")


def _rows(*operands: Any) -> list[tuple[Any, ...]]:
    """Return the operands of each call. One that is no list goes to every call."""
    lengths = {len(x) for x in operands if isinstance(x, (list, tuple))}
    if len(lengths) != 1 or 0 in lengths:
        raise ValueError(f"the lists must have one length above 0, but have {sorted(lengths)}")
    (count,) = lengths
    return list(
        zip(*[x if isinstance(x, (list, tuple)) else [x] * count for x in operands], strict=True)
    )


def _foreach(name: str, each: Callable[..., Tensor]) -> None:
    @export(name=f"_foreach_{name}")
    def call(self: Sequence[Tensor], *operands: Any, **options: Any) -> Sequence[Tensor]:
        named = [options.pop(key) for key in _OPERAND_NAMES if key in options]
        results = tuple([each(*row, **options) for row in _rows(self, *operands, *named)])
        return self if name.endswith("_") else results


def _method(name: str) -> Callable[..., Tensor]:
    # Looked up at the call, since the table is not yet full.
    return lambda *args, **kwargs: METHODS[name](*args, **kwargs)


def _with_values(name: str) -> None:
    @export(name=f"_foreach_{name}")
    def call(self: Any, tensor1: Any, tensor2: Any, value: Any = 1, scalars: Any = None) -> Any:
        value = value if scalars is None else scalars
        values = value.tolist() if is_tensor(value) else value
        rows = _rows(self, tensor1, tensor2, values)
        results = tuple([METHODS[name](x, a, b, value=factor) for x, a, b, factor in rows])
        return self if name.endswith("_") else results


def _norm(x: Tensor, ord: float = 2, dtype: DType = None) -> Tensor:
    return vector_norm(x if dtype is None else astype(x, dtype, copy=False), ord=ord)


for _suffix in ("", "_"):
    for _name in _WITH_IN_PLACE_FORMS.split():
        _foreach(_name + _suffix, _method(_name + _suffix))
    _foreach(f"maximum{_suffix}", _method(f"clamp_min{_suffix}"))
    _foreach(f"minimum{_suffix}", _method(f"clamp_max{_suffix}"))
    _with_values(f"addcmul{_suffix}")
    _with_values(f"addcdiv{_suffix}")

_foreach("clone", _method("clone"))
_foreach("max", _method("max"))
_foreach("zero_", lambda x: aliasing.write(x, 0))
_foreach("copy_", lambda x, src, non_blocking=False: aliasing.write(x, src))
_foreach("norm", _norm)
