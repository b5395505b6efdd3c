"""One rank, written for torch."""

import os
import sys
import time
from datetime import timedelta
from pathlib import Path

import numpy as np
import problem
import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

folder = Path(sys.argv[1])
dist.init_process_group("gloo", timeout=timedelta(seconds=problem.TIMEOUT))
rank, first = dist.get_rank(), 0
(folder / f"pid{rank}").write_text(str(os.getpid()))
problem.note_failure(folder / f"error{rank}")
layer = torch.nn.Linear(3, 1, bias=False).double()
torch.nn.init.zeros_(layer.weight)
model = DistributedDataParallel(layer)
optimizer = torch.optim.SGD(model.parameters(), problem.RATE, problem.MOMENTUM)
if (folder / "checkpoint").exists():
    weights, state, first = torch.load(folder / "checkpoint", map_location="cpu")
    model.load_state_dict(weights)
    optimizer.load_state_dict(state)

for step in range(first, problem.STEPS):
    x, y = map(torch.from_numpy, problem.batch(step, rank))
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(model(x), y).backward()
    optimizer.step()
    if rank == 0 and step % 5 == 4:
        torch.save([model.state_dict(), optimizer.state_dict(), step + 1], folder / "checkpoint")
    time.sleep(problem.PAUSE)
np.savez(folder / f"result{rank}", weight=layer.weight.detach().numpy(), first=first)
dist.barrier()
dist.destroy_process_group()
