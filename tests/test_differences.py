"""Runs each row of the table in docs/differences.md, so that the page stays true."""

import re

import pytest

import compat
from tests.helpers import ROOT, paddle_before, run

ROWS = re.findall(
    r"^\| `(.+?)` \| (.+?) \| (.+?) \| `(.+?)` \|$",
    (ROOT / "docs/differences.md").read_text(),
    re.M,
)
SETUP = """
import compat
t = compat.asarray
x, m = t([1.0, 2.0, 3.0, 4.0]), t([[1.0, 2.0], [4.0, 3.0]])
w = t([1.0, 2.0], requires_grad=True)
"""


def shown(value):
    if compat.is_tensor(value):
        return repr(compat.to_numpy(value).tolist())
    return f"({', '.join(map(shown, value))})" if isinstance(value, (tuple, list)) else repr(value)


def outcome(code):
    *statements, result = code.split("; ")
    names = {}
    try:
        exec("\n".join([SETUP, *statements]), names)
        return f"`{shown(eval(result, names))}`"
    except Exception:
        return "raises"


@pytest.mark.parametrize(
    ("native", "on_torch", "on_paddle", "portable"), ROWS, ids=[row[0] for row in ROWS]
)
def test_row(compat_backend, native, on_torch, on_paddle, portable):
    if paddle_before(3, 3) or compat_backend.version.startswith("2.6"):
        pytest.xfail("the page describes the newest frameworks")
    stated = on_torch if compat_backend.name == "torch" else on_paddle
    if stated == "unchecked":
        # It reads or writes stray memory, or hangs, so it gets a process of its own.
        code = f"{SETUP}import signal; signal.alarm(3)\n{native}"
        result = run("-c", code, env={"COMPAT_BACKEND": compat_backend.name})
        assert result.returncode <= 0, result.stderr
    else:
        assert outcome(native) == stated
    assert on_torch != on_paddle
    others = [name for name in compat.available_backends() if name != compat_backend.name]
    for other in others:
        here = outcome(portable)
        with compat.use_backend(other):
            assert outcome(portable) == here
    assert outcome(portable) != "raises" or on_torch == "raises"


def test_the_table_was_found():
    assert len(ROWS) > 20
