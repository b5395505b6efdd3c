"""Recommendation: training DeepFM and DCN-v2 on clicks with the library's trainer."""

import numpy as np
from torch_rechub.basic.features import DenseFeature, SparseFeature
from torch_rechub.models import ranking
from torch_rechub.trainers import CTRTrainer
from torch_rechub.utils.data import DataGenerator

import torch  # isort: skip

from ._common import weights

PINS = ["torch-rechub==0.9.0"]
ADOPT = ["torch_rechub", "transformers", "safetensors.torch"]
NEEDS = ["pandas", "scikit-learn", "tqdm"]

_LAYERS = {"dims": [8, 4], "dropout": 0.2, "activation": "relu"}


def _features():
    return [SparseFeature(name, 10, 4) for name in ("user", "item")], [DenseFeature("price")]


def _fit(model):
    x = {name: np.random.randint(10, size=64) for name in ("user", "item")}
    data = DataGenerator({**x, "price": np.random.rand(64)}, np.random.randint(2, size=64))
    train, _, test = data.generate_dataloader(split_ratio=[0.7, 0.1], batch_size=16)
    trainer = CTRTrainer(model, torch.optim.SGD, {"lr": 0.05}, n_epoch=2)
    trainer.fit(train)
    return weights(model), trainer.predict(model, test)


def deep_fm():
    sparse, dense = _features()
    return _fit(ranking.DeepFM(sparse + dense, sparse, _LAYERS))


def cross_network():
    sparse, dense = _features()
    return _fit(ranking.DCNv2(sparse + dense, 2, _LAYERS, low_rank=4))
