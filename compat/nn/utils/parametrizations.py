"""Ready-made parametrizations."""

from compat._models.orthogonal import orthogonal
from compat._models.spectral_norm import parametrized_spectral_norm as spectral_norm
from compat._models.weight_norm import parametrized_weight_norm as weight_norm

__all__ = ["orthogonal", "spectral_norm", "weight_norm"]
