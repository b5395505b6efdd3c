"""The judge of conformance/libraries, which decides what the manual says works."""

import numpy as np
import pytest

from conformance.libraries import table
from conformance.libraries.comparing import judge
from conformance.libraries.worker import leaves


def outcome(result):
    return {"values": dict(leaves(result, np.ndarray, np.asarray))}


X = np.array([1.0, -2.0])


@pytest.mark.parametrize(
    ("actual", "expected", "verdict"),
    [
        (X + 1e-5, X, "same"),
        (X + 1e-3, X, "different"),
        (X * 1e-9, X * 2e-9, "different"),
        (X * np.nan, X, "different"),
        (X, X * np.inf, "different"),
        (X * np.inf, X * np.inf, "same"),
        (X.astype("float32"), X, "different"),
        (X[None], X, "different"),
        ([X], [X, X], "different"),
        (["a", 1], ["b", 1], "different"),
        ({"gradients": [None]}, {"gradients": [X * 0]}, "different"),
        ({"gradients": [X, X * 1e-9]}, {"gradients": [X, X * 0]}, "same"),
        ({"outputs": [X, X * 1e-9]}, {"outputs": [X, X * 0]}, "different"),
    ],
)
def test_the_verdict(actual, expected, verdict):
    assert judge(outcome(actual), outcome(expected), 1e-4)[0] == verdict


def test_the_manuals_table_is_that_of_the_results():
    page = table.PAGE.read_text("utf-8")
    assert page == table.page(), "run python -m conformance.libraries --table"
