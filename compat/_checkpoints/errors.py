"""`CheckpointError`s that are also what Python would raise for the same mistake."""

import pickle

from compat._errors import CheckpointError


class MissingFile(CheckpointError, FileNotFoundError):
    pass


class ForbiddenFile(CheckpointError, PermissionError):
    pass


class DamagedFile(CheckpointError, RuntimeError):
    pass


class UnknownValue(CheckpointError, pickle.UnpicklingError):
    """A file holds a value that compat does not read. The rest of it may be sound."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


class UnsavableType(CheckpointError, TypeError):
    pass


class UnsavableTree(CheckpointError, ValueError):
    pass
