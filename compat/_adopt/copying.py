"""`copy.copy` and `copy.deepcopy`, as they treat torch's tensors."""

from __future__ import annotations

import copy
from typing import Any

from compat._adopt.kinds import ADAPTER, DTYPE, is_tensor
from compat._adopt.members import view
from compat._grad.flags import requires_grad, set_requires_grad
from compat._ops.layouts import laid_out_like
from compat.torch._tensor_subclasses import own_attributes

_own = ADAPTER.aliasing


def shallow_copy(x: Any) -> Any:
    """torch's `copy.copy` of a tensor is a new leaf in the same memory."""
    if not is_tensor(x):
        return x if type(x) is DTYPE else copy.copy(x)
    if ADAPTER.modules.is_parameter(x):
        made = ADAPTER.modules.parameter_of_class(type(x), x)
    else:
        made = _own.detached(x, False)
    made.__dict__.update(own_attributes(x))
    return set_requires_grad(made, requires_grad(x))


def deep_copy(x: Any, memo: dict[int, Any] | None = None, *rest: Any) -> Any:
    """torch's copies of plain tensors share memory as the originals do, and keep all else."""
    if memo is not None:  # inside another copy, which sees to it
        return copy.deepcopy(x, memo, *rest)
    memo = {}
    result = copy.deepcopy(x, memo, *rest)
    copied = [item for item in memo.get(id(memo), ()) if type(item) is ADAPTER.TYPES[0]]
    _own.link_copies([(tensor, memo[id(tensor)]) for tensor in copied])
    for tensor in copied:
        made = memo[id(tensor)]
        vars(made).update(copy.deepcopy(own_attributes(tensor), memo))
        if _own.base_of(made) is None and not _own.is_contiguous(tensor):
            laid_out_like(made, (tensor,))
        if tensor.is_leaf and (gradient := view(tensor).grad) is not None:
            view(made).grad = copy.deepcopy(gradient, memo)
    return result
