"""The few private switches and queries that libraries touch."""

from compat._devices.placement import default_device
from compat._ops.linalg.checks import LinAlgError
from compat.torch import _markers, _overloading
from compat.torch._modules import complete

_LinAlgError = LinAlgError
_get_tracing_state = _log_api_usage_once = _markers.ignored
_jit_set_profiling_mode = _jit_set_profiling_executor = _jit_set_nvfuser_enabled = _markers.ignored
_jit_override_can_fuse_on_cpu = _jit_override_can_fuse_on_gpu = _markers.ignored
_jit_set_texpr_fuser_enabled = _set_graph_executor_optimize = _markers.ignored
_are_functorch_transforms_active = _is_tracing = _markers.never
DisableTorchFunction = DisableTorchFunctionSubclass = _overloading.DisableTorchFunctionSubclass
_disabled_torch_function_impl = _disabled_torch_dispatch_impl = _overloading.off


def _len_torch_dispatch_stack() -> int:
    return 0


def _get_privateuse1_backend_name() -> str:
    return "privateuseone"


def _get_default_device() -> str:
    return default_device().type


__getattr__ = complete(__name__)
