"""Survival analysis: training with Cox's partial likelihood, concordance, and AUC."""

import torch
from torchsurv.loss import cox
from torchsurv.metrics.auc import Auc
from torchsurv.metrics.cindex import ConcordanceIndex

from ._common import trained

PINS = ["torchsurv==0.2.0", "torchmetrics==1.9.0"]
ADOPT = ["torchsurv", "torchmetrics"]
NEEDS = ["lightning-utilities", "pandas", "scipy"]


def _patients():
    return torch.randn(40, 5), torch.rand(40) > 0.3, torch.randint(1, 20, (40,)).float()


def training():
    (x, event, time), model = _patients(), torch.nn.Linear(5, 1)
    return trained(model, lambda: cox.neg_partial_log_likelihood(model(x), event, time))


def metrics():
    (x, event, time), index, area = _patients(), ConcordanceIndex(), Auc()
    found = index(x[:, 0], event, time), area(x[:, 0], event, time)
    return found, index.confidence_interval(), area.integral()
