"""The non-uniform FFT of MRI: forward, adjoint, density compensation and the Toeplitz form."""

import torch
import torchkbnufft as tkbn

from ._common import through

PINS = ["torchkbnufft==1.5.2"]
ADOPT = ["torchkbnufft"]
NEEDS = ["scipy"]

SIZE = (12, 12)


def _scan():
    return torch.randn(1, 2, *SIZE, dtype=torch.complex64), 6 * torch.rand(2, 40) - 3


def there_and_back():
    (image, path), forward, back = _scan(), tkbn.KbNufft(SIZE), tkbn.KbNufftAdjoint(SIZE)
    density = tkbn.calc_density_compensation_function(path, SIZE)
    return through(
        lambda x: back(density * forward(torch.view_as_complex(x), path), path),
        torch.view_as_real(image).clone(),
    )


def toeplitz():
    image, path = _scan()
    return tkbn.ToepNufft()(image, tkbn.calc_toeplitz_kernel(path, SIZE))
