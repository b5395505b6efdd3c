"""torch's Fourier transforms."""

import torch

fftn = torch.fft.fftn
ifftn = torch.fft.ifftn
rfftn = torch.fft.rfftn
irfftn = torch.fft.irfftn
