"""Datasets, samplers and the loader. They are public in `compat.data`."""
