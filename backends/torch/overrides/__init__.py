"""The calls that go straight to torch's kernels. The loader imports every module here."""

from compat._registry.overrides import Overrides

overrides = Overrides()
