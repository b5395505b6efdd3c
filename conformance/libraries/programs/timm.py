"""A training step of 24 architectures, features, and pretrained weights."""

from functools import partial

import torch

from . import _torchvision  # noqa: F401
from ._common import through

# isort: split
import timm

PINS = ["timm==1.0.32", "torchvision==0.28.0"]
ADOPT = ["timm", "torchvision", "safetensors.torch"]
NEEDS = ["huggingface-hub", "pillow", "pyyaml"]

SIZE = 64
SIZED = {"img_size": SIZE}
ARCHITECTURES = {
    "resnet10t": {},
    "seresnext26t_32x4d": {"layers": (1, 1, 1, 1)},
    "res2net50_26w_4s": {"layers": (1, 1, 1, 1)},
    "resnest14d": {},
    "densenet121": {"block_config": (2, 2, 2, 2)},
    "mobilenetv2_035": {},
    "tf_mobilenetv3_small_075": {},
    "test_efficientnet": {"drop_path_rate": 0.2},
    "regnety_002": {},
    "ghostnet_050": {},
    "test_nfnet": {},
    "test_byobnet": {},
    "convnextv2_atto": {"depths": (1, 1, 1, 1)},
    "efficientvit_b0": {},
    "edgenext_xx_small": {},
    "mobilevit_xxs": {},
    "vit_tiny_patch16_224": {**SIZED, "depth": 2, "drop_path_rate": 0.2},
    "deit_tiny_distilled_patch16_224": {**SIZED, "depth": 2},
    "swin_tiny_patch4_window7_224": {**SIZED, "depths": (2, 2), "window_size": 4, "embed_dim": 24},
    "eva02_tiny_patch14_224": {"img_size": 56, "depth": 2},
    "cait_xxs24_224": {**SIZED, "depth": 2},
    "xcit_nano_12_p16_224": {**SIZED, "depth": 2},
    "pvt_v2_b0": {"depths": (1, 1, 1, 1)},
    "gmlp_ti16_224": SIZED,
}


def _trained(name, options):
    """In float64: in float32 a ReLU's input near 0 can round to either side."""
    model = timm.create_model(name, num_classes=5, **options).double()
    with torch.no_grad():  # many weights start at 0, which would hide a branch
        for weight in model.parameters():
            weight.add_(torch.randn_like(weight), alpha=0.02)
    size = options.get("img_size", SIZE)
    result = through(model, torch.randn(3, 3, size, size, dtype=torch.float64))
    return {**result, "buffers": dict(model.named_buffers())}


def features():
    model = timm.create_model("test_resnet", features_only=True).eval()
    return model(torch.randn(1, 3, SIZE, SIZE))


def pretrained_resnet18():
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    return model(torch.randn(1, 3, SIZE, SIZE))


PROGRAMS = {name: partial(_trained, name, options) for name, options in ARCHITECTURES.items()}
