"""Losses for audio: spectrograms at several resolutions, with A-weighting, and SI-SDR."""

import auraloss
import torch

from ._common import through

PINS = ["auraloss==0.4.0"]
ADOPT = ["auraloss"]
NEEDS = ["scipy"]


def _signals():
    return torch.randn(2, 1, 300), torch.randn(2, 1, 300)


def spectral():
    loss = auraloss.freq.MultiResolutionSTFTLoss(
        [32, 64], [8, 16], [24, 64], perceptual_weighting=True, sample_rate=16000
    )
    return through(loss.double(), *[x.double() for x in _signals()])  # the logarithm is delicate


def in_time():
    return [
        through(f, *_signals()) for f in (auraloss.time.SISDRLoss(), auraloss.time.LogCoshLoss())
    ]
