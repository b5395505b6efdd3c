"""The pytest plugin. It does nothing to a test that uses none of its fixtures or markers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pytest

import compat
from compat._registry.loading import known_name, load
from compat._registry.probe import FRAMEWORKS, probe

_MARKERS = {
    "compat_only": "(name): run only on this backend",
    "compat_skip": "(name, reason=): skip on this backend",
    "compat_xfail": "(name, reason=): expect a failure on this backend",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("compat").addoption(
        "--compat-backend",
        action="append",
        default=[],
        metavar="NAME",
        help="run compat_backend tests on this framework only, and fail if it is missing",
    )
    parser.getgroup("compat").addoption(
        "--compat-adopt",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="adopt this package, which was written for torch, and the tests",
    )
    parser.getgroup("compat").addoption(
        "--compat-higher-order",
        action="store_true",
        help="with --compat-adopt, for code that uses create_graph=True",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # This early, since a conftest.py may import the package, and torch.
    options = early_config.known_args_namespace
    if not options.compat_adopt:
        return
    from compat._adopt.adopt import adopt_with_tests

    try:
        if len(options.compat_backend) > 1:
            raise ValueError("a module is adopted for one backend. Give one --compat-backend.")
        for name in options.compat_backend:
            compat.set_backend(name)
        folders = [early_config.rootpath]
        adopt_with_tests(options.compat_adopt, folders, options.compat_higher_order)
    except (ValueError, compat.CompatError) as error:
        raise pytest.UsageError(f"--compat-adopt: {error}") from error


def pytest_configure(config: pytest.Config) -> None:
    for name, text in _MARKERS.items():
        config.addinivalue_line("markers", name + text)
    try:
        asked = _asked(config)
    except compat.BackendError as error:
        raise pytest.UsageError(str(error)) from error
    for name in asked:
        if name in FRAMEWORKS and not probe(name).found:
            raise pytest.UsageError(f"--compat-backend {name}: {probe(name).problem}")


def _asked(config: pytest.Config) -> list[str]:
    return list(dict.fromkeys(map(known_name, config.getoption("--compat-backend"))))


def _devices(name: str) -> list[str]:
    try:
        load(name)
    except compat.BackendError:
        return ["cpu"]  # the fixture raises it again, as the error of each test
    with compat.use_backend(name):
        return [str(device) for device in compat.__array_namespace_info__().devices()]


def _marks(test: pytest.Item, backend: str) -> list[pytest.MarkDecorator]:
    marks = []
    for kind in _MARKERS:
        for marker in test.iter_markers(kind):
            named = backend in map(known_name, marker.args)
            reason = marker.kwargs.get("reason", f"{kind}({', '.join(marker.args)})")
            if kind == "compat_xfail" and named:
                marks.append(pytest.mark.xfail(**{**marker.kwargs, "reason": reason}))
            elif kind != "compat_xfail" and named == (kind == "compat_skip"):
                marks.append(pytest.mark.skip(reason=reason))
    return marks


@pytest.hookimpl(tryfirst=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "compat_backend" not in metafunc.fixturenames:
        if not any(marker.name in _MARKERS for marker in metafunc.definition.iter_markers()):
            return
        metafunc.fixturenames.insert(0, "compat_backend")
    names = _asked(metafunc.config) or compat.available_backends()
    if not names:
        return  # the fixture then fails with the remedy, where an empty list would skip
    if "compat_device" in metafunc.fixturenames:
        pairs = [(name, device) for name in names for device in _devices(name)]
        metafunc.parametrize(("compat_backend", "compat_device"), pairs, indirect=True)
    else:
        metafunc.parametrize("compat_backend", names, indirect=True)


def pytest_itemcollected(item: pytest.Item) -> None:
    # Here, not when generating tests, so that a marker on one parameter set counts too.
    parameters: dict[str, Any] = getattr(getattr(item, "callspec", None), "params", {})
    if "compat_backend" in parameters:
        for mark in _marks(item, parameters["compat_backend"]):
            item.add_marker(mark)


@pytest.fixture
def compat_backend(request: pytest.FixtureRequest) -> Iterator[compat.Backend]:
    """Run the test once for each installed framework, with it active, and give its `Backend`."""
    with compat.use_backend(
        getattr(request, "param", None) or compat.get_backend().name
    ) as backend:
        yield backend


@pytest.fixture
def compat_device(request: pytest.FixtureRequest, compat_backend: compat.Backend) -> compat.Device:
    """Run the test once for each framework and each device present, and give the `Device`.

    The default device stays the CPU.
    """
    return compat.Device(getattr(request, "param", "cpu"))
