"""Times `import compat` beside `import torch`, each in fresh processes, taking turns."""

import subprocess
import sys

PROGRAM = "import time; start = time.perf_counter(); import {}; print(time.perf_counter() - start)"


def seconds(module):
    return float(subprocess.check_output([sys.executable, "-c", PROGRAM.format(module)]))


if __name__ == "__main__":
    rounds = [(seconds("compat"), seconds("torch")) for _ in range(7)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"import compat takes {ours * 1e3:.0f} ms: {ours / theirs:.1%} of import torch")
