"""The calls that go straight to Paddle's kernels. The loader imports every module here."""

from compat._registry.overrides import Overrides

from ..versions import IS_CURRENT

overrides = Overrides()

if not IS_CURRENT:
    # `_C_ops` changes between releases, so an older Paddle runs the definitions alone.
    __path__ = []
