"""`torch.nn.init`, with the private and the deprecated names that libraries use."""

from compat._models import initializers as _initializers
from compat.nn import init as _init
from compat.nn.init import *  # noqa: F403
from compat.torch._modules import complete

_calculate_fan_in_and_fan_out, _calculate_correct_fan = _initializers.fans, _initializers.fan
_no_grad_uniform_, _no_grad_normal_ = _init.uniform_, _init.normal_
_no_grad_fill_, _no_grad_zero_ = _init.constant_, _init.zeros_
_no_grad_trunc_normal_ = _init.trunc_normal_
for _name in {*_init.__all__} - {"calculate_gain", "ones_", "zeros_", "trunc_normal_"}:
    globals()[_name.removesuffix("_")] = getattr(_init, _name)

__getattr__ = complete(__name__)
