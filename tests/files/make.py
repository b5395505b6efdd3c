"""Writes the sample files, each with its framework's own `save`: python -m tests.files.make

format-1.safetensors and *.pickle are never written again: they stand for what users have.
"""

import argparse
from pathlib import Path

import numpy as np
import paddle
import torch

HERE = Path(__file__).parent
GRID = np.arange(6.0).reshape(2, 3)
DTYPES = ("bool", "uint8", "int64", "float16", "bfloat16", "float64", "complex64")

tree = {name: torch.tensor(GRID).to(getattr(torch, name)) for name in DTYPES}
grid = tree["float64"]
tree |= {"0-d": torch.tensor(2.5), "empty": torch.zeros(0, 3), "transposed": grid.T}
tree |= {"column": grid[:, 1], "expanded": grid[0].expand(2, 3), "tied": grid.detach()}
tree |= {"conj": torch.tensor([1 + 2j]).conj(), "parameter": torch.nn.Parameter(torch.ones(2))}
tree["plain"] = {"args": argparse.Namespace(lr=0.1), "array": GRID, 3: (b"\xff", {1})}
tree["plain"] |= {"dtype": torch.float16, "size": grid.shape, "best": np.float32(0.5)}
torch.save(tree, HERE / "zip.pt")
torch.save(tree, HERE / "stream.pt", _use_new_zipfile_serialization=False)
torch.save(torch.zeros(1).expand(2**40), HERE / "bomb.pt")

tree = {name: paddle.to_tensor(GRID).astype(name) for name in DTYPES}
tree |= {"0-d": paddle.to_tensor(2.5), "empty": paddle.zeros([0, 3])}
tree["transposed"] = tree["float64"].T
for protocol in (2, 4):
    paddle.save(tree, str(HERE / f"protocol-{protocol}.pdparams"), protocol)
paddle.save([{"x": tree["float64"]}, ("epoch", 3)], str(HERE / "nested.pdparams"))
