"""The one name that a rewritten module imports. Its guards look up everything else here."""

from builtins import float as float, int as int, type as type

from compat._adopt import builtin_calls as _builtin_calls, operators as _operators
from compat._adopt.bases import compatible_bases as compatible_bases
from compat._adopt.builtin_calls import (
    class_of as class_of,
    swapped as swapped,
)
from compat._adopt.evaluating import (
    compiled as compiled,
    remembering_compile as remembering_compile,
)
from compat._adopt.kinds import (
    BUILTIN as BUILTIN,
    HASHED as HASHED,
    HOST as _HOST,
    PLAIN as PLAIN,
    SCALARS as SCALARS,
)
from compat._adopt.members import (
    is_instance as is_instance,
    is_no_tensor_pattern as is_no_tensor_pattern,
    item_of as item_of,
    rows as rows,
    view as view,
    view_of_super as view_of_super,
)
from compat._adopt.operators import Operand as Operand
from compat._adopt.other_packages import (
    for_numpy as for_numpy,
    is_same as is_same,
    lending as lending,
)
from compat._adopt.probes import module_key as module_key, probe as probe
from compat._adopt.searching import search_method as search_method
from compat._adopt.text import (
    all_shown as all_shown,
    format_method as format_method,
    shown as shown,
)
from compat._adopt.truth import boxed as boxed, truth as truth, unboxed as unboxed
from compat.torch._functions.devices import caught as caught

rewritten = _HOST.rewritten
traced_functions, stop_tracing = _HOST.traced_functions, _HOST.stop_tracing
globals().update({f"op_{name}": guard for name, guard in _operators.GUARDS.items()})
globals().update({f"builtin_{name}": ours for name, ours in _builtin_calls.BUILTINS.items()})
