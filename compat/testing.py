"""Assertions for libraries that run on both frameworks. They work under any test runner."""

from compat._testing.closeness import assert_close
from compat._testing.leaks import assert_no_leak
from compat._testing.parity import assert_parity

__all__ = ["assert_close", "assert_no_leak", "assert_parity"]
