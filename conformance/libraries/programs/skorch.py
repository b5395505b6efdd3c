"""A network as a scikit-learn classifier: callbacks, pickling, and a grid search."""

import pickle

import numpy as np
import torch
from sklearn.model_selection import GridSearchCV
from skorch import NeuralNetClassifier, callbacks
from skorch.toy import MLPModule

from ._common import weights

PINS = ["skorch==1.4.0"]
ADOPT = ["skorch"]
NEEDS = ["scikit-learn", "tabulate", "tqdm"]


def _problem(**options):
    x = np.random.randn(60, 20).astype("float32")
    net = NeuralNetClassifier(
        MLPModule, criterion=torch.nn.CrossEntropyLoss, max_epochs=3, batch_size=16, **options
    )
    return net, x, (x[:, 0] > 0).astype("int64")


def fit_and_pickle():
    during = [callbacks.LRScheduler("StepLR", step_size=1), callbacks.GradientNormClipping(1.0)]
    net, x, y = _problem(callbacks=[*during, callbacks.Checkpoint()], module__dropout=0.2)
    again = pickle.loads(pickle.dumps(net.fit(x, y)))
    return again.predict_proba(x), again.history[:, "valid_loss"], weights(again.module_)


def grid_search():
    net, x, y = _problem()
    search = GridSearchCV(net, {"lr": [0.01, 0.2]}, cv=2, scoring="neg_log_loss").fit(x, y)
    return search.cv_results_["mean_test_score"]
