"""Runs each example with only the packages it names: python -m conformance.examples FRAMEWORK

An example names them in a `# /// script` comment at its top. They are installed at their newest
releases, beside compat and one framework in a new environment.
"""

import argparse
import ast
import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ARGUMENTS = {
    "custom_kernel/scan.py": [],
    "data_parallel.py": ["--nprocs", "2", "--steps", "5"],
    "drop_in/train.py": [],
    "gpt2.py": ["--tokens", "5"],
    "maml.py": ["--steps", "5"],
    "pinn.py": ["--steps", "5"],
    "quickstart.py": [],
    "rnnt_loss.py": [],
}


def requirements(example):
    found = re.search(r"(?m)^# dependencies = (\[.*\])$", example.read_text("utf-8"))
    return ast.literal_eval(found[1]) if found else []


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("framework", choices=["torch", "paddle"])
    framework, failed = parser.parse_args().framework, []
    with tempfile.TemporaryDirectory() as work:
        builder = venv.EnvBuilder(with_pip=True)
        builder.create(f"{work}/environment")
        python = builder.ensure_directories(f"{work}/environment").env_exe
        install = [python, "-m", "pip", "install", "--quiet"]
        subprocess.run([*install, f"{ROOT}[{framework}]"], check=True)
        for name, arguments in ARGUMENTS.items():
            example, own = ROOT / "examples" / name, tempfile.mkdtemp(dir=work)
            if wanted := requirements(example):
                subprocess.run([*install, "--target", own, *wanted], check=True)
            launcher = ["-m", "compat", "run"] if name.startswith("drop_in") else []
            print(f"== {name}", flush=True)
            command = [python, *launcher, example, *arguments]
            if subprocess.run(command, cwd=work, env={**os.environ, "PYTHONPATH": own}).returncode:
                failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
