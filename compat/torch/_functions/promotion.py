"""Asking about promotion."""

from __future__ import annotations

from compat._dtypes import CATEGORY, dtype_name, native_dtype, promote
from compat._registry.dispatch import adapter_of, is_tensor
from compat._typing import DType, Operand
from compat.torch._promotion import result_name
from compat.torch._table import export


@export()
def result_type(tensor1: Operand, tensor2: Operand) -> DType:
    """Return the dtype of arithmetic on two tensors or numbers."""
    name = result_name(tensor1, tensor2)
    for x in (tensor1, tensor2):
        if is_tensor(x):
            return adapter_of(x).dtypes.BY_NAME[name]
    return native_dtype(name)


@export()
def promote_types(type1: DType, type2: DType) -> DType:
    """Return the dtype of arithmetic on tensors with axes of these two dtypes."""
    return native_dtype(promote(dtype_name(type1), dtype_name(type2)))


@export()
def can_cast(from_: DType, to: DType) -> bool:
    """Return whether a result of one dtype may be written into a tensor of another."""
    return CATEGORY[dtype_name(from_)] <= CATEGORY[dtype_name(to)]
