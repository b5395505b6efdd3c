"""`CheckpointError`s that are also what Python would raise for the same mistake."""

from compat._errors import CheckpointError


class MissingFile(CheckpointError, FileNotFoundError):
    pass


class UnsavableType(CheckpointError, TypeError):
    pass


class UnsavableTree(CheckpointError, ValueError):
    pass
