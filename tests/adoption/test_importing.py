"""`adopt`, `python -m compat run` and `pytest --compat-adopt`, each in a process of its own."""

import textwrap
import zipfile

import pytest

from tests.adoption.running import require_paddle
from tests.helpers import run, run_script

# On Paddle's own meaning this is 1, and without adoption torch cannot be imported at all.
PIECES = "import torch\ndef pieces(): return len(torch.ones(4).split(1))\n"
ON_PADDLE = {"COMPAT_BACKEND": "paddle", "PYTHONDONTWRITEBYTECODE": ""}
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None\nimport compat, pytest\n"


@pytest.fixture
def project(tmp_path):
    def write(**files):
        for name, text in files.items():
            path = (
                tmp_path
                / f"{name.replace('__init__', '@').replace('__', '/').replace('@', '__init__')}.py"
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text), encoding="utf-8")
        return tmp_path

    return write


def on_paddle(code, folder):
    require_paddle()
    return run_script(WITHOUT_TORCH + textwrap.dedent(code), cwd=folder, env=ON_PADDLE)


def test_every_kind_of_package(project):
    folder = project(
        single=PIECES,
        space__inner=PIECES,
        own____init__="import compat\ncompat.adopt(__name__)\nfrom .inner import pieces",
        own__inner=PIECES,
        mixed____init__="",
        mixed__native="import paddle\ndef pieces(): return len(paddle.ones([4]).split(1))",
        singles="def pieces(x): return len(x.split(1))",
        failing="import torch\n\ndef f(x):\n    return (x\n        .sum()\n        .item() / 0)",
        kernels="import triton\n@triton.jit\ndef kernel(a): return a + 1\ndef launch(a): return a + 1",
        triton="jit = lambda f: f",
        by_path=PIECES,
        running="""
            from importlib import util
            spec = util.spec_from_file_location("plugin", "by_path.py")
            spec.loader.exec_module(plugin := util.module_from_spec(spec))
        """,
        deep="def f(a): return " + " + ".join(["a"] * 900),
    )
    (folder / "old.py").write_bytes(b"# coding: latin-1\r\nword = '\xe9'\r\n" + PIECES.encode())
    with zipfile.ZipFile(folder / "archive.zip", "w") as archive:
        archive.writestr("zipped.py", PIECES)
    code = """
        import importlib, traceback
        from concurrent.futures import ThreadPoolExecutor
        sys.path.append("archive.zip")
        compat.adopt("single", "space", "zipped", "old", "failing", "kernels", "deep", "running")
        compat.adopt("mixed", exclude=["mixed.native"])
        with ThreadPoolExecutor() as pool:
            names = ["single", "space.inner", "zipped", "old"]
            assert [m.pieces() for m in pool.map(importlib.import_module, names)] == [4] * 4
        import own, mixed.native, singles, failing, kernels, deep
        assert (own.pieces(), mixed.native.pieces(), singles.pieces(compat.ones(4))) == (4, 1, 1)
        assert kernels.kernel.__code__.co_names == () != kernels.launch.__code__.co_names
        assert deep.f(1) == 900
        assert importlib.import_module("running").plugin.pieces() == 4
        with pytest.raises(ZeroDivisionError) as caught:
            failing.f(compat.ones(1))
        frames = traceback.extract_tb(caught.tb)
        assert [(f.lineno, f.line) for f in frames if f.name == "f"] == [(4, "return (x")]
        assert sys.modules["torch"] is None
    """
    on_paddle(code, folder)


def test_the_cache(project):
    code = """
        import importlib, pathlib, shutil
        from compat._adopt.rewriting import modules
        compat.adopt("cached")
        compiled, original = [], modules.compile_adopted
        modules.compile_adopted = lambda *args: compiled.append(1) or original(*args)
        def load():
            sys.modules.pop("cached", None)
            return importlib.import_module("cached").pieces(), len(compiled)
        assert (load(), load()) == ((4, 1), (4, 1))
        (file,) = pathlib.Path("__pycache__").iterdir()
        assert "compat" in file.name
        file.write_bytes(file.read_bytes()[:-9] + b"damaged!!")
        assert (load(), load()) == ((4, 2), (4, 2))
        source = pathlib.Path("cached.py")
        source.write_text(source.read_text().replace("(4)", "(14)"))
        assert load() == (14, 3)
        shutil.rmtree("__pycache__")
        pathlib.Path("__pycache__").touch()  # so that not even root can write a cache
        assert (load(), load()) == ((14, 4), (14, 5))
    """
    on_paddle(code, project(cached=PIECES))


def test_mistakes_and_that_torch_is_left_alone(project, compat_backend):
    if compat_backend.name == "paddle":
        require_paddle()
    folder = project(
        early="", late=PIECES, eager____init__="import compat\ncompat.adopt('eager')\nimport torch"
    )
    code = """
        import sys, compat, pytest, early
        finders = list(sys.meta_path)
        for names, error, text in [
            (["early"], compat.CompatError, "early is imported already"),
            (["__main__"], ValueError, "python -m compat run"),
            (["my-package"], ValueError, "not a module's name"),
            (["torch"], ValueError, "cannot be adopted"),
            ([early], TypeError, "takes names"),
            ([], TypeError, "needs the name"),
        ]:
            with pytest.raises(error, match=text):
                compat.adopt(*names)
        with pytest.raises(compat.CompatError, match="line 3"):
            import eager
        compat.adopt("late")
        import late
        compat.adopt("late")
        print(late.pieces(), late.torch.__spec__.name, "torch" in sys.modules)
    """
    printed = run_script(code, cwd=folder, env={"COMPAT_BACKEND": compat_backend.name})
    assert printed == ("4 torch True" if compat_backend.name == "torch" else "4 compat.torch False")


def test_opt_einsum_is_adopted_though_the_framework_has_imported_it(project, compat_backend):
    if compat_backend.name == "paddle":
        require_paddle()
    pytest.importorskip("opt_einsum")
    source = """
        import opt_einsum, torch
        x = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
        print(opt_einsum.contract("ij,jk,ki", x, x, x, backend="torch").item())
    """
    code = "import compat; compat.ones(1); compat.adopt('chain', 'opt_einsum'); import chain"
    folder = project(chain=source)
    assert run_script(code, cwd=folder, env={"COMPAT_BACKEND": compat_backend.name}) == "155.0"


def test_a_spawned_child_inherits_adopt(project):
    main = """
        import multiprocessing, compat
        if __name__ == "__main__":
            compat.set_backend("paddle")
            compat.adopt("work")
            import work
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.apply(work.name))
    """
    require_paddle()
    folder = project(main=main, work="import torch\ndef name(): return torch.__spec__.name")
    assert run("main.py", cwd=folder).stdout.strip() == "compat.torch"


def test_run_adopts_the_script_its_neighbours_and_its_children(project, compat_backend):
    if compat_backend.name == "paddle":
        require_paddle()
    main = """
        import multiprocessing, subprocess, sys, torch, beside
        def here(): return torch.__spec__.name, len(torch.ones(4).split(1)), beside.pieces()
        if __name__ == "__main__":
            print(*here(), sys.argv[1:], flush=True)
            if sys.argv[1:] != ["child"]:
                with multiprocessing.get_context("spawn").Pool(1) as pool:
                    print(*pool.apply(here), flush=True)
                subprocess.run([sys.executable, __file__, "child"])
                sys.exit(3)
    """
    folder = project(**{"my script": main, "beside": PIECES})
    arguments = [
        "--backend",
        compat_backend.name,
        folder / "my script.py",
        "-m",
        "--backend",
        "a b",
    ]
    result = run("-m", "compat", "run", *arguments)
    answer = f"{'torch' if compat_backend.name == 'torch' else 'compat.torch'} 4 4"
    expected = [f"{answer} ['-m', '--backend', 'a b']", answer, f"{answer} ['child']"]
    assert (result.returncode, result.stdout.splitlines()) == (3, expected), result.stderr


def test_run_takes_a_module(project):
    require_paddle()
    folder = project(tool____init__=PIECES)
    (folder / "tool" / "__main__.py").write_text(
        "import sys, tool; print(tool.pieces(), sys.argv[1:])"
    )
    result = run("-m", "compat", "run", "--backend", "paddle", "-m", "tool", "-x", cwd=folder)
    assert result.stdout.strip() == "4 ['-x']", result.stderr


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ([], "give a script"),
        (["nothing.py"], "there is no file"),
        (["--adopt", "a/b", __file__], "a/b"),
    ],
)
def test_run_explains_a_mistake(arguments, text):
    result = run("-m", "compat", "run", *arguments)
    assert (result.returncode, text in result.stderr, "Traceback" in result.stderr) == (
        2,
        True,
        False,
    )


def test_pytest_adopts_the_tests_and_keeps_its_messages(project):
    require_paddle()
    tests = """
        import torch, library, helper
        def test_right(size): assert (torch.__spec__.name, library.pieces(), helper.pieces()) == ("compat.torch", size, 4)
        def test_wrong(): assert len(torch.ones(4).split(1)) + 1 == 7
    """
    fixture = "import pytest, torch\n@pytest.fixture\ndef size(): return torch.ones(4).numel()"
    folder = project(
        library=PIECES, tests__helper=PIECES, tests__conftest=fixture, tests__test_it=tests
    )
    options = ["--compat-adopt", "library", "--compat-backend", "paddle"]
    output = run("-m", "pytest", *options, "tests", cwd=folder).stdout
    assert "1 failed, 1 passed" in output
    assert "assert (4 + 1) == 7" in output
