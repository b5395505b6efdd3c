"""Installs a library outside the tree, and runs its programs in a process of their own."""

import hashlib
import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from conformance.libraries import catalog
from conformance.libraries.worker import IMPORT

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "compat-libraries"
SECONDS_A_PROCESS = 1200


def _installed(requirement, *options):
    folder = CACHE / "installed" / re.sub(r"[^\w.]+", "-", requirement)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as partial:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", *options]
            apart = ["--ignore-installed", "--no-warn-script-location", f"--prefix={partial}/new"]
            subprocess.run([*pip, *apart, requirement], check=True)
            Path(partial, "new").rename(folder)
    return str(next(folder.glob("lib*/*/site-packages")))


def _version_here(requirement):
    try:
        return metadata.version(re.match(r"[\w.-]+", requirement)[0])
    except metadata.PackageNotFoundError:
        return None


def install(library):
    """Return the folders that go before the environment's own packages, and those that go after."""
    pins = [pin for pin in library.pins if _version_here(pin) != pin.partition("==")[2]]
    needs = [need for need in library.needs if _version_here(need) is None]
    return [_installed(pin, "--no-deps") for pin in pins], [_installed(need) for need in needs]


def _outcomes(library, side, pattern):
    first, last = install(library)
    path = os.pathsep.join([str(catalog.ROOT), *first])
    environment = {**os.environ, "PYTHONPATH": path, "PYTHONHASHSEED": "0"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        worker = [sys.executable, "-m", f"{__package__}.worker"]
        command = [*worker, library.name, side, name, pattern, *last]
        while True:
            before = len(list(folder.iterdir()))
            try:
                ended = subprocess.run(
                    command, env=environment, cwd=name, capture_output=True,
                    timeout=SECONDS_A_PROCESS,
                )  # fmt: skip
            except subprocess.TimeoutExpired:
                ended = None
            if (ended and ended.returncode == 0) or len(list(folder.iterdir())) == before:
                break
        found = {file.stem: pickle.loads(file.read_bytes()) for file in folder.glob("*.pickle")}
        if IMPORT not in found:
            raise RuntimeError(f"the worker did not start:\n{ended and ended.stderr.decode()}")
        if "error" in found[IMPORT]:
            return {IMPORT: found[IMPORT]}
        return {key: found[key] for key in json.loads((folder / "programs.json").read_text())}


def run(library, side, pattern=""):
    """Return the outcome of each program, or of the import if that fails. torch's are cached."""
    if side != "torch":
        return _outcomes(library, side, pattern)
    sources = [library.path, library.path.with_name("_common.py")]
    key = b"".join(file.read_bytes() for file in sources) + metadata.version("torch").encode()
    whole = CACHE / f"{library.name}-{hashlib.sha256(key).hexdigest()[:16]}.pickle"
    if whole.exists():
        found = pickle.loads(whole.read_bytes())
        return {name: found[name] for name in found if re.search(pattern, name)}
    found = _outcomes(library, side, pattern)
    if not pattern and IMPORT not in found:
        CACHE.mkdir(parents=True, exist_ok=True)
        whole.write_bytes(pickle.dumps(found))
    return found
