"""The old home of `torch.hub.load_state_dict_from_url`, from which libraries also take tqdm."""

from typing import Any

from compat.torch._missing import missing
from compat.torch._modules import complete
from compat.torch.hub import load_state_dict_from_url

load_url = load_state_dict_from_url
_rest = complete(__name__)


def __getattr__(name: str) -> Any:
    if name != "tqdm":
        return _rest(name)
    try:
        return __import__("tqdm").tqdm
    except ImportError:
        return missing("torch.utils.model_zoo.tqdm")
