"""Checks that need an environment of their own. The version matrix is defined here, and only here.

nox --list           names every cell; GitHub's workflow builds its jobs from that list
nox -t main          runs all but the cells on the newest releases, which have the tag weekly
"""

import shutil
import sys
from pathlib import Path

import nox

nox.options.reuse_venv = "yes"
ROOT = Path(__file__).parent
PYTHONS = ["3.10", "3.11", "3.12", "3.13"]
TORCH = {"2.6": "pytorch=2.6.*=cpu*", "2.13": "torch==2.13.0", "newest": "torch"}
PADDLE = {
    "2.6": "paddlepaddle==2.6.2",
    "3.0": "paddlepaddle==3.0.0",
    "3.2": "paddlepaddle==3.2.*",
    "3.3": "paddlepaddle==3.3.1",
    "newest": "paddlepaddle",
}
PAIRS = [
    *[(torch, None) for torch in TORCH],
    *[(None, paddle) for paddle in PADDLE],
    *[("2.6", "3.0"), ("2.13", "3.3"), ("newest", "newest")],
    (None, None),
]
NEEDING_NO_FRAMEWORK = "import_loads_nothing or neither or public_api or each_kind_of_difference"


def define_cell(torch, paddle):
    parts = [f"torch{torch}"] * bool(torch) + [f"paddle{paddle}"] * bool(paddle)
    # conda-forge has a small CPU build of torch 2.6, where PyPI has one of several gigabytes.
    from_conda = torch == "2.6"

    @nox.session(
        name="_".join(parts) or "neither",
        python=PYTHONS[:-1] if paddle == "2.6" else PYTHONS,  # it has no wheel for 3.13
        tags=["cell", "weekly" if "newest" in (torch, paddle) else "main"],
        venv_backend="micromamba|mamba|conda" if from_conda else "virtualenv",
        venv_params=["-c", "conda-forge"] if from_conda else [],
        default=False,
    )
    def cell(session):
        if from_conda:
            session.conda_install(TORCH[torch], channel="conda-forge")
        wanted = [TORCH[torch]] if torch and not from_conda else []
        wanted += [PADDLE[paddle], "setuptools"] if paddle else []
        session.install("--upgrade", *wanted, "-e", ".[test]")
        session.run("python", "-m", "compat", success_codes=[0] if parts else [0, 1])
        chosen = [] if parts else ["-k", NEEDING_NO_FRAMEWORK]
        session.run("pytest", "-q", "-n", "auto", *chosen, *session.posargs)


for pair in PAIRS:
    define_cell(*pair)


@nox.session(tags=["main"])
def paddle_gpu_without_a_driver(session):
    session.install("paddlepaddle-gpu==2.6.2", "setuptools", "-e", ".[test]")
    files = [f"tests/test_{topic}.py" for topic in ("devices", "memory", "grad")]
    session.run(
        "pytest",
        "-q",
        *files,
        "tests/test_examples.py::test_the_quick_start_learns_the_same_everywhere",
    )


@nox.session(venv_backend="none", default=False)
def package(session):
    """Install a wheel built from the sdist, and the git repository, and use each from elsewhere."""
    work = ROOT / ".nox" / "package"
    shutil.rmtree(work, ignore_errors=True)
    session.run(sys.executable, "-m", "build", "--outdir", str(work / "dist"), silent=True)
    session.run(sys.executable, "-m", "twine", "check", "--strict", *map(str, work.glob("dist/*")))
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
