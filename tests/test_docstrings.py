"""The examples in the docstrings run, and print what they say."""

import doctest
import sys
from importlib import import_module
from pkgutil import walk_packages

import pytest

import compat
from tests.helpers import paddle_before


def test_every_example(compat_backend):
    if paddle_before(3, 3):
        pytest.xfail("the examples are for the newest frameworks")
    for found in walk_packages(compat.__path__, "compat."):
        if not found.name.startswith(("compat.backends", "compat._adopt", "compat.__main__")):
            import_module(found.name)
    runner, parser = doctest.DocTestRunner(), doctest.DocTestParser()
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("compat.")]
    owners = {}
    for module in modules:
        for value in vars(module).values():
            if callable(value) and ">>>" in (value.__doc__ or ""):
                owners.setdefault(value.__doc__, value)
    for text, value in owners.items():
        if str(getattr(value, "__module__", "")).startswith("compat"):
            names = {"compat": compat}
            runner.run(parser.get_doctest(text, names, value.__name__, None, 0))
    assert (runner.failures, runner.tries > 50) == (0, True)
