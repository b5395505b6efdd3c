"""Whole programs: the example, and some of Python's own tests."""

import os
import re
import site
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from tests.adoption.running import require_paddle
from tests.helpers import ROOT, needs_both, run

SCRIPT = ROOT / "examples" / "drop_in" / "train.py"


def packages_but_torch(folder):
    """Fill a folder with links to all that is installed but torch, for a Python run with -S."""
    for place in filter(Path.is_dir, map(Path, site.getsitepackages())):
        for entry in place.iterdir():
            if "torch" not in entry.name and not (folder / entry.name).exists():
                (folder / entry.name).symlink_to(entry)
    return folder


@needs_both
def test_the_example_prints_torchs_losses_without_torch(tmp_path):
    require_paddle()
    assert not any("compat" in file.read_text() for file in SCRIPT.parent.glob("*.py"))
    alone = {"PYTHONPATH": os.pathsep.join(map(str, [ROOT, packages_but_torch(tmp_path)]))}
    assert "No module named 'torch'" in run("-S", "-c", "import torch", env=alone).stderr
    ours = run("-S", "-m", "compat", "run", SCRIPT, env=alone, cwd=tmp_path)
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
