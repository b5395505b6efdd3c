"""TorchScript's markers. Scripted and traced code runs eagerly, and its files are out of scope."""

import builtins
import typing
from typing import Any

from compat import nn
from compat.torch import _markers
from compat.torch._modules import complete

Final = typing.Final
script = _markers.optionally_with_options
ignore = _markers.optionally_with_options
export = unused = interface = script_method = script_if_tracing = _script_if_tracing = (
    _markers.unchanged
)
trace = trace_module = freeze = optimize_for_inference = _markers.unchanged
_overload = _overload_method = _drop = _markers.unchanged
is_scripting = is_tracing = _markers.never
set_fusion_strategy = enable_onednn_fusion = _markers.ignored
optimized_execution = fuser = strict_fusion = _markers.Block


class TracerWarning(Warning):
    """Never given here. Code names it in order to silence it."""


class ScriptModule(nn.Module):
    """A plain module, for classes that derive from this one."""


def annotate(the_type: Any, the_value: Any) -> Any:
    """Return `the_value`."""
    return the_value


def Attribute(value: Any, type: Any) -> Any:
    """Return `value`, as a scripted module would hold it."""
    return value


def isinstance(obj: Any, target_type: Any) -> bool:
    """As the builtin, but it looks inside a type such as `List[int]`."""
    origin, parts = typing.get_origin(target_type), typing.get_args(target_type)
    if builtins.isinstance(target_type, tuple) or origin in (typing.Union, type(int | None)):
        return any(isinstance(obj, option) for option in parts or target_type)
    if origin is None or not builtins.isinstance(obj, origin):
        return origin is None and (target_type is Any or builtins.isinstance(obj, target_type))
    if origin is tuple:
        return len(obj) == len(parts) and all(map(isinstance, obj, parts))
    items = obj.items() if origin is dict else [(item,) for item in obj]
    return all(all(map(isinstance, item, parts)) for item in items)


def fork(func: Any, *args: Any, **kwargs: Any) -> Any:
    """Call `func` at once, and return what `wait` takes."""
    return [func(*args, **kwargs)]


def wait(future: Any) -> Any:
    """Return the result of a `fork`."""
    return future[0]


__getattr__ = complete(__name__)
