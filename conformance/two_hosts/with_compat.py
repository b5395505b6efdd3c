"""One rank, written for compat."""

import os
import sys
import time
from pathlib import Path

import numpy as np
import problem

import compat
from compat import distributed, nn

folder = Path(sys.argv[1])
layer = nn.Linear(3, 1, bias=False).double()
nn.init.zeros_(layer.weight)
optimizer = compat.optim.SGD(layer.parameters(), problem.RATE, problem.MOMENTUM)
rank, first = distributed.get_rank(), 0
(folder / f"pid{rank}").write_text(str(os.getpid()))
problem.note_failure(folder / f"error{rank}")
if (folder / "checkpoint").exists():
    weights, state, first = compat.load(folder / "checkpoint")
    layer.load_state_dict(weights)
    optimizer.load_state_dict(state)

distributed.init("cpu", timeout=problem.TIMEOUT)
model = distributed.data_parallel(layer)
for step in range(first, problem.STEPS):
    x, y = map(compat.asarray, problem.batch(step, rank))
    optimizer.zero_grad()
    compat.backward(nn.functional.mse_loss(model(x), y))
    optimizer.step()
    if rank == 0 and step % 5 == 4:
        compat.save([model.state_dict(), optimizer.state_dict(), step + 1], folder / "checkpoint")
    time.sleep(problem.PAUSE)
np.savez(folder / f"result{rank}", weight=compat.to_numpy(layer.weight), first=first)
distributed.barrier()
distributed.shutdown()
