"""Whole programs: the example, and some of Python's own tests."""

import re
from importlib.util import find_spec

import numpy as np
import pytest

from tests.adoption.running import require_paddle
from tests.helpers import ROOT, needs_both, run

SCRIPT = ROOT / "examples" / "drop_in" / "train.py"


@needs_both
def test_the_example_prints_torchs_losses_without_torch(tmp_path):
    require_paddle()
    assert not any("compat" in file.read_text() for file in SCRIPT.parent.glob("*.py"))
    (tmp_path / "torch.py").write_text("raise ImportError('torch must not be imported')")
    ours = run("-m", "compat", "run", "--backend", "paddle", SCRIPT, cwd=tmp_path)
    expected, actual = (re.findall(r"\d+\.\d+", result.stdout) for result in (run(SCRIPT), ours))
    assert len(expected) == 6
    np.testing.assert_allclose(
        np.float64(actual), np.float64(expected), 0, 1e-4, err_msg=ours.stderr
    )


def test_code_with_no_tensor_behaves_as_before():
    require_paddle()
    if not find_spec("test.support"):
        pytest.xfail("this Python was installed without its tests")
    subjects = ["augassign", "binop", "difflib", "fractions", "patma", "scope", "textwrap"]
    result = run("-m", "conformance.standard_library", *subjects, cwd=ROOT)
    assert result.returncode == 0, result.stdout + result.stderr
