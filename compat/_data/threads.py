"""The framework's own threads, as a worker needs them."""

from compat._registry.overrides import overridable_creation


@overridable_creation
def use_one_thread() -> None:
    """Keep kernels to one thread. A pool of threads does not survive a fork, and would hang."""
