"""Classification, regression, retrieval and image metrics, accumulated over batches."""

import torch
import torchmetrics
from torchmetrics import classification, functional, image, regression, retrieval

from ._common import through

PINS = ["torchmetrics==1.9.0", "lightning-utilities==0.15.3"]
ADOPT = ["torchmetrics"]
NEEDS = ["packaging"]


def classifier():
    metrics = torchmetrics.MetricCollection(
        [
            classification.MulticlassAccuracy(4),
            classification.MulticlassF1Score(4),
            classification.MulticlassAUROC(4),
            classification.MulticlassConfusionMatrix(4),
            classification.MulticlassCalibrationError(4),
        ]
    )
    steps = [metrics(torch.randn(16, 4).softmax(1), torch.randint(4, (16,))) for _ in range(3)]
    return steps, metrics.compute()


def regressor():
    metrics = [regression.R2Score(), regression.PearsonCorrCoef(), regression.SpearmanCorrCoef()]
    for _ in range(2):
        for metric in metrics:
            metric.update(torch.randn(12), torch.randn(12))
    return [metric.compute() for metric in metrics]


def ranking():
    metric = retrieval.RetrievalNormalizedDCG()
    return metric(torch.rand(12), torch.randint(2, (12,)), indexes=torch.arange(12) // 4)


def as_losses():
    similarity = image.StructuralSimilarityIndexMeasure(data_range=1.0)
    return (
        through(similarity, torch.rand(2, 1, 16, 16), torch.rand(2, 1, 16, 16)),
        through(functional.mean_squared_error, torch.randn(5), torch.randn(5)),
    )
