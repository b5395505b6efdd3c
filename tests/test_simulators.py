"""Runs the device tests on each framework's simulated accelerator, in a process of its own."""

import re

import pytest

from tests import simulators
from tests.helpers import ROOT, run


@pytest.mark.skipif(not simulators.COMPILER, reason="needs a C++ compiler: g++, or the one in CXX")
def test_the_device_tests_pass_on_the_simulator(compat_backend):
    name = compat_backend.name
    if name == "torch" and not hasattr(compat_backend.native.accelerator, "get_memory_info"):
        pytest.skip("this torch has no allocator interface for plugins")
    result = run(
        "-m",
        "pytest",
        "-q",
        "--devices-only",
        "--simulator",
        name,
        "--compat-backend",
        name,
        "-rA",
        "--tb=short",
        "--show-capture=no",
        cwd=ROOT,
    )
    assert result.returncode == 0, (
        re.sub(r"^PASSED.*\n", "", result.stdout, flags=re.M) + result.stderr
    )
    assert len(re.findall(r"^(?:PASSED|XFAIL) .*simdev:1", result.stdout, re.M)) > 200
