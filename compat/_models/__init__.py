"""Modules, layers and optimizers."""
