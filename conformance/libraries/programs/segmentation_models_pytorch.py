"""Training U-Net, FPN and DeepLabV3+ with Dice, focal and Jaccard losses."""

from functools import partial

import torch

from . import _torchvision  # noqa: F401
from ._common import trained

import segmentation_models_pytorch as smp  # isort: skip

PINS = ["segmentation-models-pytorch==0.6.0", "timm==1.0.32", "torchvision==0.28.0"]
ADOPT = ["segmentation_models_pytorch", "timm", "torchvision", "safetensors.torch"]
NEEDS = ["huggingface-hub", "pillow", "pyyaml", "tqdm"]


def _train(make, encoder, loss):
    # In float32, one rounding of the images changes some of torch's own gradients entirely.
    torch.set_default_dtype(torch.float64)
    model, loss = make(encoder, encoder_weights=None, classes=3), loss("multiclass")
    images, labels = torch.randn(2, 3, 64, 64), torch.randint(3, (2, 64, 64))
    result = trained(model, lambda: loss(model(images), labels), steps=2, lr=1e-3)
    counts = smp.metrics.get_stats(model(images).argmax(1), labels, "multiclass", num_classes=3)
    return result, smp.metrics.iou_score(*counts, reduction="micro")


PROGRAMS = {
    "Unet": partial(_train, smp.Unet, "mobilenet_v2", smp.losses.DiceLoss),
    "FPN": partial(_train, smp.FPN, "mit_b0", smp.losses.FocalLoss),
    "DeepLabV3Plus": partial(_train, smp.DeepLabV3Plus, "efficientnet-b0", smp.losses.JaccardLoss),
}
