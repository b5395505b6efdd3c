"""`torch.nn.utils`."""

from compat import nn as _nn
from compat._models import (
    packing as _packing,
    spectral_norm as _spectral_norm,
    weight_norm as _weight_norm,
)
from compat.nn import utils as _utils
from compat.torch._modules import complete
from compat.torch.nn._inner import fill

__getattr__ = complete(__name__)

fill(f"{__name__}.rnn", _packing)
fill(f"{__name__}.stateless", _nn)
fill(f"{__name__}.parametrize", _utils.parametrize)
fill(f"{__name__}.parametrizations", _weight_norm, _spectral_norm, _utils.parametrizations)
fill(f"{__name__}.weight_norm", _weight_norm)
fill(f"{__name__}.spectral_norm", _spectral_norm)
# After the modules, since two of the functions take their names.
globals().update({name: x for name, x in vars(_utils).items() if callable(x)})
clip_grad_norm = _utils.clip_grad_norm_
