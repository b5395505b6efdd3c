"""Options and settings for all three test folders."""

import os

import pytest
from hypothesis import HealthCheck, settings

import compat
from tests.helpers import is_old_paddles_refusal

pytest_plugins = ["pytester"]
if "PYTEST_XDIST_WORKER" in os.environ:
    # With a worker on every core, torch's threads spin against each other, 100 times slower.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("COMPAT_TEST_EXAMPLES", 12)),
    # compat_backend only activates a framework, so examples may share it.
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--devices-only", action="store_true", help="run only the tests that use compat_device"
    )
    parser.addoption(
        "--simulator", metavar="BACKEND[:PROFILE]", help="start a simulated accelerator first"
    )
    parser.addoption(
        "--no-skips", action="store_true", help="fail a test that lacks a framework or a compiler"
    )


def pytest_configure(config):
    if backend := config.getoption("--simulator"):
        from tests import simulators

        simulators.start(backend)


def pytest_ignore_collect(collection_path, config):
    framework = collection_path.parent.name.removeprefix("tests_")
    wanted = config.getoption("--compat-backend") or compat.available_backends()
    if collection_path.parent.name in ("tests_torch", "tests_paddle") and framework not in wanted:
        return True
    if config.getoption("--devices-only") and collection_path.name == "test_table.py":
        return True  # it has none, and is slow to collect
    return (
        collection_path.parent.name == "simulators" and not config.getoption("--simulator")
    ) or None


def _runs_on(item):
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    return parameters.get("compat_backend"), parameters.get("compat_device")


def pytest_collection_modifyitems(config, items):
    last = dict(_runs_on(item) for item in items if "accelerator" in item.fixturenames)
    wanted = {pair for pair in last.items() if pair[1] != "cpu"}
    items[:] = [i for i in items if "accelerator" not in i.fixturenames or _runs_on(i) in wanted]
    if config.getoption("--devices-only"):
        items[:] = [
            item for item in items if {"compat_device", "simulator"} & set(item.fixturenames)
        ]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    may_refuse = item.get_closest_marker("old_paddle_may_refuse")
    if may_refuse and call.excinfo and is_old_paddles_refusal(call.excinfo.value):
        report.outcome, report.wasxfail = "skipped", str(call.excinfo.value)
    if (
        report.skipped
        and "needs " in str(report.longrepr)
        and not hasattr(report, "wasxfail")
        and item.config.getoption("--no-skips")
    ):
        report.outcome = "failed"
    return report


@pytest.fixture
def accelerator(compat_device):
    """Run the test on each framework's last accelerator, and leave it out where there is none."""
    return compat_device


@pytest.fixture(autouse=True)
def _memories_start_afresh(monkeypatch):
    monkeypatch.setattr("compat._errors._warned", set())
    monkeypatch.setattr("compat._devices.accelerators._resolved", {})  # some tests fake devices
