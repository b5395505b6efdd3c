"""Runs a library's programs on one side, and leaves a pickle of each outcome in a folder."""

import importlib
import inspect
import json
import pickle
import random
import re
import sys
import traceback
from collections.abc import Mapping
from importlib.machinery import PathFinder
from pathlib import Path

import numpy as np

from conformance.libraries import catalog

IMPORT = "(import)"


def on_torch(library):
    import torch

    return torch.Tensor, lambda x: x.detach().resolve_conj().resolve_neg().numpy()


class WithoutTorch(PathFinder):
    """Finds modules as if torch were not installed."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name == "torch" else super().find_spec(name, path, target)


def adopted_on_paddle(library):
    sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutTorch
    import paddle

    import compat

    paddle.disable_signal_handler()  # which hangs on a damaged heap
    compat.set_backend("paddle")
    options = {"exclude": library.exclude, "higher_order": library.higher_order}
    compat.adopt(catalog.PROGRAMS, *library.adopt, **options)
    return paddle.Tensor, compat.to_numpy


def through_paddles_proxy(library):
    import paddle

    paddle.enable_compat(silent=True)
    return paddle.Tensor, paddle.Tensor.numpy


SIDES = {"torch": on_torch, "compat": adopted_on_paddle, "proxy": through_paddles_proxy}


def leaves(value, tensor_type, to_numpy, path="result"):
    """Yield the path of each tensor or plain value, with the name of its dtype and its contents."""
    if isinstance(value, tensor_type):
        dtype = str(value.dtype).rpartition(".")[2]
        yield path, (dtype, to_numpy(value.float() if dtype == "bfloat16" else value))
    elif isinstance(value, (Mapping, list, tuple)):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(item, tensor_type, to_numpy, f"{path}[{key!r}]")
    elif value is None or isinstance(value, (str, int, float, complex, np.ndarray, np.generic)):
        yield path, (type(value).__name__, np.asarray(value))
    else:
        raise TypeError(f"{path} is a {type(value).__name__}, which cannot be compared")


def failure(error):
    while isinstance(error, ImportError) and error.__cause__:  # lazy importers hide the reason
        error = error.__cause__
    frames = traceback.extract_tb(error.__traceback__)
    return {
        "error": " ".join(f"{type(error).__name__}: {error}".split())[:500],
        "traceback": "\n".join(f"{f.filename}:{f.lineno}: {f.line}" for f in frames if f.line),
    }


def programs_of(module):
    own = {
        name: value
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__ and name[0] != "_"
    }
    return {**own, **getattr(module, "PROGRAMS", {})}


def main(name, side, folder, pattern, *paths):
    """Go on from the first program that has no outcome, so that a death costs only one."""
    sys.path += paths
    tensors = SIDES[side](catalog.read(name))

    def attempt(key, work):
        file = Path(folder, f"{key}.pickle")
        file.write_bytes(pickle.dumps({"error": "the process died or hung", "traceback": ""}))
        try:
            outcome = {"values": dict(leaves(work(), *tensors))}
        except Exception as error:
            outcome = failure(error)
        file.write_bytes(pickle.dumps(outcome))
        return "values" in outcome

    programs = {}

    def load():
        found = programs_of(importlib.import_module(f"{catalog.PROGRAMS}.{name}"))
        programs.update({key: found[key] for key in found if re.search(pattern, key)})
        Path(folder, "programs.json").write_text(json.dumps(list(programs)))

    def seeded(program):
        random.seed(0)
        np.random.seed(0)
        importlib.import_module(f"{catalog.PROGRAMS}._common").seed()
        return program()

    if attempt(IMPORT, load):
        for key, program in programs.items():
            if not Path(folder, f"{key}.pickle").exists():
                attempt(key, lambda program=program: seeded(program))


if __name__ == "__main__":
    main(*sys.argv[1:])
