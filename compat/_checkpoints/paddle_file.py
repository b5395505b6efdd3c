"""Reads a plain pickle, and what `paddle.save` writes: one with NumPy arrays for tensors."""

from __future__ import annotations

from typing import IO, Any

from compat._checkpoints.buffers import Destination
from compat._checkpoints.pickled_values import Builder
from compat._checkpoints.pickles import Call, parse
from compat._ops.shapes import concat, reshape

_NAMES, _SLICES = "StructuredToParameterName@@", "UnpackBigParamInfor@@"


class _Builder(Builder):
    """Paddle stores bfloat16 as uint16. That means integers, unless Paddle marked the array."""

    def __init__(self, destination: Destination, is_state_dict: bool) -> None:
        super().__init__(destination)
        self._is_marked = is_state_dict

    def array(self, array: Any) -> Any:
        def fill(memory: Any) -> None:
            memory.view(array.dtype.newbyteorder("=")).reshape(array.shape)[...] = array

        dtype = array.dtype.name
        dtype = "bfloat16" if dtype == "uint16" and self._is_marked else dtype
        return self.destination.tensor(dtype, array.shape, fill)

    def _marked(self, node: Any) -> Any:
        before, self._is_marked = self._is_marked, True
        try:
            return self.build(node)
        finally:
            self._is_marked = before

    def call(self, call: Call) -> Any:
        if call.name == "builtins.tuple":  # a tensor with its name
            ((_, data),) = call.args
            return self._marked(data)
        if call.name == "builtins.eval" and call.args[:1] == ("data",):  # eval("data", {"data": x})
            return self._marked(call.args[1])["data"]
        if call.name.startswith("paddle.") and call.name.endswith(".GeneratorState"):
            return self.build(call.state)
        return super().call(call)


def read(file: IO[bytes], destination: Destination) -> Any:
    destination.require_room(destination.file_size)
    root = parse(file, destination.file_size)[0]
    keys = [key for key in root.items[::2] if type(key) is str] if isinstance(root, Call) else []
    tree = _Builder(destination, _NAMES in keys or _SLICES in keys).build(root)
    if isinstance(tree, dict):
        tree.pop(_NAMES, None)
        # Protocols 2 and 3 cannot hold 4 GiB, so Paddle cuts large tensors into slices.
        for key, cut in tree.pop(_SLICES, {}).items():
            tree[key] = reshape(concat([tree.pop(s) for s in cut["slices"]]), cut["OriginShape"])
    return tree
