"""Vector, residual and finite scalar quantization, with codebooks updated in training."""

import torch
from vector_quantize_pytorch import FSQ, ResidualVQ, VectorQuantize

from ._common import through

PINS = [
    "vector-quantize-pytorch==1.34.1",
    "einops==0.8.2",
    "einx==0.4.3",
    "torch-einops-utils==0.2.11",
]
ADOPT = ["vector_quantize_pytorch", "einops", "einx", "torch_einops_utils"]
NEEDS = ["frozendict", "loguru", "sympy"]


def codebook():
    quantizer = VectorQuantize(dim=4, codebook_size=8, decay=0.8)
    return through(quantizer, torch.randn(2, 10, 4)), quantizer.codebook


def residual():
    return through(ResidualVQ(dim=4, num_quantizers=2, codebook_size=8), torch.randn(2, 10, 4))


def scalar():
    return through(FSQ([8, 5, 5], dim=6), torch.randn(2, 10, 6))
