"""torch's kernels that rearrange."""

from __future__ import annotations

import torch

from compat._contract.kernels import AlongAxis, WithShape
from compat._typing import Shape

reshape = torch.reshape
permute: WithShape = torch.permute
broadcast_to: WithShape = torch.broadcast_to
tile: WithShape = torch.tile
flip: WithShape = torch.flip
roll = torch.roll
squeeze: WithShape = torch.squeeze
expand_dims: AlongAxis = torch.Tensor.unsqueeze
concat = torch.cat
stack = torch.stack
split = torch.Tensor.split_with_sizes
unstack = torch.unbind
narrow = torch.narrow
tril: AlongAxis = torch.tril
triu: AlongAxis = torch.triu


def diagonal(x: torch.Tensor, offset: int, /) -> torch.Tensor:
    return torch.diagonal(x, offset, -2, -1)


def view_dtype(x: torch.Tensor, dtype: torch.dtype, /) -> torch.Tensor:
    return x.view(dtype)


def layout(x: torch.Tensor, /) -> tuple[Shape, int]:
    return x.stride(), int(x.storage_offset())
