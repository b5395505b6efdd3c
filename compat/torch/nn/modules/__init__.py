"""`torch.nn.modules`: the private bases and helpers that libraries subclass, test for and call."""

from importlib import import_module as _import_module

from compat.torch._modules import complete
from compat.torch.nn._inner import fill

__getattr__ = complete(__name__)

_SOURCES = {  # each file of torch's, and those of ours that hold its names
    **{name: [name] for name in ("dropout", "lazy", "linear", "loss", "padding", "pooling")},
    "batchnorm": ["batchnorm", "lazy"],
    "instancenorm": ["batchnorm"],
    "conv": ["conv", "lazy"],
    "transformer": ["transformer", "transformer_layers"],
}
for _file, _ours in _SOURCES.items():
    fill(
        f"{__name__}.{_file}", *[_import_module(f"compat._models.layers.{name}") for name in _ours]
    )
