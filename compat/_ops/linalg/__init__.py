"""The functions of `compat.linalg`."""
