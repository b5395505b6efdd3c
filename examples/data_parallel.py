# /// script
# dependencies = ["scikit-learn"]
# ///
"""Train one classifier of handwritten digits in several processes, each on a part of every batch.

python examples/data_parallel.py --nprocs 2
torchrun --nproc-per-node 2 examples/data_parallel.py
python -m paddle.distributed.launch --nproc_per_node 2 examples/data_parallel.py
"""

from __future__ import annotations

import argparse

from sklearn.datasets import load_digits

import compat
from compat import distributed, nn

BATCH = 120  # divides evenly among up to 6 processes


def train(steps: int, device: str, path: str | None) -> None:
    distributed.init(device)
    rank, size = distributed.get_rank(), distributed.get_world_size()
    digits = load_digits()
    images = compat.asarray(digits.data / 16, dtype="float32", device=device)
    labels = compat.asarray(digits.target, device=device)

    compat.manual_seed(rank)  # rank 0's weights are copied to the others
    model = nn.Sequential(nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, 10)).to(device)
    model = distributed.data_parallel(model)
    optimizer = compat.optim.SGD(model.parameters(), lr=0.2, momentum=0.9)
    order = compat.Generator(0)  # the same batches on every rank

    for step in range(1, steps + 1):
        batch = compat.randint(0, labels.shape[0], (BATCH,), generator=order, device=device)
        share = batch[rank::size]
        scores = model(compat.take(images, share, axis=0))
        loss = nn.functional.cross_entropy(scores, compat.take(labels, share))
        optimizer.zero_grad()
        compat.backward(loss)
        optimizer.step()
        if step % 20 == 0:
            overall = distributed.all_reduce(compat.detach(loss), "mean")
            if rank == 0:
                print(f"step {step}: loss {overall.item():.5f} over {size} processes")

    if path and rank == 0:
        compat.save(model.state_dict(), path)
    distributed.barrier()
    distributed.shutdown()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nprocs", type=int, help="start this many processes; not with a launcher")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--device", default="cpu", help="cpu, or an accelerator such as cuda")
    parser.add_argument("--save", metavar="PATH", help="write the trained weights here")
    options = parser.parse_args()
    job = (options.steps, options.device, options.save)
    if options.nprocs:
        distributed.spawn(train, job, nprocs=options.nprocs, device=options.device)
    else:
        train(*job)
