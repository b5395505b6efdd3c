"""`rearrange`, `reduce`, `repeat`, `einsum`, `pack` and the layers."""

import einops
import torch
from einops.layers.torch import EinMix, Rearrange, Reduce

from ._common import through

PINS = ["einops==0.8.2"]
ADOPT = ["einops"]


def functions():
    def compute(x, w):
        patches = einops.rearrange(x, "b c (h p) (w q) -> b (h w) (p q c)", p=2, q=2)
        reduced = [einops.reduce(x, "b c h w -> b c", how) for how in ("max", "mean", "prod")]
        packed, shapes = einops.pack([patches, patches[:, 0]], "b * d")
        return [
            reduced,
            einops.repeat(x, "b c h w -> b (c 2) h w n", n=3),
            einops.einsum(patches, w, "b n d, d e -> b e n"),
            einops.unpack(packed, shapes, "b * d"),
        ]

    return through(compute, torch.randn(2, 3, 4, 4), torch.randn(12, 5))


def layers():
    model = torch.nn.Sequential(
        Rearrange("b c h w -> b (h w) c"),
        EinMix("b n c -> b n d", weight_shape="c d", bias_shape="d", c=3, d=8),
        Reduce("b n d -> b d", "max"),
    )
    return through(model, torch.randn(2, 3, 4, 4))
