"""Liquid time-constant and closed-form continuous-time recurrent networks."""

import torch
from ncps.torch import LTC, CfC
from ncps.wirings import AutoNCP

from ._common import through

PINS = ["ncps==1.0.1"]
ADOPT = ["ncps"]
NEEDS = ["packaging"]


def liquid():
    return through(LTC(3, AutoNCP(8, 2)), torch.randn(2, 4, 3))


def closed_form():
    return through(CfC(3, 6, backbone_units=8, mixed_memory=True), torch.randn(2, 4, 3))


def wired():
    return through(CfC(3, AutoNCP(8, 2)), torch.randn(2, 4, 3))
