"""torch's top-level functions and tensor members. Each module here adds its own to the table."""

from importlib import import_module
from pkgutil import iter_modules

from compat.torch._table import derive_forms

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
derive_forms()
