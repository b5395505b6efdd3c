"""Measures `python -m compat check` on the libraries: python -m conformance.libraries.checking

Few names are missing that a program uses, so they would be a poor sample. Instead the programs run
on real torch, which shows every torch name that a library calls. `check` is then told that compat
lacks all of those, and should report each. An error of the true check counts as false if its line
ran in those programs and they agree on Paddle.
"""

import argparse
import inspect
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from importlib import import_module
from types import FunctionType
from unittest import mock

from compat._adopt.scope import is_within
from compat._check import lookup, scanning
from compat._check.report import check
from compat.torch import _names
from conformance.libraries import catalog, running, worker


def _identity(value):
    is_function = type(value) is FunctionType
    return getattr(inspect.unwrap(value), "__code__", None) if is_function else id(value)


class Recorder:
    """Notes the calls that go from a library straight into torch, and their lines."""

    def __init__(self, packages):
        self.packages, self.calls, self.lines = tuple(packages), set(), set()
        self.tensor = import_module("torch").Tensor

    def __call__(self, frame, event, argument):
        caller = frame.f_back if event == "call" else frame
        if event not in ("call", "c_call") or caller is None:
            return
        if not is_within(caller.f_globals.get("__name__") or "", self.packages):
            return
        place = caller.f_code.co_filename, caller.f_lineno
        self.lines.add(place)
        if event == "c_call":
            is_method = issubclass(type(getattr(argument, "__self__", None)), self.tensor)
            self.calls.add((argument.__name__ if is_method else id(argument), place))
        elif is_within(module := frame.f_globals.get("__name__") or "", ("torch",)):
            code = frame.f_code
            if module == "torch._tensor":
                self.calls.add((code.co_name, place))
            elif "<locals>" in getattr(code, "co_qualname", ""):
                pass  # a decorator's wrapper, whose code many functions share
            elif code.co_name == "__init__" and "self" in frame.f_locals:
                classes = type(frame.f_locals["self"]).__mro__
                own = next(c for c in classes if is_within(c.__module__, ("torch",)))
                self.calls.add((id(own), place))
            else:
                self.calls.add((code, place))

    def names(self):
        """Return each thing that was called, as all its names, with the places."""
        paths, places = defaultdict(set), defaultdict(set)
        for module in filter(sys.modules.__contains__, _names.listed_modules()):
            for name in _names.names_in(module).keys() & vars(sys.modules[module]).keys():
                value = vars(sys.modules[module])[name]
                if callable(value):
                    paths[_identity(value)].add(f"{module}.{name}")
        for name in _names.TENSOR_MEMBERS:
            if not name.startswith("__"):  # an operator has no name in the source
                paths[name].add(f"torch.Tensor.{name}")
        for key, place in self.calls:
            if key in paths:
                places[frozenset(paths[key])].add(place)
        return places


def _run_on_torch(library):
    recorder = Recorder(library.adopt)
    sys.setprofile(recorder)
    try:
        module = import_module(f"{catalog.PROGRAMS}.{library.name}")
        for program in worker.programs_of(module).values():
            program()
    finally:
        sys.setprofile(None)
    return recorder


def _check_without(hidden, packages):
    def look_up(path):
        found = lookup.look_up(path)
        return lookup.Found("missing", path) if path in hidden else found

    methods = {path.rpartition(".")[2] for path in hidden if path.startswith("torch.Tensor.")}
    with (
        mock.patch.object(scanning, "look_up", look_up),
        mock.patch.object(scanning, "lacking_members", methods.copy),
    ):
        return check(packages)["problems"]


def measure(library):
    recorder = _run_on_torch(library)
    packages, used = [name for name in library.adopt if name in sys.modules], recorder.names()
    reported = {problem["name"] for problem in _check_without(set().union(*used), packages)}
    errors = [p for p in check(packages)["problems"] if p["severity"] == "error"]
    return {
        "found": [min(paths, key=len) for paths in used if paths & reported],
        "missed": [
            (min(paths, key=len), min(used[paths])) for paths in used if not paths & reported
        ],
        "errors": [(p["name"], p["path"], p["line"]) for p in errors],
        "false": [
            (p["name"], p["path"], p["line"])
            for p in errors
            if (p["path"], p["line"]) in recorder.lines
        ],
    }


def _in_a_process(library):
    first, last = running.install(library)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(catalog.ROOT), *first])}
    command = [sys.executable, "-m", __spec__.name, library.name, "--here", *last]
    with tempfile.TemporaryDirectory() as folder:
        ended = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    if ended.returncode:
        sys.exit(f"{library.name} failed:\n{ended.stderr[-2000:]}")
    return json.loads(ended.stdout.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="by default all")
    parser.add_argument("--here", nargs="*", help=argparse.SUPPRESS)
    options, counts, errors = parser.parse_args(), Counter(), defaultdict(set)
    if options.here is not None:
        sys.path += options.here
        print("\n" + json.dumps(measure(catalog.read(options.names[0]))))
        return
    for name in options.names or catalog.names():
        result = _in_a_process(catalog.read(name))
        print(name, {key: len(entries) for key, entries in result.items()}, flush=True)
        for key in ("missed", "false"):
            print("".join(f"  {key}: {entry}\n" for entry in result[key]), end="")
        for entry in [*result["found"], *[entry for entry, _ in result["missed"]]]:
            kind = "methods" if entry.startswith("torch.Tensor.") else "functions and classes"
            counts[kind, entry in result["found"]] += 1
        for key in ("errors", "false"):  # libraries share dependencies
            errors[key].update(map(tuple, result[key]))
    for kind in ("functions and classes", "methods"):
        print(f"{counts[kind, True]} of {counts[kind, True] + counts[kind, False]} {kind} reported")
    print(f"{len(errors['false'])} of {len(errors['errors'])} errors are false")


if __name__ == "__main__":
    main()
