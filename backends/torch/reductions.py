"""torch's reductions."""

from __future__ import annotations

import torch

from compat._contract.kernels import AlongAxis, Reduction

sum: Reduction = torch.Tensor.sum
mean: Reduction = torch.Tensor.mean
max: Reduction = torch.Tensor.amax
min: Reduction = torch.Tensor.amin
argmax: Reduction = torch.Tensor.argmax
argmin: Reduction = torch.Tensor.argmin
all: Reduction = torch.Tensor.all
any: Reduction = torch.Tensor.any
cumsum: AlongAxis = torch.Tensor.cumsum
topk = torch.Tensor.topk
