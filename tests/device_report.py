"""A pytest plugin for `make test-device`: it ends the run with a report for a bug report."""

import re
from collections import Counter

import compat
from compat import _report

MOST_LINES = 6


def pytest_terminal_summary(terminalreporter, config):
    write, stats = terminalreporter.write_line, terminalreporter.stats
    terminalreporter.section("report: paste from here on")
    for name in config.getoption("--compat-backend") or compat.available_backends():
        try:
            with compat.use_backend(name):
                write(_report.as_text(_report.collect()) + "\n")
                if not compat.device_count():
                    write(f"{name} sees no accelerator, so only its CPU was tested.\n")
        except compat.BackendError as error:
            write(f"{error}\n")
    outcomes = ("passed", "failed", "error", "xfailed", "skipped")
    counts = Counter(
        (_device_of(report), outcome) for outcome in outcomes for report in stats.get(outcome, ())
    )
    for device in sorted({device for device, _ in counts}):
        write(
            f"{device}: "
            + ", ".join(f"{counts[device, o]} {o}" for o in outcomes if counts[device, o])
        )
    for report in [*stats.get("failed", ()), *stats.get("error", ())]:
        crash = getattr(report.longrepr, "reprcrash", None)
        write(f"\nFAILED {report.nodeid}")
        for line in (crash.message if crash else report.longreprtext).splitlines()[:MOST_LINES]:
            write(f"  {line[:200]}")


def _device_of(report):
    """Test ids end in the backend and the device, and then in other parameters."""
    found = re.search(r"\[(\w+)-(cpu|\w+:\d+)", report.nodeid)
    return " ".join(found.groups()) if found else "others"
