"""Derivatives written in compat's own functions, for the adapters whose native ones fall short."""
