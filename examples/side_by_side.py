"""Run two training scripts on each installed framework, and print the results side by side.

The first is plain torch code, which is adopted. The second is written with compat.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import compat


def run(backend):
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        command = [sys.executable, Path(__file__).with_name("quickstart.py"), "--results", results]
        environment = {**os.environ, "COMPAT_BACKEND": backend}
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        return json.loads(results.read_text())


def run_adopted(backend):
    script = Path(__file__).with_name("drop_in") / "train.py"
    command = [sys.executable, "-m", "compat", "run", "--backend", backend, script]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return dict(line.split(": ") for line in printed.splitlines())


def row(title, cells):
    print(f"{title:18}" + "".join(f"{cell:>20}" for cell in cells))


def show_drop_in(backends):
    print("drop_in/train.py: torch code, unchanged")
    runs = [run_adopted(name) for name in backends]
    row("backend", backends)
    for title in runs[0]:
        row(title, [printed[title] for printed in runs])


def show_quick_start(backends):
    print("\nquickstart.py: code written with compat")
    runs = [run(name) for name in backends]
    row("backend", [result["backend"] for result in runs])
    row("device", [result["device"] for result in runs])
    epochs = list(zip(*(result["losses"] for result in runs), strict=True))
    for epoch, losses in enumerate(epochs, 1):
        if epoch == 1 or epoch % 5 == 0:
            row(f"loss, epoch {epoch}", [f"{loss:.6f}" for loss in losses])
    row("test accuracy", [f"{result['accuracy']:.2%}" for result in runs])
    row("memory released", [f"{result['released'] / 2**20:.2f} MiB" for result in runs])
    if len(runs) > 1:
        gap = max(max(losses) - min(losses) for losses in epochs)
        print(f"\nThe loss curves differ by at most {gap:.1e}.")


if __name__ == "__main__":
    installed = compat.available_backends() or [compat.get_backend().name]
    show_drop_in(installed)
    show_quick_start(installed)
