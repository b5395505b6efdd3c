"""The one name that a rewritten module imports. Its guards look up everything else here."""

# ruff: noqa: F401, UP029
from builtins import int, type

from compat._adopt.bases import compatible_bases
from compat._adopt.builtin_calls import BUILTINS, attribute_getter, class_of
from compat._adopt.evaluating import compiled, remembering_compile
from compat._adopt.handlers import caught
from compat._adopt.importing import adopting_loader
from compat._adopt.iteration import is_instance, rows
from compat._adopt.kinds import BUILTIN, HASHED, HOST, PLAIN, SCALARS
from compat._adopt.library_calls import swapped
from compat._adopt.members import is_no_tensor_pattern, view, view_of_super
from compat._adopt.numpy_calls import for_numpy
from compat._adopt.operators import GUARDS, TESTS, Operand, filled_in, is_same
from compat._adopt.other_packages import lending
from compat._adopt.patches import follow_patch
from compat._adopt.probes import as_torch_names, module_key, probe
from compat._adopt.searching import search_method
from compat._adopt.subscripts import item_of, position, target
from compat._adopt.text import all_shown, format_method, logged, shown
from compat._adopt.truth import boxed, truth, unboxed
from compat.torch._tensor_class import on_patch

on_patch.append(follow_patch)
rewritten = HOST.rewritten
traced_functions, stop_tracing = HOST.traced_functions, HOST.stop_tracing
globals().update({f"op_{name}": guard for name, guard in GUARDS.items()})
globals().update({f"test_{name}": guard for name, guard in TESTS.items()})
globals().update({f"builtin_{name}": ours for name, ours in BUILTINS.items()})
