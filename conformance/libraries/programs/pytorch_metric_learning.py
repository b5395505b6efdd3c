"""Triplet, contrastive and angular losses for embeddings, with mining of hard examples."""

import torch
from pytorch_metric_learning import losses, miners

from ._common import through

PINS = ["pytorch-metric-learning==2.9.0"]
ADOPT = ["pytorch_metric_learning"]
NEEDS = ["scipy", "scikit-learn", "tqdm"]


def _batch():
    return torch.randn(12, 5), torch.arange(12) % 3


def mined_triplets():
    loss, miner = losses.TripletMarginLoss(), miners.MultiSimilarityMiner()
    return through(lambda x, labels: loss(x, labels, miner(x, labels)), *_batch())


def contrastive():
    return through(losses.NTXentLoss(), *_batch()), through(losses.SupConLoss(), *_batch())


def angular():
    return through(losses.ArcFaceLoss(3, 5), *_batch())
