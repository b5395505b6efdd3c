"""Self-supervised learning: training a projection head with six losses."""

from functools import partial

import torch

from . import _torchvision  # noqa: F401
from ._common import trained

from lightly import loss as losses  # isort: skip
from lightly.models.modules import SimCLRProjectionHead  # isort: skip

PINS = ["lightly==1.6.0", "torchvision==0.28.0"]
ADOPT = ["lightly", "torchvision"]
NEEDS = ["pillow", "tqdm"]


def _train(make, in_lists=False, **options):
    head, loss, views = SimCLRProjectionHead(8, 16, 6), make(**options), torch.randn(2, 12, 8)

    def step():
        a, b = head(views[0]), head(views[1])
        return loss([a, b], [b]) if in_lists else loss(a, b)

    return trained(head, step, lr=0.01)


PROGRAMS = {
    "NTXent": partial(_train, losses.NTXentLoss, memory_bank_size=(24, 6)),
    "BarlowTwins": partial(_train, losses.BarlowTwinsLoss),
    "VICReg": partial(_train, losses.VICRegLoss),
    "DCL": partial(_train, losses.DCLLoss),
    "TiCo": partial(_train, losses.TiCoLoss),
    "SwaV": partial(_train, losses.SwaVLoss, in_lists=True),
}
