"""Loads a sharded checkpoint of 3 GB, and a quarter of it. Prints the time and the peak memory."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import for_each_backend

import compat

SHARDS, TENSORS, SHAPE = 12, 25, (2500, 1000)
ROUNDS = 4  # the first touch of a virtual machine's memory can be several times slower
# In a fresh process, where no freed memory can be used again.
LOAD = """
import sys, time, compat
compat.set_backend(sys.argv[1])
for index in sys.argv[2:]:
    compat.reset_peak_memory_stats("cpu")
    before, start = compat.memory_reserved("cpu"), time.process_time()
    tree = compat.load(index)
    print(time.process_time() - start, compat.max_memory_reserved("cpu") - before)
    del tree
    compat.empty_cache()
"""


def write_index(folder, count):
    names = {f"{shard}.{i}": f"shard{shard}" for shard in range(count) for i in range(TENSORS)}
    (path := folder / f"{count}.index.json").write_text(json.dumps({"weight_map": names}))
    return path


def report(backend):
    with tempfile.TemporaryDirectory() as name:
        folder, x = Path(name), compat.ones(SHAPE)
        for shard in range(SHARDS):
            compat.save({f"{shard}.{i}": x + i for i in range(TENSORS)}, folder / f"shard{shard}")
        size, counts = (folder / "shard0").stat().st_size, (0, SHARDS // 4, SHARDS)
        indexes = [write_index(folder, count) for count in counts]
        command = [sys.executable, "-c", LOAD, backend.name, *indexes * ROUNDS]
        rows = [
            [*map(float, line.split())] for line in subprocess.check_output(command).splitlines()
        ]
    for place, count in list(enumerate(counts))[1:]:
        times, peaks = zip(*rows[place :: len(counts)], strict=True)
        seconds, peak, total = min(times), max(peaks), count * size
        print(
            f"{backend.name}: {total / 1e9:.2f} GB at {seconds / total * 1e9:.2f} s a GB, "
            f"in {peak / total:.2f} times its size"
        )


if __name__ == "__main__":
    for_each_backend(report, __doc__)
