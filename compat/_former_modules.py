"""Keeps the pickles of the first release loading.

A pickle names a function by the private module that defined it, as for a model that holds `relu` as
an attribute. Each of those modules that has gone since is stood in for, and answers for today's.
"""

import sys

# For each public module, the former homes of its functions.
_FORMER = {
    "compat": """_devices.cards _memory.figures _tensors _tensors.checks _tensors.conversion
        _tensors.creation _tensors.datatypes _tensors.einsum _tensors.elementwise _tensors.indexing
        _tensors.irregular _tensors.products _tensors.random _tensors.reductions _tensors.sets
        _tensors.shapes _tensors.sorting _tensors.torch_spellings""",
    "compat.fft": "_tensors.fourier",
    "compat.linalg": "_linalg _linalg.basics _linalg.decompositions _linalg.norms _linalg.solving",
    "compat.nn.functional": """_functional _functional.activations _functional.images
        _functional.layers _functional.losses _functional.normalization""",
}
# The types of results, which no public module exports.
_RESULTS = {
    "TopK": "compat._ops.sorting",
    **dict.fromkeys(("FloatInfo", "IntegerInfo"), "compat._ops.datatypes"),
    **dict.fromkeys(("UniqueAll", "UniqueCounts", "UniqueInverse"), "compat._ops.sets"),
    "Eigen": "compat._ops.linalg.eigen",
    "QR": "compat._ops.linalg.decompositions",
    "SVD": "compat._ops.linalg.singular",
    "SignAndLog": "compat._ops.linalg.determinants",
}


class _Former(type(sys)):  # type: ignore[misc]
    def __init__(self, name: str, successor: str) -> None:
        super().__init__(name)
        self._successor = successor

    def __getattr__(self, name: str) -> object:
        if name.startswith("_") and name != "__array_namespace_info__":
            raise AttributeError(name)
        return getattr(__import__(_RESULTS.get(name, self._successor), fromlist=[name]), name)


def stand_in() -> None:
    for successor, names in _FORMER.items():
        for name in names.split():
            sys.modules[f"compat.{name}"] = _Former(f"compat.{name}", successor)
