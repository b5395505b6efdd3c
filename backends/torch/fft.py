"""torch's Fourier transforms."""

import torch

from compat._contract.kernels import Transform

fftn: Transform = torch.fft.fftn
ifftn: Transform = torch.fft.ifftn
rfftn: Transform = torch.fft.rfftn
irfftn: Transform = torch.fft.irfftn
