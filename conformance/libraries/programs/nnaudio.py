"""Trainable spectrograms: short-time Fourier, mel, cepstral and constant-Q, and an inverse."""

from functools import partial

import torch
from nnAudio import features

from ._common import through

PINS = ["nnAudio==0.3.4"]
ADOPT = ["nnAudio"]
NEEDS = ["scipy"]


def _analyse(make, **options):
    return through(make(sr=8000, verbose=False, **options), torch.randn(2, 4096))


def there_and_back():
    stft = features.STFT(128, iSTFT=True, verbose=False)
    return through(lambda x: stft.inverse(stft(x), length=1024), torch.randn(2, 1024))


PROGRAMS = {
    "mel": partial(_analyse, features.MelSpectrogram, n_fft=256, n_mels=16, trainable_mel=True),
    "MFCC": partial(_analyse, features.MFCC, n_fft=256, n_mels=24),
    "CQT": partial(_analyse, features.CQT2010v2, n_bins=24, fmin=220, hop_length=128),
}
