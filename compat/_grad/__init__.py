"""The core of autograd: modes, flags and gradients."""
