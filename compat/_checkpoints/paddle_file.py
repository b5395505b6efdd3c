"""Reads what `paddle.save` writes: a pickle with NumPy arrays in place of tensors."""

from __future__ import annotations

from typing import IO, Any

import numpy as np

from compat._checkpoints.buffers import Destination
from compat._checkpoints.pickled_values import Builder
from compat._checkpoints.pickles import Call, parse
from compat._ops.shapes import concat, reshape


class _Builder(Builder):
    def array(self, array: Any) -> Any:
        def fill(memory: Any) -> None:
            memory.view(array.dtype.newbyteorder("=")).reshape(array.shape)[...] = array

        dtype = "bfloat16" if array.dtype == np.uint16 else array.dtype.name
        return self.destination.tensor(dtype, array.shape, fill)

    def call(self, call: Call) -> Any:
        if call.name == "builtins.tuple":  # a tensor with its name
            ((_, data),) = call.args
            return self.build(data)
        if call.name == "builtins.eval" and call.args[:1] == ("data",):  # eval("data", {"data": x})
            return self.build(call.args[1])["data"]
        return super().call(call)


def read(file: IO[bytes], destination: Destination) -> Any:
    destination.require_room(2 * destination.file_size)
    tree = _Builder(destination).build(parse(file, destination.file_size)[0])
    if isinstance(tree, dict):
        tree.pop("StructuredToParameterName@@", None)
        # Protocols 2 and 3 cannot hold 4 GiB, so Paddle cuts large tensors into slices.
        for key, cut in tree.pop("UnpackBigParamInfor@@", {}).items():
            tree[key] = reshape(concat([tree.pop(s) for s in cut["slices"]]), cut["OriginShape"])
    return tree
