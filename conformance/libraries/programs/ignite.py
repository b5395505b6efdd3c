"""Engines that train and evaluate, with metrics, a scheduler, and a checkpoint that is loaded."""

import torch
from ignite import engine, handlers, metrics
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from ._common import weights

PINS = ["pytorch-ignite==0.5.5"]
ADOPT = ["ignite"]
NEEDS = ["packaging"]


def train_and_evaluate():
    model, loss = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 3)), nn.CrossEntropyLoss()
    loader = DataLoader(TensorDataset(torch.randn(24, 4), torch.randint(3, (24,))), 8, shuffle=True)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    trainer = engine.create_supervised_trainer(model, optimizer, loss)
    schedule = handlers.CosineAnnealingScheduler(optimizer, "lr", 0.1, 0.01, 6)
    saving, state = handlers.ModelCheckpoint("saved"), {"model": model, "optimizer": optimizer}
    trainer.add_event_handler(engine.Events.ITERATION_STARTED, schedule)
    trainer.add_event_handler(engine.Events.EPOCH_COMPLETED, saving, state)
    trainer.run(loader, max_epochs=2)
    handlers.Checkpoint.load_objects(state, saving.last_checkpoint)
    measures = {"loss": metrics.Loss(loss), "F1": metrics.Fbeta(1), "hits": metrics.Accuracy()}
    measures["confusion"] = metrics.ConfusionMatrix(3)
    return weights(model), engine.create_supervised_evaluator(model, measures).run(loader).metrics
