"""Runs one case on real torch and on compat, and says how they compare."""

import dis
import re

from conformance.databases.comparison import DOUBLE_TOLERANCE, TOLERANCES, differences
from conformance.databases.known import INEXACT, reason_for
from conformance.databases.sides import Lacking, Reference

VERDICTS = {
    "same": "torch's answer",
    "both raise": "an error where torch raises one",
    "lenient": "an answer where torch raises",
    "refused": "an error of compat's own where torch answers",
    "unclear": "an error from the framework, or from a fault of compat's",
    "known": "another answer, for a reason in known.py",
    "different": "another answer, silently",
    "death": "the process crashed or hung",
}
FAILURES = ("different", "death")


def attempt(case, side):
    """Return the results of a case, or the error."""
    try:
        with side.active():
            return case.run(side)
    except Exception as error:
        return error


def judge(entry, case, expected, side):
    """Return the verdict and its detail, given what `attempt` gave for the reference."""
    found = attempt(case, side)
    has_no_gradient = isinstance(expected, dict) and expected.pop("gradient error", None)
    if isinstance(found, dict) and (error := found.pop("gradient error", None)):
        found = found if has_no_gradient else error
    if isinstance(found, Exception):
        if not _is_deliberate(found) and str(found) != str(expected):
            return "unclear", _in_short(found) + " (torch raises too)" * isinstance(
                expected, Exception
            )
        return "both raise" if isinstance(expected, Exception) else "refused", _in_short(found)
    if isinstance(expected, Exception):
        return "lenient", _in_short(expected)
    if not any(differences(expected, found, entry.elementwise)):
        return "same", ""
    inexact = reason_for(entry.label, INEXACT)
    tolerance = TOLERANCES["float32"] if inexact else DOUBLE_TOLERANCE
    if not any(differences(expected, found, entry.elementwise, tolerance=tolerance)):
        return "known", inexact
    exact = attempt(case, Reference(double=True))
    exact = None if isinstance(exact, Exception) else exact
    reasons = {
        str(difference): reason_for(f"{entry.label} [{case.group}] {difference}")
        for difference in differences(expected, found, entry.elementwise, exact, tolerance)
    }
    if unexplained := [text for text, reason in reasons.items() if reason is None]:
        return "different", "; ".join(unexplained[:3])
    return ("known", next(iter(reasons.values()))) if reasons else ("same", "")


def _in_short(error):
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def _is_deliberate(error):
    """Whether a `raise` in compat made this error, or a signature turned the call down."""
    if isinstance(error, Lacking):
        return True
    if isinstance(error, TypeError) and re.search(
        r"\(\) (got|takes|missing) |as an integer", str(error)
    ):
        return True
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    was_raised = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return was_raised and last.tb_frame.f_globals["__name__"].startswith(("compat", "backends"))
