"""torch's own transforms."""

from __future__ import annotations

from typing import Any

import torch

from compat._transforms import batching

from . import overrides


@overrides(batching.over_first_axis)
def over_first_axis(f: Any, batches: Any, randomness: Any) -> Any:
    if not isinstance(batches[0], torch.Tensor) or not len(batches[0]):
        return NotImplemented
    try:
        return torch.vmap(f, randomness=randomness)(*batches)
    except RuntimeError:
        # It refuses to read values, to take gradients and to run a Function. The loop does all
        # of those, and raises again for a real mistake.
        return NotImplemented
