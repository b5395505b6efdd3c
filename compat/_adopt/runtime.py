"""The one name that a rewritten module imports. Its guards look up everything else here."""

# ruff: noqa: F401, UP029
from builtins import int, type

from compat._adopt.bases import compatible_bases
from compat._adopt.builtin_calls import BUILTINS, class_of, swapped
from compat._adopt.evaluating import compiled, remembering_compile
from compat._adopt.handlers import caught
from compat._adopt.importing import adopting_loader
from compat._adopt.kinds import BUILTIN, HASHED, HOST, PLAIN, SCALARS
from compat._adopt.members import (
    is_instance,
    is_no_tensor_pattern,
    item_of,
    position,
    rows,
    target,
    view,
    view_of_super,
)
from compat._adopt.operators import GUARDS, TESTS, Operand
from compat._adopt.other_packages import for_numpy, is_same, lending
from compat._adopt.probes import as_torch_names, module_key, probe
from compat._adopt.searching import search_method
from compat._adopt.text import all_shown, format_method, shown
from compat._adopt.truth import boxed, truth, unboxed

rewritten = HOST.rewritten
traced_functions, stop_tracing = HOST.traced_functions, HOST.stop_tracing
globals().update({f"op_{name}": guard for name, guard in GUARDS.items()})
globals().update({f"test_{name}": guard for name, guard in TESTS.items()})
globals().update({f"builtin_{name}": ours for name, ours in BUILTINS.items()})
