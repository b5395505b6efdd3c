"""Devices: naming them, finding them, and ordering work on them."""
