"""The functions that adopted code gets a version of our own of. The runtime holds those."""

BUILTINS = frozenset(
    "abs all any bool complex divmod filter float format getattr hasattr int max min pow range "
    "repr round setattr str sum type".split()
)
"""They would reach a tensor's members, or show a dtype's name, from C."""

ITERATING = frozenset("enumerate iter list map reversed sorted tuple zip".split())
"""They take rows from their arguments, and a row is a view."""

READING_INSIDE = frozenset("all any filter getattr hasattr prod setattr sum".split())
"""They may meet a tensor though no argument is one."""

SHOWING = frozenset("ascii format print repr str".split())
"""They make text of a value."""

SEARCHES = frozenset("count index remove".split())
"""A list's methods that compare its items."""

STANDARD = frozenset(
    [f"itertools.{name}" for name in "accumulate compress dropwhile filterfalse takewhile".split()]
    + ["copy.copy", "copy.deepcopy"]
)
"""They test, add or copy a tensor by Paddle's rules."""

ARRAY_READERS = frozenset(
    f"numpy.{name}"
    for name in """argmax argmin argpartition argsort around asanyarray asarray ascontiguousarray
    clip cumprod cumsum delete fix imag insert linalg.cholesky linalg.inv linalg.pinv linalg.solve
    linspace ravel real repeat reshape round searchsorted swapaxes take transpose""".split()
)
"""They share the memory of their first argument, use its member of that name, or keep its type."""

UFUNC_METHODS = frozenset("accumulate outer reduce reduceat".split())

LOGGING = frozenset("critical debug error exception info log warning".split())
"""A logger's methods, which fill in a template later."""

PICKERS = frozenset(["random.choice"])
"""They return a view of their argument."""

PROTOCOLS = frozenset("Collection Container Iterable Reversible".split())
"""torch's tensors are instances of these, and Paddle's are not."""

PROBES = frozenset(
    "__import__ distribution find_spec get_distribution import_module importorskip metadata "
    "packages_distributions patch resolve_name safe_open version".split()
)
"""They may be asked about torch by name."""

MODULES = ("operator", "math")
"""Their functions apply an operator, or read a number from a tensor."""

KERNEL_COMPILERS = frozenset(
    "numba triton tilelang tvm taichi warp cutlass cupyx cuda helion gluon".split()
)
KERNEL_DECORATORS = frozenset("jit njit prim_func guvectorize cfunc".split())
"""A function under one of these is read as source or bytecode, so it is left as written."""
