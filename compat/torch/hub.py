"""`torch.hub`: the folder of downloaded weights, which is shared with torch, and filling it."""

from __future__ import annotations

import hashlib
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from compat.torch._modules import complete
from compat.torch._table import FUNCTIONS

HASH_REGEX = re.compile(r"-([a-f0-9]*)\.")
ENV_TORCH_HOME, ENV_XDG_CACHE_HOME, DEFAULT_CACHE_DIR = "TORCH_HOME", "XDG_CACHE_HOME", "~/.cache"
_chosen: str | None = None


def _get_torch_home() -> str:
    usual = os.path.join(os.environ.get(ENV_XDG_CACHE_HOME, DEFAULT_CACHE_DIR), "torch")
    return os.path.expanduser(os.environ.get(ENV_TORCH_HOME, usual))


def get_dir() -> str:
    """Return the folder for downloads: that of `set_dir`, or else `$TORCH_HOME/hub`."""
    return os.path.join(_get_torch_home(), "hub") if _chosen is None else _chosen


def set_dir(d: str | os.PathLike[str]) -> None:
    """Choose the folder for downloads."""
    global _chosen
    _chosen = os.path.expanduser(d)


def download_url_to_file(
    url: str, dst: str | os.PathLike[str], hash_prefix: str | None = None, progress: bool = True
) -> None:
    """Fetch `url`. `dst` appears only once it is whole, and its SHA-256 starts as given."""
    from urllib.request import Request, urlopen

    target, digest = Path(dst).expanduser(), hashlib.sha256()
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        partial = Path(folder, target.name)
        request = Request(url, headers={"User-Agent": "compat"})
        with urlopen(request) as source, partial.open("wb") as file:
            while block := source.read(1 << 20):
                digest.update(block)
                file.write(block)
            promised = source.headers.get("Content-Length")
            if promised is not None and int(promised) != file.tell():
                raise OSError(f"{url} ended after {file.tell()} of {promised} bytes. Try again.")
        if not digest.hexdigest().startswith(hash_prefix or ""):
            raise RuntimeError(
                f"invalid hash value: the SHA-256 of {url} should start with {hash_prefix}, "
                f"but is {digest.hexdigest()}"
            )
        partial.replace(target)


def load_state_dict_from_url(
    url: str,
    model_dir: str | None = None,
    map_location: Any = None,
    progress: bool = True,
    check_hash: bool = False,
    file_name: str | None = None,
    weights_only: bool = False,
) -> Any:
    """Load the checkpoint at `url`, and download it first unless it is in `model_dir`."""
    folder = Path(get_dir(), "checkpoints") if model_dir is None else Path(model_dir)
    file = folder / (file_name or os.path.basename(urlparse(url).path))
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        if progress:
            print(f"Downloading {url} to {file}", file=sys.stderr)
        named = HASH_REGEX.search(file.name) if check_hash else None
        download_url_to_file(url, file, named[1] if named else None)
    return FUNCTIONS["load"](file, map_location=map_location, weights_only=weights_only)


__getattr__ = complete(__name__)
