"""Runs the device tests on each framework's simulated accelerator, in a process of its own."""

import re

import pytest

from tests import simulators
from tests.helpers import ROOT, paddle_before, run

# The profiles differ in their kernels, so the second needs only the tests that compute.
COMPUTING = [
    "tests/test_on_device.py::test_values_and_gradients",
    "tests/simulators/test_budgets.py",
    "tests/simulators/test_kernels.py",
    "tests/test_amp.py::test_the_scaler_skips_overflows_and_grows",
    "tests/test_hardware.py::test_random_draws_stay_on_the_device",
]


@pytest.mark.skipif(not simulators.COMPILER, reason="needs a C++ compiler: g++, or the one in CXX")
@pytest.mark.parametrize("profile", ["cuda", "xpu"])
def test_the_device_tests_pass_on_the_simulator(compat_backend, profile):
    name = compat_backend.name
    if name == "torch" and not hasattr(compat_backend.native.accelerator, "get_memory_info"):
        pytest.skip("this torch has no allocator interface for plugins")
    if paddle_before(3, 3) and profile == "xpu":
        pytest.skip("the profiles are for Paddle 3.3 and later")
    simulator, chosen = f"{name}:{profile}", "not -cpu and not simdev:0"
    if paddle_before(3, 3):  # with no profile, the CPU's kernels bring their faults to the device
        simulator, chosen = name, f"{chosen} and not test_on_device and not test_hardware"
    result = run(
        *("-m", "pytest", "-q", "-rA", "--tb=short", "--show-capture=no", "--devices-only"),
        *("--simulator", simulator, "--compat-backend", name),
        *("-k", chosen),
        *(COMPUTING if profile == "xpu" else ()),
        cwd=ROOT,
        env={"OMP_NUM_THREADS": "1"},
    )
    assert result.returncode == 0, (
        re.sub(r"^PASSED.*\n", "", result.stdout, flags=re.M) + result.stderr
    )
    passed = re.findall(r"^PASSED .*simdev:1", result.stdout, re.M)
    assert len(passed) >= (len(COMPUTING) if profile == "xpu" else 15)
