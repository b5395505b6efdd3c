"""Finding and choosing a framework. Each case that depends on imports gets a fresh process."""

import json
import sys
import types
from importlib.util import find_spec
from pathlib import Path

import pytest

import compat
from tests.helpers import ROOT, paddle_before, run, run_script

OTHER = {"torch": "paddle", "paddle": "torch"}
both = pytest.mark.skipif(len(compat.available_backends()) < 2, reason="needs both frameworks")
REFUSAL = """
import compat
try:
    compat.get_backend()
except compat.BackendError as error:
    print(error)
"""


@pytest.fixture
def only(tmp_path):
    """Return the options to run Python with this environment's packages, less other frameworks."""

    def options(*frameworks, **env):
        site = tmp_path / "site"
        site.mkdir()
        for entry in Path(find_spec("numpy").origin).parents[1].iterdir():
            if entry.name not in set(OTHER) - set(frameworks):
                (site / entry.name).symlink_to(entry)
        return {"env": {"PYTHONPATH": f"{ROOT}:{site}", **env}, "cwd": tmp_path}

    return options


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_import_loads_nothing_heavy_and_prints_nothing():
    code = "import sys, compat; compat.available_backends(); compat.Device('gpu:1'); "
    code += "isinstance(1, compat.Tensor)"
    result = run(
        "-W", "error", "-c", code + "; assert not {'torch', 'paddle', 'numpy'} & set(sys.modules)"
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_the_only_installed_framework_is_chosen_and_runs_the_quick_start(compat_backend, only):
    if paddle_before(3, 1):
        pytest.xfail("Paddle 2.6 and 3.0 cannot be imported under python -S")
    name = compat_backend.name
    options = only(name, COMPAT_BACKEND=" ")
    code = "import compat; print(compat.available_backends(), compat.get_backend().reason)"
    assert (
        run_script(code, "-S", "-W", "error", **options)
        == f"('{name}',) it is the only framework installed"
    )
    result = run("-S", ROOT / "examples/quickstart.py", **options)
    assert f"backend: {name}" in result.stdout, result.stderr
    assert result.returncode == 0


def test_neither_framework(only):
    options = only()
    message = run_script(REFUSAL, "-S", **options)
    assert "pip install torch" in message
    assert "pip install paddlepaddle" in message
    report = json.loads(run("-S", "-m", "compat", "--json", **options).stdout)
    assert (report["backend"], report["error"]) == (None, message)
    assert "No backend" in run("-S", "-m", "compat", **options).stdout


@both
def test_torch_is_the_default_and_paddle_stays_unimported():
    code = "import sys, compat; compat.ones(1); "
    code += "print(compat.get_backend().name, 'paddle' in sys.modules)"
    assert run_script(code) == "torch False"


@pytest.mark.parametrize("imports", ["import {}, compat", "import compat, {}"])
def test_an_imported_framework_is_chosen(compat_backend, imports):
    name = compat_backend.name
    code = f"{imports.format(name)}, sys; "
    code += f"print(compat.get_backend().name, {OTHER[name]!r} in sys.modules)"
    assert run_script(code) == f"{name} False"


def test_the_variable_is_read_in_any_case(compat_backend):
    spelling = {"torch": " PyTorch", "paddle": "Paddle Paddle "}[compat_backend.name]
    code = "import compat; backend = compat.get_backend(); print(backend.name, backend.reason)"
    assert (
        run_script(code, env={"COMPAT_BACKEND": spelling})
        == f"{compat_backend.name} COMPAT_BACKEND asked for it"
    )


def test_a_misspelt_variable_gets_a_hint():
    message = run_script(REFUSAL, env={"COMPAT_BACKEND": "padle"})
    assert "COMPAT_BACKEND 'padle'" in message
    assert "Did you mean 'paddle'?" in message


@pytest.mark.parametrize("name", OTHER)
def test_a_broken_install_keeps_its_first_error(tmp_path, name):
    write(tmp_path / name / "base/libpaddle.so")
    first_time_only = (
        "import builtins\nprint('noise')\nbuiltins.tries = getattr(builtins, 'tries', 0) + 1\n"
    )
    write(
        tmp_path / name / "__init__.py",
        first_time_only + "raise OSError(f'try {builtins.tries}: no library')",
    )
    options = {"cwd": tmp_path, "env": {"COMPAT_BACKEND": name if name == "paddle" else ""}}
    lines = run_script(REFUSAL * 2 + "    print(repr(error.__cause__))", **options).splitlines()
    assert lines[1] == lines[2]
    assert "try 1: no library" in lines[1]
    assert "pip install --force-reinstall" in lines[1]
    assert lines[3] == "OSError('try 1: no library')"
    assert json.loads(run("-m", "compat", "--json", **options).stdout)["error"] == lines[1]


def test_a_missing_dependency_is_named(tmp_path):
    write(tmp_path / "torch/__init__.py", "import absent_helper")
    assert "Install the missing package 'absent_helper'" in run_script(REFUSAL, cwd=tmp_path)


def test_a_bare_folder_is_no_framework(only, tmp_path):
    for name in OTHER:
        (tmp_path / name).mkdir()
    options = only()
    for preamble in ("", "import torch, paddle"):
        assert run_script(preamble + REFUSAL, "-S", **options).count("bare folder") == 2


def test_a_bare_folder_does_not_hide_a_real_install(compat_backend, tmp_path):
    (tmp_path / compat_backend.name).mkdir()
    code = "import compat; print(compat.get_backend().version)"
    assert (
        run_script(code, cwd=tmp_path, env={"COMPAT_BACKEND": compat_backend.name})
        == compat_backend.version
    )


@pytest.mark.parametrize("file", ["torch.py", "torch/__init__.py"])
def test_a_file_that_hides_torch_is_shown(tmp_path, file):
    write(tmp_path / file)
    assert str(tmp_path / file) in run_script(REFUSAL, cwd=tmp_path)


def test_the_unrelated_paddle_package_is_never_imported(tmp_path):
    write(tmp_path / "paddle/__init__.py", "raise SystemExit('imported')")
    code = REFUSAL + "assert 'paddle' not in compat.available_backends()"
    assert "unrelated PyPI package" in run_script(
        code, cwd=tmp_path, env={"COMPAT_BACKEND": "paddle"}
    )


@pytest.mark.parametrize("name", OTHER)
@pytest.mark.parametrize("entry", ["None", "types.ModuleType('stub')", "mock.MagicMock()"])
def test_a_stub_in_sys_modules_is_no_framework(name, entry):
    code = f"import sys, types\nfrom unittest import mock\nsys.modules[{name!r}] = {entry}{REFUSAL}"
    code += f"assert {name!r} not in compat.available_backends() and not compat.is_tensor(object())"
    assert "Remove that entry" in run_script(code, env={"COMPAT_BACKEND": name})


def test_first_use_from_many_threads_that_then_end(compat_backend):
    code = """
        import gc, threading, compat
        barrier, found = threading.Barrier(8), []
        def work():
            barrier.wait()
            found.append((compat.get_backend(), float(compat.sum(compat.ones(3)))))
        threads = [threading.Thread(target=work) for _ in range(8)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        gc.collect()
        assert found == [(compat.get_backend(), 3.0)] * 8
        x = compat.asarray([3.0], requires_grad=True)
        print(compat.to_numpy(compat.grad(compat.sum(x * x), x)[0]))
    """
    assert run_script(code, env={"COMPAT_BACKEND": compat_backend.name}) == "[6.]"


def test_a_framework_loaded_inside_a_block_obeys_its_mode_and_seed(compat_backend):
    code = f"""
        import compat
        compat.manual_seed(5)
        with compat.no_grad(), compat.use_backend({compat_backend.name!r}):
            first = compat.rand(3, requires_grad=True)
            assert not compat.requires_grad(first * 2)
        assert compat.requires_grad(first * 2)
        compat.set_backend({compat_backend.name!r})
        compat.manual_seed(5)
        print(compat.allclose(first, compat.rand(3)))
    """
    assert run_script(code) == "True"


def test_the_dtypes_are_plain_names_while_a_backend_is_active(compat_backend):
    code = f"""
        from unittest import mock
        import compat
        assert "float32" in dir(compat)
        with mock.patch("compat.exp", None):
            assert not hasattr(compat, "absent") and compat.exp is None
        with compat.use_backend({compat_backend.name!r}) as backend:
            assert vars(compat)["float32"] is backend.native.float32
            assert "__getattr__" not in vars(compat) and compat.data.DataLoader
        assert "float32" not in vars(compat)
        print(compat.int8 is compat.get_backend().native.int8)
    """
    assert run_script(code, env={"COMPAT_BACKEND": compat_backend.name}) == "True"


def test_backend_fields(compat_backend):
    assert compat_backend.native is sys.modules[compat_backend.name]
    assert compat_backend.version == compat_backend.native.__version__
    x = compat.ones(1)
    assert compat.backend_of(x) is compat_backend
    assert isinstance(x, compat_backend.native.Tensor)
    assert isinstance(x, compat.Tensor)
    with pytest.raises(TypeError, match=r"not list.*asarray"):
        compat.backend_of([1.0])


@both
def test_a_tensor_keeps_its_framework(compat_backend):
    x = compat.ones(2, requires_grad=True)
    with compat.use_backend(OTHER[compat_backend.name]) as other:
        assert compat.backend_of(compat.ones(1)) is other
        assert compat.backend_of(compat.pad(compat.exp(x), 1)) is compat_backend
        assert compat.float32 is other.native.float32
        with compat.no_grad():
            assert not compat.requires_grad(x * 2)
    assert compat.get_backend() is compat_backend


@both
@pytest.mark.parametrize(
    "name", ["add", "matmul", "maximum", "take", "where", "concat", "assign", "grad"]
)
def test_two_frameworks_in_one_call(compat_backend, name):
    x = compat.ones(2, requires_grad=True)
    with compat.use_backend(OTHER[compat_backend.name]):
        y = compat.ones(2)
    arguments = {"where": (x > 0, x, y), "concat": ([x, y],)}.get(name, (x, y))
    with pytest.raises(TypeError, match=r"torch and paddle|paddle and torch"):
        getattr(compat, name)(*arguments)


def test_a_third_backend_needs_only_what_it_uses():
    code = """
        import numpy, pytest, compat
        from tests import numpy_backend
        compat.register_backend("Plain", lambda: numpy_backend)
        assert "plain" in compat.available_backends()
        assert compat.set_backend("plain").version == numpy.__version__
        with compat.no_grad():
            x = compat.exp(compat.add(compat.asarray([[0, 0], [1, 1]]), compat.ones(2)))
            print(compat.divide(x, compat.sum(x, axis=1, keepdims=True)).tolist(), x.dtype)
        with pytest.raises(ValueError, match="do not broadcast"):
            compat.add(x, compat.ones(3))
        with pytest.raises(compat.UnsupportedError, match="plain backend has no elementwise.sin"):
            compat.sin(x)
        with pytest.raises(compat.UnsupportedError):
            compat.zeros(1)
    """
    assert run_script(code, cwd=ROOT) == "[[0.5, 0.5], [0.5, 0.5]] float32"


def test_a_taken_name_cannot_be_registered():
    with pytest.raises(compat.BackendError, match="taken"):
        compat.register_backend("PyTorch", types.SimpleNamespace)


def test_the_report(compat_backend):
    options = {"env": {"COMPAT_BACKEND": compat_backend.name}}
    report = json.loads(run("-m", "compat", "--json", **options).stdout)
    assert report["backend"]["version"] == compat_backend.version
    assert report["devices"][0]["device"] == "cpu"
    assert 0 < report["devices"][0]["reserved"] < report["devices"][0]["total_memory"]
    assert f"Backend: {compat_backend.name} " in run("-m", "compat", **options).stdout


def test_compat_torch_needs_no_import_of_its_own(compat_backend):
    code = """
        import sys, compat
        compat.get_backend()
        print("compat.torch" in sys.modules, compat.torch.Size([2]), compat.torch.__version__ > "2")
        assert compat.torch is sys.modules["compat.torch"]
    """
    printed = run_script(code, env={"COMPAT_BACKEND": compat_backend.name})
    assert printed == "False torch.Size([2]) True"
