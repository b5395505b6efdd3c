"""`python -m compat check`."""

import json
import textwrap

import pytest

from compat._check.report import as_text, check
from conformance import names_page
from tests.helpers import run, run_script

LIBRARY = """\
import torch
import torch.nn.functional as F
import helper, json
from torch.fx import Graph, symbolic_trace as trace

def fine(x: Graph) -> torch.fx.Node:
    return F.pad(torch.sum(x, axis=0, keepdims=True), (1, 1)).to(torch.long), isinstance(x, Graph)

def broken(x):
    é = trace(x)
    torch.zeros(2, nonsense=1)
    try:
        torch.jit.load(x)
    except Exception:
        x.to_sparse()
    return torch.autograd.grad(x, x, create_graph=True), torch.no_such_name

class Mine(torch.Tensor):
    def __torch_dispatch__(cls): pass
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "library").mkdir()
    (tmp_path / "library" / "__init__.py").write_text(LIBRARY, encoding="utf-8")
    (tmp_path / "helper.py").write_text("import torch\nraise SystemExit('it was imported')")
    return tmp_path / "library"


def places(report):
    return [
        (p["line"], p["column"], p["severity"], p["kind"], p["name"]) for p in report["problems"]
    ]


def test_each_kind_of_problem(package):
    (package / "_C.so").write_bytes(b"\x7fELF libtorch_cpu.so")
    (package / "plain.so").write_bytes(b"\x7fELF libc.so")
    report = check(["library"])
    assert places(report) == [
        (1, 1, "error", "extension", "_C.so"),
        (3, 1, "note", "dependency", "helper"),
        (10, 9, "error", "missing-name", "torch.fx.symbolic_trace"),
        (11, 20, "error", "keyword", "torch.zeros"),
        (13, 9, "warning", "missing-name", "torch.jit.load"),
        (15, 9, "warning", "missing-member", "torch.Tensor.to_sparse"),
        (16, 38, "note", "higher-order", "create_graph"),
        (16, 58, "warning", "unknown-name", "torch.no_such_name"),
        (19, 5, "error", "hole", "__torch_dispatch__"),
    ]
    assert (report["references"], report["errors"]) == ({"total": 10, "covered": 6}, 4)
    assert as_text(report).endswith('compat.adopt("library", "helper", higher_order=True)')


@pytest.mark.parametrize(
    "source",
    [
        "import torch\r\nname = 'é'; torch.fx.Graph()\r\n".encode("utf-8-sig"),
        "import torch\rname = 'é'; torch.fx.Graph()".encode(),
        "# coding: latin-1\nimport torch\nname = 'é'; torch.fx.Graph()\n".encode("latin-1"),
        "import torch\n# \x0c\u2028\nname = 'é'; torch.fx.Graph()\n".encode(),
    ],
)
def test_any_encoding_and_line_ending(tmp_path, source):
    (tmp_path / "a.py").write_bytes(source)
    ((line, column, *_),) = places(check([str(tmp_path / "a.py")]))
    assert (source.splitlines()[line - 1][:4], column) == (b"name", 13)


def test_a_broken_file_does_not_stop_the_rest(package):
    broken = {"a": b"def (:", "b": b"\xff\xfe\x00", "c": b"(" * 5000, "d\nerror": b"1 +"}
    for name, source in broken.items():
        (package / f"{name}.py").write_bytes(source)
    report = check([str(package)])
    assert len({problem["path"] for problem in report["problems"]}) == 5
    assert report["files"] == {"total": 5, "covered": 0}
    assert "\nerror" not in as_text(report)


def test_the_command(package):
    (package.parent / "my script.py").write_text("import torch\ntorch.ones(2)")
    results = [
        run("-m", "compat", "check", *words)
        for words in (["my script.py"], ["library", "--json"], ["nothing"])
    ]
    assert [result.returncode for result in results] == [0, 1, 2]
    assert results[0].stdout.endswith("python -m compat run --backend=paddle 'my script.py'\n")
    assert json.loads(results[1].stdout)["errors"] == 3
    assert "'nothing' is no file" in results[2].stderr


def test_the_page_of_names_is_current():
    assert names_page.PAGE.read_text(encoding="utf-8") == names_page.text(), names_page.__doc__


def test_every_name_of_torch_is_looked_up_without_a_framework():
    code = """
        import sys
        sys.modules["torch"] = sys.modules["paddle"] = None
        from compat._check.lookup import keywords_of, look_up
        from compat.torch import _names
        paths = [f"{module}.{name}" for module in _names.listed_modules() for name in _names.names_in(module)]
        print([path for path in paths if keywords_of(path) == () or look_up(path).state == "unknown"])
    """
    only_raising = "eig", "lstsq", "matrix_rank", "solve", "symeig"
    assert run_script(code) == str([f"torch.{name}" for name in only_raising])


def test_a_member_that_one_of_our_classes_lacks_is_an_error(tmp_path):
    members = "apply", "jvp", "__name__", "mark_shared_storage"
    lines = ["from torch.autograd import Function", *[f"Function.{name}" for name in members]]
    (script := tmp_path / "script.py").write_text("\n".join(lines))
    found = [(p["line"], p["severity"], p["kind"]) for p in check([str(script)])["problems"]]
    assert found == [(5, "error", "missing-member")]


def test_a_name_is_followed_through_files_aliases_and_scopes(tmp_path):
    files = {
        "__init__": "from .backend import *\nfrom .user import loop",
        "backend": "import torch as th\nfrom torch.fx import *\nfrom . import loop",
        "user": """
            from own import th, loop
            from own.backend import Graph
            from . import backend
            import functorch
            try:
                from torch import jit
            except ImportError:
                jit = None
            tracing = th.fx
            def used(x):
                Graph(), loop()
                tracing.Tracer()
                getattr(backend.th.onnx, "export")(x), getattr(jit, "load", None)
                jit.save(x)
                functorch.make_fx(functorch.grad)
                th.distributed.ReduceOp.PREMUL_SUM
                x.grad_fn.next_functions, x.grad_fn.register_hook(print), x.register_hook(print)
            def shadowed(jit, x=[th.jit.save() for th in ()]):
                jit.save(x)
            if th.__version__ < "2":
                th.hub.load(), th.symeig()
            if not th.jit.is_tracing():
                th.hub.list()
            else:
                th.hub.help()
        """,
    }
    (tmp_path / "own").mkdir()
    for name, source in files.items():
        (tmp_path / "own" / f"{name}.py").write_text(textwrap.dedent(source))
    problems = check([str(tmp_path / "own")])["problems"]
    assert [(p["severity"], p["name"].rpartition(".")[2]) for p in problems] == [
        *[("error", name) for name in ("Graph", "Tracer", "export", "save", "make_fx")],
        ("error", "PREMUL_SUM"),
        *[("warning", name) for name in ("next_functions", "register_hook", "load", "symeig")],
        ("error", "list"),
        ("warning", "help"),
    ]


@pytest.mark.parametrize("framework", ["torch", "jax"])
def test_a_dependency_that_chooses_torch_by_the_type_of_an_array(package, framework):
    source = f"def is_known(x): return type(x).__module__.split('.')[0] == '{framework}'"
    (package.parent / f"for_{framework}.py").write_text(source)
    (package / "more.py").write_text(f"import torch, for_{framework}")
    assert (f"for_{framework}" in check(["library"])["adopt"]) == (framework == "torch")


def test_a_package_that_paddle_imports_is_not_adopted_whole(package):
    (package / "more.py").write_text("import torch, safetensors, safetensors.torch, opt_einsum")
    call = check(["library"])["adopt"]
    assert '"safetensors.torch", "opt_einsum"' in call
    assert '"safetensors"' not in call


def test_the_dependencies_of_a_dependency_are_adopted_too(package):
    (package.parent / "helper.py").write_text("import torch\nfrom further import part")
    (package.parent / "further.py").write_text("import torch, helper")
    assert '"library", "helper", "further"' in check(["library"])["adopt"]
