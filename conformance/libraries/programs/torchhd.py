"""Hyperdimensional computing: encoding records as hypervectors, and classifying them."""

import torch
import torchhd
from torchhd import embeddings, models

PINS = ["torch-hd==5.8.4"]
ADOPT = ["torchhd"]
NEEDS = ["openpyxl", "pandas", "requests", "scipy", "tqdm"]


def classification():
    keys, levels = embeddings.Random(4, 64), embeddings.Level(8, 64)
    encoded = torchhd.multiset(torchhd.bind(keys.weight, levels(torch.rand(12, 4))))
    model = models.Centroid(64, 3)
    model.add(encoded, torch.randint(3, (12,)))
    return model(encoded)
