"""Write the manual's page of which torch names exist: python -m conformance.names_page"""

import textwrap
from pathlib import Path

from compat._check.lookup import look_up
from compat.torch import _names, _table

PAGE = Path(__file__).parents[1] / "docs" / "torch-names.md"
INTRODUCTION = f"""\
# Which torch names exist

The public names of torch {_names.VERSION} that `compat.torch` has, and those that it lacks.
An absent name raises `UnsupportedError` when it is used, as does any in an unlisted module.
`python -m conformance.names_page` writes this page, and `python -m compat check` looks up the names
that your code uses.
"""


def sections():
    """Yield each title with the names that are present and those that are not."""
    members = sorted(name for name in _names.TENSOR_MEMBERS if name[0] != "_")
    ours = {*_table.METHODS, *_table.ATTRIBUTES}
    yield "torch.Tensor", [n for n in members if n in ours], [n for n in members if n not in ours]
    for module in sorted(name for name in _names.listed_modules() if "._" not in name):
        homes = {n: home for n, home in _names.names_in(module).items() if "._C." not in home}
        # A name that is also at a shorter path is listed there, unless this is a well-known one.
        is_usual = module.count(".") <= 1 or module == "torch.nn.functional"
        names = [n for n in homes if n[0] != "_" and (is_usual or homes[n] == f"{module}.{n}")]
        present = [name for name in names if look_up(f"{module}.{name}").state == "present"]
        if present:
            yield module, present, [name for name in names if name not in present]


def paragraph(label, names):
    listed = " ".join(f"`{name}`" for name in sorted(names, key=str.lower))
    return [textwrap.fill(f"**{label} ({len(names)}):** {listed}", 110) + "\n"] if names else []


def text():
    parts = [INTRODUCTION]
    for title, present, absent in sections():
        parts += [f"## {title}\n", *paragraph("Present", present), *paragraph("Absent", absent)]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
