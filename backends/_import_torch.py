"""Imports torch, which leaves its host process as it was."""

import torch  # noqa: F401
