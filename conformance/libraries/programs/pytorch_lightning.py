"""A `Trainer` that fits with validation, clipping and a scheduler, and resumes from a file."""

import pytorch_lightning as pl
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from ._common import weights

PINS = ["pytorch-lightning==2.6.6", "torchmetrics==1.9.0"]
ADOPT = ["pytorch_lightning", "lightning_fabric", "torchmetrics", "lightning_utilities"]
NEEDS = ["fsspec", "lightning-utilities", "pyyaml", "tqdm"]


class Classifier(pl.LightningModule):
    def __init__(self, width=8):
        super().__init__()
        self.save_hyperparameters()
        self.net = nn.Sequential(nn.Linear(4, width), nn.Tanh(), nn.Linear(width, 3))

    def training_step(self, batch):
        return nn.functional.cross_entropy(self.net(batch[0]), batch[1])

    def validation_step(self, batch):
        self.log("loss", self.training_step(batch))

    def configure_optimizers(self):
        optimizer = torch.optim.AdamW(self.parameters(), lr=0.01)
        return [optimizer], [torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)]


def fit_and_resume():
    data = TensorDataset(torch.randn(16, 4), torch.randint(3, (16,)))
    loaders, file = (DataLoader(data, 4, shuffle=True), DataLoader(data, 8)), None
    for epochs in (1, 2):
        trainer = pl.Trainer(max_epochs=epochs, gradient_clip_val=0.5, accumulate_grad_batches=2)
        trainer.fit(Classifier(), *loaders, ckpt_path=file)
        file = trainer.checkpoint_callback.best_model_path
    return weights(Classifier.load_from_checkpoint(file)), trainer.callback_metrics
