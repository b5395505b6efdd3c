"""Elementwise functions made of others."""

from compat._ops.algebra import root as root
