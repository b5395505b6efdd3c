"""Medical imaging: a 3D U-Net with a Dice loss, a Swin U-Net, sliding windows and metrics."""

import torch
from monai import inferers, losses, metrics
from monai.networks import nets, one_hot

from ._common import through, trained

PINS = ["monai==1.6.1", "einops==0.8.2"]
ADOPT = ["monai", "einops"]


def _unet():
    return nets.UNet(3, 1, 3, channels=(4, 8, 16), strides=(2, 2), num_res_units=1)


def segmentation():
    model, loss = _unet().double(), losses.DiceCELoss(to_onehot_y=True, softmax=True)
    volumes, labels = torch.randn(2, 1, 16, 16, 16), torch.randint(3, (2, 1, 16, 16, 16))
    return trained(model, lambda: loss(model(volumes.double()), labels))


def swin():
    model = nets.SwinUNETR(1, 2, feature_size=12, spatial_dims=2).double()
    return through(model, torch.randn(1, 1, 64, 64, dtype=torch.float64))


def sliding_windows():
    model, volumes = _unet().eval(), torch.randn(1, 1, 20, 20, 20)
    with torch.no_grad():
        scores = inferers.sliding_window_inference(volumes, 16, 2, model, mode="gaussian")
    labels = one_hot(torch.randint(3, (1, 1, 20, 20, 20)), 3)
    return scores, metrics.DiceMetric()(one_hot(scores.argmax(1, keepdim=True), 3), labels)
