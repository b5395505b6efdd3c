"""Models, and the tensor transforms and box functions that need no compiled operator."""

import torch

from ._common import through
from ._torchvision import torchvision

PINS = ["torchvision==0.28.0"]
ADOPT = ["torchvision"]
NEEDS = ["pillow"]

models, transforms = torchvision.models, torchvision.transforms


def _trained(model):
    return through(model.double(), torch.randn(3, 3, 64, 64, dtype=torch.float64))


def resnet():
    return _trained(models.ResNet(models.resnet.BasicBlock, [1, 1, 1, 1], num_classes=5))


def shufflenet():
    return _trained(models.shufflenet_v2_x0_5(num_classes=5))


def squeezenet():
    return _trained(models.squeezenet1_1(num_classes=5))


def vision_transformer():
    model = models.VisionTransformer(64, 16, 2, 4, 32, 48, num_classes=5)
    torch.nn.init.normal_(model.heads.head.weight)
    return _trained(model)


def augmentation():
    pipeline = transforms.Compose(
        [
            transforms.RandomResizedCrop(12),
            transforms.RandomHorizontalFlip(),
            transforms.ColorJitter(0.3, 0.3, 0.3, 0.1),
            transforms.RandomRotation(20, transforms.InterpolationMode.BILINEAR),
            transforms.GaussianBlur(3),
            transforms.Normalize([0.5, 0.4, 0.3], [0.2, 0.3, 0.4]),
            transforms.RandomErasing(1.0),
        ]
    )
    return pipeline(torch.rand(2, 3, 20, 24))


def from_and_to_pillow():
    image = transforms.ToPILImage()(torch.rand(3, 8, 10))
    return torchvision.utils.make_grid([transforms.ToTensor()(image)] * 3, nrow=2)


def boxes():
    def overlaps(sized):
        corners = torchvision.ops.box_convert(sized, "cxcywh", "xyxy")
        loss = torchvision.ops.complete_box_iou_loss(corners[:3], corners[3:])
        return torchvision.ops.generalized_box_iou(corners, corners.flip(0)), loss

    return through(overlaps, torch.rand(6, 4) + 0.2)
