"""Switches of torch's kernel libraries. They can be set and read, and change nothing here."""

from importlib import import_module
from types import SimpleNamespace
from typing import Any

from compat.torch import _markers
from compat.torch._modules import complete

_ABSENT = {"is_available": _markers.never, "is_built": _markers.never}
_SDP = [f"{kind}_sdp" for kind in ("flash", "mem_efficient", "math", "cudnn")]
_REDUCTIONS = [f"allow_{kind}_reduced_precision_reduction" for kind in ("fp16", "bf16")]
_LIBRARIES: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("mps", "mkl", "openmp", "nnpack", "cusparselt"), _ABSENT),
    "mkldnn": {**_ABSENT, "enabled": False, "deterministic": False, "flags": _markers.Block},
    "opt_einsum": {**_ABSENT, "enabled": False},
    "cpu": {"get_cpu_capability": lambda: "DEFAULT"},
    "mha": {"get_fastpath_enabled": _markers.never, "set_fastpath_enabled": _markers.ignored},
    "cudnn": {
        **{"is_available": _markers.never, "version": _markers.ignored, "flags": _markers.Block},
        **{"enabled": True, "benchmark": False, "deterministic": False, "allow_tf32": True},
        **{kind: SimpleNamespace(fp32_precision="tf32") for kind in ("conv", "rnn")},
    },
    "cuda": {
        "is_built": lambda: import_module("compat.torch.version").cuda is not None,
        "matmul": SimpleNamespace(
            allow_tf32=False, fp32_precision="none", **dict.fromkeys(_REDUCTIONS, True)
        ),
        "sdp_kernel": _markers.Block,
        **{f"enable_{kind}": _markers.ignored for kind in _SDP},
        **{f"{kind}_enabled": lambda: True for kind in _SDP},
    },
}

__getattr__ = complete(__name__)

for _name, _members in _LIBRARIES.items():
    vars(import_module(f"{__name__}.{_name}")).update(_members)
