"""torch's kernels that rearrange."""

from __future__ import annotations

import torch

reshape = torch.reshape
permute = torch.permute
broadcast_to = torch.broadcast_to
tile = torch.tile
flip = torch.flip
roll = torch.roll
squeeze = torch.squeeze
expand_dims = torch.Tensor.unsqueeze
concat = torch.cat
stack = torch.stack
split = torch.Tensor.split_with_sizes
unstack = torch.unbind
narrow = torch.narrow
tril = torch.tril
triu = torch.triu


def diagonal(x: torch.Tensor, offset: int, /) -> torch.Tensor:
    return torch.diagonal(x, offset, -2, -1)
