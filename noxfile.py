"""Checks that need an environment of their own: older frameworks, and the built package."""

import shutil
import sys
from pathlib import Path

import nox

nox.options.sessions = ["paddle", "paddle_gpu_without_a_driver", "old_torch", "package"]
nox.options.reuse_venv = "yes"
ROOT = Path(__file__).parent


def run_tests(session, backend):
    session.install("-e", ".[test]")
    session.run("pytest", "-q", "-n", "auto", "--compat-backend", backend, *session.posargs)


@nox.session
@nox.parametrize("version", ["2.6.2", "3.0.0"], ids=["2.6.2", "3.0.0"])
def paddle(session, version):
    session.install(f"paddlepaddle=={version}", "setuptools")
    run_tests(session, "paddle")


@nox.session
def paddle_gpu_without_a_driver(session):
    session.install("paddlepaddle-gpu==2.6.2", "setuptools", "-e", ".[test]")
    files = [f"tests/test_{topic}.py" for topic in ("devices", "memory", "grad")]
    session.run(
        "pytest",
        "-q",
        *files,
        "tests/test_examples.py::test_the_quick_start_learns_the_same_everywhere",
    )


@nox.session(
    venv_backend="micromamba|mamba|conda", venv_params=["-c", "conda-forge"], python="3.11"
)
def old_torch(session):
    """conda-forge has a small CPU build of torch 2.6, where PyPI has one of several gigabytes."""
    session.conda_install("pytorch=2.6.*=cpu*", channel="conda-forge")
    run_tests(session, "torch")


@nox.session(venv_backend="none")
def package(session):
    """Install a wheel built from the sdist, and the git repository, and use each from elsewhere."""
    work = ROOT / ".nox" / "package"
    shutil.rmtree(work, ignore_errors=True)
    session.run(sys.executable, "-m", "build", "--outdir", str(work / "dist"), silent=True)
    sources = {"wheel": next(work.glob("dist/*.whl")), "git": f"git+{ROOT.as_uri()}"}
    for name, source in sources.items():
        site, project = work / name / "site", work / name / "project"
        session.run(
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--target",
            str(site),
            str(source),
            silent=True,
        )
        shutil.copytree(ROOT / "examples", project)
        (project / "backends.py").write_text("raise SystemExit('the wrong backends was imported')")
        # It comes before the editable checkout on the path.
        check = f"import compat; assert compat.__file__.startswith({str(site)!r}), compat.__file__"
        with session.chdir(project):
            for arguments in (["-c", check], ["side_by_side.py"]):
                session.run(sys.executable, *arguments, env={"PYTHONPATH": str(site)})
