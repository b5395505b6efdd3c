"""Times saving and loading 300 MB beside the framework's own files, and measures the memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import compare, for_each_backend

import compat

# In a fresh process, where no freed memory can be used again.
PEAK = """
import sys, compat
compat.set_backend(sys.argv[1])
compat.load(sys.argv[2])
compat.reset_peak_memory_stats("cpu")
before = compat.memory_reserved("cpu")
compat.load(sys.argv[3])
print(compat.max_memory_reserved("cpu") - before)
"""


def report(backend):
    state = {f"layer{i}.weight": compat.rand((1000, 750)) for i in range(100)}
    native = backend.native
    with tempfile.TemporaryDirectory() as folder:
        theirs, ours, small = (str(Path(folder, name)) for name in ("native", "compat", "small"))
        cases = {
            "save 300 MB": [lambda: native.save(state, theirs), lambda: compat.save(state, ours)],
            "load 300 MB": [lambda: native.load(theirs), lambda: compat.load(ours)],
            "load the native file": [lambda: native.load(theirs), lambda: compat.load(theirs)],
        }
        ratios = compare(backend, cases, rounds=5)
        compat.save([compat.ones(1)], small)
        peak = subprocess.check_output([sys.executable, "-c", PEAK, backend.name, small, ours])
        share = int(peak) / Path(ours).stat().st_size
        print(f"{'peak memory of a load, over the file':60}{share:8.2f}")
    return ratios


if __name__ == "__main__":
    for_each_backend(report, __doc__)
