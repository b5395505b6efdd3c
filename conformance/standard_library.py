"""Run some of Python's own test modules, and their subjects, adopted, and compare the outcomes.

python -m conformance.standard_library [SUBJECT ...]

Code with no tensor in it must behave exactly as before. It needs Paddle and Python's tests.
"""

import io
import sys
import unittest
from importlib import import_module

import compat

SUBJECTS = (
    "argparse bisect calendar configparser contextlib copy csv dataclasses difflib fractions "
    "graphlib heapq ipaddress plistlib pprint shlex statistics string textwrap "
    "augassign binop builtin class compare fstring genexps grammar index listcomps "
    "named_expressions patma property richcmp scope slice super typing unpack with"
).split()


def failures_in(subject):
    """Import the subject and its tests afresh, and return their count and those that fail."""
    forget(subject)
    tests = unittest.defaultTestLoader.loadTestsFromModule(import_module(f"test.test_{subject}"))
    result = unittest.TextTestRunner(io.StringIO(), buffer=True).run(tests)
    return result.testsRun, {test.id(): text for test, text in result.failures + result.errors}


def forget(subject):
    # The tests' own helpers go too, since they hold classes of the subject.
    for name in list(sys.modules):
        is_test = name.startswith("test.") and not name.startswith("test.support")
        if is_test or name == subject:
            del sys.modules[name]


def main(subjects):
    compat.set_backend("paddle")
    import_module("compat._adopt.runtime")
    import_module("compat._adopt.rewriting.modules")
    total, broken = 0, {}
    for subject in subjects:
        original = sys.modules.get(subject)
        count, before = failures_in(subject)
        forget(subject)
        compat.adopt(*[subject] * (subject in sys.stdlib_module_names), f"test.test_{subject}")
        adopted_count, after = failures_in(subject)
        assert adopted_count == count > 0
        assert "__compat__" in vars(sys.modules[f"test.test_{subject}"])
        sys.modules.update({subject: original} if original else {})
        total += count
        broken.update({name: text for name, text in after.items() if name not in before})
    for name, text in broken.items():
        print(name, text, sep="\n")
    print(f"{total - len(broken)} of {total} tests have the same outcome adopted")
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or SUBJECTS))
