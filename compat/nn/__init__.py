"""Neural networks."""

from compat.nn import functional

__all__ = ["functional"]
