"""Times `import compat` beside importing a framework, each in fresh processes, taking turns."""

import subprocess
import sys

import compat

PROGRAM = "import time; start = time.perf_counter(); {}; print(time.perf_counter() - start)"


def seconds(code):
    command = [sys.executable, "-W", "ignore", "-c", PROGRAM.format(code)]
    return float(subprocess.check_output(command))


def report(frameworks):
    programs = ["import compat", "import compat; compat.ones", *map("import {}".format, frameworks)]
    rounds = [list(map(seconds, programs)) for _ in range(7)]
    bare, with_api, *others = map(min, zip(*rounds, strict=True))
    for name, theirs in zip(frameworks, others, strict=True):
        print(
            f"import compat takes {bare / theirs:.1%} of the time of import {name}, "
            f"and {with_api / theirs:.1%} with its API loaded"
        )


if __name__ == "__main__":
    report(compat.available_backends())
