"""TabNet: fitting a classifier with a categorical column, explaining it, and pretraining."""

import numpy as np
import torch
from pytorch_tabnet.pretraining import TabNetPretrainer
from pytorch_tabnet.tab_model import TabNetClassifier

from ._common import weights

PINS = ["pytorch-tabnet==4.1.0"]
ADOPT = ["pytorch_tabnet"]
NEEDS = ["pandas", "scikit-learn", "scipy", "tqdm"]

_MODEL = {"cat_idxs": [0], "cat_dims": [3], "optimizer_fn": torch.optim.SGD, "verbose": 0}
_FIT = {"max_epochs": 2, "batch_size": 32, "virtual_batch_size": 16}


def _table():
    table = np.random.randn(64, 5).astype("float32")
    table[:, 0] = np.random.randint(3, size=64)
    return table


def classifier():
    table, labels, model = _table(), np.random.randint(2, size=64), TabNetClassifier(**_MODEL)
    model.fit(table, labels, eval_set=[(table, labels)], **_FIT)
    model.load_model(model.save_model("model"))
    return model.predict_proba(table), model.explain(table)[0], weights(model.network)


def pretraining():
    model = TabNetPretrainer(**_MODEL)
    model.fit(_table(), pretraining_ratio=0.5, **_FIT)
    return model.history["loss"], weights(model.network)
