"""Times `import compat` beside importing a framework, each in fresh processes, taking turns."""

import subprocess
import sys
import tempfile

import compat

PROGRAM = "import time; start = time.perf_counter(); {}; print(time.perf_counter() - start)"


def seconds(code, cache):
    # With bytecode, as after an install, even where the environment forbids writing it.
    command = [sys.executable, "-E", "-Wignore", f"-Xpycache_prefix={cache}", "-c"]
    return float(subprocess.check_output([*command, PROGRAM.format(code)]))


def report(frameworks):
    programs = ["import compat", "import compat; compat.ones", *map("import {}".format, frameworks)]
    with tempfile.TemporaryDirectory() as cache:
        rounds = [[seconds(program, cache) for program in programs] for _ in range(7)]
    bare, with_api, *others = map(min, zip(*rounds, strict=True))
    for name, theirs in zip(frameworks, others, strict=True):
        print(
            f"import compat takes {bare / theirs:.2%} of the time of import {name}, "
            f"and {with_api / theirs:.1%} with its API loaded"
        )


if __name__ == "__main__":
    report(compat.available_backends())
