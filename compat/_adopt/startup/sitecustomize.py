"""Python runs this as a child of `python -m compat run` starts, since it is on the child's path."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

_HERE = os.path.dirname(os.path.abspath(__file__))

# This file hides any other of its name, so it runs that one first.
_hidden = PathFinder.find_spec(__name__, [p for p in sys.path if os.path.abspath(p) != _HERE])
if _hidden is not None and _hidden.loader is not None:
    _hidden.loader.exec_module(module_from_spec(_hidden))

if "COMPAT_ADOPTION" in os.environ and find_spec("compat"):  # another Python may lack it
    from compat._adopt.launcher import resume

    resume()
