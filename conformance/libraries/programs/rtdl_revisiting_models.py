"""A ResNet and an FT-Transformer for tables, in training mode with dropout."""

import torch
from rtdl_revisiting_models import FTTransformer, ResNet

from ._common import through

PINS = ["rtdl_revisiting_models==0.0.2"]
ADOPT = ["rtdl_revisiting_models"]


def resnet():
    sizes = {"d_in": 5, "d_out": 2, "n_blocks": 2, "d_block": 8, "d_hidden_multiplier": 2}
    return through(ResNet(**sizes, dropout1=0.1, dropout2=0.0), torch.randn(6, 5))


def transformer():
    options = FTTransformer.get_default_kwargs(n_blocks=1)
    model = FTTransformer(n_cont_features=3, cat_cardinalities=[4, 3], d_out=1, **options)
    return through(model, torch.randn(6, 3), torch.randint(3, (6, 2)))
