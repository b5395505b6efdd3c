"""A small residual network that reads 8 by 8 images."""

import torch
import torch.nn.functional as F
from torch import nn


class Block(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, x):
        out = self.norm(self.conv(x))
        out += x
        return F.gelu(out)


class Net(nn.Module):
    def __init__(self, classes, channels=8):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(1, channels, 3, padding=1), Block(channels))
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(2 * channels, classes)

    def forward(self, x):
        x = self.features(x).flatten(2)
        pooled = torch.cat([x.mean(dim=2), x.max(dim=2).values], dim=1)
        return self.head(self.dropout(pooled))
