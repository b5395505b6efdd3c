"""Reads what a file in programs/ says of its library, without importing it.

    '''What the programs cover, as the manual's table will say it.'''

    PINS = ["kornia==0.9.2"]    installed without dependencies; the first is the library itself
    ADOPT = ["kornia"]          the arguments of compat.adopt, with EXCLUDE and HIGHER_ORDER
    NEEDS = ["packaging"]       dependencies that do not use torch, installed unless present
    TOLERANCE = 1e-4            as a share of the largest magnitude in each tensor
    REFUSED = "grad_fn"         words of the UnsupportedError, if that is the expected outcome

Each public function of the file is a program, and so is each entry of a dict named PROGRAMS. It
starts from `torch.manual_seed(0)`, and returns tensors and plain values in lists and dicts.
"""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PROGRAMS = f"{__package__}.programs"


@dataclass(frozen=True)
class Library:
    path: Path
    summary: str
    pins: Sequence[str]
    adopt: Sequence[str]
    exclude: Sequence[str] = ()
    higher_order: bool = False
    needs: Sequence[str] = ()
    tolerance: float = 1e-4
    refused: str = ""

    @property
    def name(self):
        return self.path.stem

    @property
    def result_file(self):
        return HERE / "results" / f"{self.name}.json"


def names():
    return sorted(path.stem for path in (HERE / "programs").glob("[!_]*.py"))


def read(name):
    path = HERE / "programs" / f"{name}.py"
    tree = ast.parse(path.read_bytes(), path)
    known = {field.name.upper() for field in fields(Library)}
    settings = {
        node.targets[0].id.lower(): ast.literal_eval(node.value)
        for node in tree.body
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", None) in known
    }
    summary = " ".join(ast.get_docstring(tree).partition("\n\n")[0].split())
    return Library(path, summary, **settings)
