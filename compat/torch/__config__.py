"""How torch was built, which libraries search for the names of its options."""

from compat._registry.selection import get_backend


def show() -> str:
    """Return a description that names none of torch's build options."""
    native = get_backend().native
    return f"compat.torch on {native.__name__} {native.__version__}\n"


parallel_info = show
