"""A decoder with rotary positions, its loss and generation with a cache, and an encoder."""

import torch
from x_transformers import AutoregressiveWrapper, Decoder, Encoder, TransformerWrapper

from ._common import through

PINS = [
    "x-transformers==2.35.4",
    "einops==0.8.2",
    "einx==0.4.3",
    "torch-einops-utils==0.2.11",
    "assoc-scan==0.1.0",
]
ADOPT = ["x_transformers", "einops", "einx", "torch_einops_utils", "assoc_scan"]
NEEDS = ["frozendict", "loguru", "sympy", "packaging"]


def _language_model():
    layers = Decoder(dim=16, depth=2, heads=2, rotary_pos_emb=True, ff_glu=True, use_rmsnorm=True)
    return AutoregressiveWrapper(
        TransformerWrapper(num_tokens=20, max_seq_len=16, attn_layers=layers)
    )


def training():
    return through(_language_model(), torch.randint(20, (2, 8)))


def generation():
    return _language_model().generate(torch.randint(20, (2, 3)), 4)


def encoder():
    return through(Encoder(dim=16, depth=1, heads=2, rel_pos_bias=True), torch.randn(2, 5, 16))
