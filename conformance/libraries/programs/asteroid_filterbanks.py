"""Speech separation's front ends: encoding, masking and decoding with four filterbanks."""

from functools import partial

import torch
from asteroid_filterbanks import make_enc_dec, transforms

from ._common import with_gradients

PINS = ["asteroid-filterbanks==0.4.0"]
ADOPT = ["asteroid_filterbanks"]


def _masked(name, **options):
    encoder, decoder = make_enc_dec(
        name, n_filters=32, kernel_size=31 + (name != "param_sinc"), stride=16, **options
    )
    sound = torch.randn(2, 1, 400, requires_grad=True)
    coded = encoder(sound)
    masked = transforms.apply_mag_mask(coded, torch.sigmoid(transforms.mag(coded)))
    return with_gradients(decoder(masked), sound, encoder, decoder)


PROGRAMS = {
    **{name: partial(_masked, name) for name in ("stft", "analytic_free", "param_sinc")},
    "pseudo_inverse": partial(_masked, "free", who_is_pinv="decoder"),
}
