"""Imports torchvision, even where its compiled operators do not fit the installed torch."""

import torch

try:
    import torchvision
except RuntimeError:  # PyPI's build beside a CPU-only torch, which still annotates two operators
    for name in ("nms", "qnms"):
        torch.library.define(f"torchvision::{name}", "(Tensor a, Tensor b, float c) -> Tensor")
    import torchvision

__all__ = ["torchvision"]
