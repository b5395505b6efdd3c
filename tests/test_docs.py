"""The manual's code runs, and the names in its text exist."""

import re
from operator import attrgetter

import pytest

import compat
from tests.helpers import ROOT, needs_both, paddle_before, run_script

PAGES = [
    "README.md",
    "README.zh-CN.md",
    *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md"))),
]
MARKS = {"docs/interop.md": needs_both}


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)


@pytest.mark.old_paddle_may_refuse
@pytest.mark.parametrize(
    "page", [pytest.param(page, marks=MARKS.get(page, ())) for page in PAGES if snippets(page)]
)
def test_the_code_runs(compat_backend, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(snippets(page))
    if "register_backend" in code:  # which cannot be undone
        assert "has no elementwise.sin" in run_script(code)
    elif "paddle.Tensor." in code:  # nor can this
        if compat_backend.name == "paddle" and not paddle_before(3, 3):
            run_script(code)
    else:
        exec(compile(code, page, "exec"), {})
        assert compat.is_grad_enabled()


@pytest.mark.parametrize("page", PAGES)
def test_every_name_exists(compat_backend, page):
    names = set(
        re.findall(r"(?<![\w/.])compat\.([a-zA-Z]\w*(?:\.\w+)*)", (ROOT / page).read_text("utf-8"))
    )
    missing = []
    for name in names - {"py", "backends", "version", "tree"}:  # files, and keys of a checkpoint
        try:
            attrgetter(name)(compat)
        except AttributeError:
            missing.append(name)
    assert missing == []
