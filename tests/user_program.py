"""A user's program, fully annotated. `make lint` holds it to mypy and pyright in strict mode."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from typing_extensions import assert_type

import compat
from compat import distributed, nn
from compat.nn import functional
from compat.optim import differentiable, lr_scheduler
from compat.testing import assert_close


@dataclass
class Batch:
    inputs: compat.Tensor
    labels: compat.Tensor


class Double(compat.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: compat.Tensor) -> compat.Tensor:
        return compat.multiply(x, 2)

    @staticmethod
    def backward(ctx: Any, gradient: compat.Tensor) -> compat.Tensor:
        return compat.multiply(gradient, 2)


class Classifier(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(4, width), nn.GELU(), nn.Linear(width, 3))
        self.scale = nn.Parameter(compat.ones(3, dtype=compat.float32))

    def forward(self, x: compat.Tensor) -> compat.Tensor:
        return Double.apply(self.body(x)) * self.scale


@compat.no_grad()
def accuracy(model: Classifier, batch: Batch) -> float:
    guesses = compat.argmax(model(batch.inputs), axis=1)
    return float(compat.mean(compat.equal(guesses, batch.labels)))


def main(folder: Path) -> float:
    device: compat.Device = compat.best_device()
    compat.manual_seed(0)
    inputs = compat.randn((32, 4), generator=compat.Generator(0))
    batch = compat.to_device(Batch(inputs, compat.argmax(inputs[:, :3], axis=1)), device)
    model = Classifier(16).to(device)
    parallel = distributed.data_parallel(model)
    optimizer = compat.optim.AdamW(parallel.parameters(), lr=0.05)
    schedule = lr_scheduler.CosineAnnealingLR(optimizer, 50)
    for _ in range(50):
        optimizer.zero_grad()
        compat.backward(functional.cross_entropy(parallel(batch.inputs), batch.labels))
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()

    params, sgd = dict(model.named_parameters()), differentiable.sgd(0.1)
    moved, _state = sgd.step(params, [None] * len(params), sgd.init(params))
    compat.save(compat.detach(moved), folder / "weights")
    assert_close(compat.load(folder / "weights"), params)

    assert_type(batch, Batch)
    assert_type(model, Classifier)
    assert_type(compat.xpu.empty_cache(), int)
    assert_type(compat.get_backend().name, str)
    return assert_type(accuracy(model.eval(), batch), float)


def length(tensors: list[compat.Tensor]) -> compat.Tensor:
    total = 0.0  # which a checker goes on taking for a float
    for x in tensors:
        total += compat.sum(compat.square(x))
    return compat.sqrt(total)


def mistakes(x: compat.Tensor) -> None:
    """Never called. mypy reports a comment that ignores no error."""
    compat.sum([1.0, 2.0])  # type: ignore[arg-type]
    compat.mean({"x": x})  # type: ignore[arg-type]
    compat.concat([x, "y"])  # type: ignore[list-item]
    compat.fft.fft(x, norm="orthogonal")  # type: ignore[arg-type]
