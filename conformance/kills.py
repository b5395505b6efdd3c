"""Kills a loop of training and saving at random moments, and resumes it each time.

Every kill must leave a checkpoint that leads to the weights of an unbroken run, and no other file
once the run has resumed. It counts the kills that came between the two calls that name a new file.

    python conformance/kills.py [--kills 200] [BACKEND ...]
"""

import argparse
import os
import random
import signal
import tempfile
import time
from pathlib import Path

import numpy as np

import compat
from compat import nn


def train(path, last=None, *, saves=True, after_step=lambda: None):
    """Go on from the checkpoint, if there is one, to the step `last`. Return the weights."""
    compat.manual_seed(0)
    model = nn.Sequential(nn.Linear(128, 128), nn.Tanh(), nn.Linear(128, 1))
    optimizer = compat.optim.Adam(model.parameters())
    parts, step = [model, optimizer, compat.optim.lr_scheduler.ExponentialLR(optimizer, 0.999)], 0
    if path.exists():
        states, step = compat.load(path)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    while step != last:
        x = compat.randn((4, 128), generator=compat.Generator(step))
        optimizer.zero_grad()
        compat.backward(compat.mean(compat.square(model(x) - x[:, :1])))
        optimizer.step()
        parts[2].step()
        step += 1
        if saves:
            compat.save([[part.state_dict() for part in parts], step], path)
        after_step()
    return np.concatenate([compat.to_numpy(x).ravel() for x in model.parameters()])


def kill_once(path, seconds):
    ready, tell = os.pipe()
    if not (child := os.fork()):
        try:
            train(path, after_step=lambda: os.write(tell, b"."))
        finally:
            os._exit(1)
    os.close(tell)
    assert os.read(ready, 1), "the checkpoint could not be resumed"
    time.sleep(seconds)
    os.kill(child, signal.SIGKILL)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    os.close(ready)


def check(kills, folder):
    path, rng, littered = folder / "run", random.Random(0), 0
    train(path, 1)
    for _ in range(kills):
        earlier = set(os.listdir(folder)) - {"run"}
        kill_once(path, rng.uniform(0, 0.03))
        assert earlier.isdisjoint(os.listdir(folder)), "a stray file outlived a resumed run"
        littered += os.listdir(folder) != ["run"]
    last = compat.load(path)[1] + 1
    np.testing.assert_array_equal(train(path, last), train(folder / "none", last, saves=False))
    assert os.listdir(folder) == ["run"]
    return f"{kills} kills in {last} steps, the same weights, {littered} files until the resume"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=compat.available_backends())
    parser.add_argument("--kills", type=int, default=200)
    options = parser.parse_args()
    for name in options.backends:
        with compat.use_backend(name), tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {check(options.kills, Path(folder))}")
