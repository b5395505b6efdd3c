"""Checkpoints: compat's own format, and readers for the frameworks' files."""
