"""The table of torch's top-level functions and tensor members, and the decorators that fill it.

    @export("absolute")             torch.abs, x.abs, x.abs_ and torch.abs_: those that torch has
    def abs(input): ...

    @method(name="where")           x.where, whose signature is not that of torch.where
    def where_method(self, condition, other): ...

    @attribute(view=True)           x.T, and with `@T.setter` an assignment to it
    def T(self): ...

    @spelled                        a function of a submodule, such as torch.linalg.norm
    def norm(input, ...): ...

Each also takes `out=`, and NumPy's `axis=` and `keepdims=`, unless the signature has its own.
"""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

from compat._dtypes import CATEGORY, dtype_name
from compat._errors import DeviceError
from compat._ops import aliasing
from compat._typing import Tensor
from compat.torch import _layouts, _meta
from compat.torch._missing import is_missing, unsupported
from compat.torch._names import TENSOR_MEMBERS, names_in
from compat.torch._overloading import handed_to, overloading, state, with_subclasses
from compat.torch._rare_calls import in_todays_order, with_plain_integers

Function = TypeVar("Function", bound=Callable[..., Any])

FUNCTIONS: dict[str, Callable[..., Any]] = {}
METHODS: dict[str, Callable[..., Any]] = {}
ATTRIBUTES: dict[str, Attribute] = {}
RETURN_TYPES: dict[str, Any] = {}
VIEWS: set[str] = set()
"""The names whose results share memory with their first argument."""

_NUMPY_KEYWORDS = {
    **{"axis": "dim", "keepdims": "keepdim"},
    **{"x": "input", "a": "input", "x1": "input", "x2": "other"},
}
_COPY_IF_THEY_MUST = ("reshape", "reshape_as", "flatten", "ravel")
# torch raises RuntimeError for most mistakes, and code written for it catches that.
_ALSO_RUNTIME_ERRORS: dict[type, type[Exception]] = {
    kind: type(kind.__name__, (kind, RuntimeError), {"__module__": "builtins"})
    for kind in (ValueError, TypeError, IndexError, OverflowError, ZeroDivisionError)
}
for _kind, _both in _ALSO_RUNTIME_ERRORS.items():
    _both.__reduce__ = lambda error, kind=_kind: (kind, error.args)  # type: ignore[method-assign,misc]


def as_torch_raises(error: Exception, *arguments: object) -> Exception:
    """Return the error to raise in place of one from a call with these arguments."""
    for argument in arguments:
        if is_missing(argument):
            return unsupported(cast("Any", argument)._torch_path)
    both = _ALSO_RUNTIME_ERRORS.get(type(error))
    return error if both is None else both(*error.args).with_traceback(error.__traceback__)


def spelled(function: Function, view: bool = False) -> Function:
    """Give a function the keywords and the errors that all of torch's functions share."""
    code = function.__code__
    own = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    renamed = {key: name for key, name in _NUMPY_KEYWORDS.items() if key not in own and name in own}
    takes_out = "out" not in own
    special = frozenset([*renamed, *["out"] * takes_out])
    always = function.__name__ not in _COPY_IF_THEY_MUST
    operands = int(own[:1] in (("input",), ("self",), ("tensor",)))
    laid_out = _layouts.RULES.get(function.__name__)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if state.has_tensors and (objects := with_subclasses(*args, *kwargs.values())):
            return handed_to(objects, call, args, kwargs)
        try:
            if kwargs and not special.isdisjoint(kwargs):
                out = kwargs.pop("out", None) if takes_out else None
                result = call(*args, **{renamed.get(key, key): kwargs[key] for key in kwargs})
                return result if out is None else _into(out, result)
            if laid_out:
                return laid_out(function(*args, **kwargs), args, kwargs)
            if not view:
                return function(*args, **kwargs)
            x, rest = (args[0], args[1:]) if args or not kwargs else (kwargs.pop(own[0]), ())
            return aliasing.viewed(function, x, rest, kwargs, always)
        except Exception as error:
            if isinstance(error, DeviceError) and _meta.is_asked_for(args, kwargs):
                return _meta.made_there(function, args, kwargs)
            if isinstance(error, TypeError) and (old := in_todays_order(function.__name__, args)):
                return call(*old[0], **old[1], **kwargs)
            if "0-dimensional" in str(error) and (plain := with_plain_integers(args, operands)):
                return call(*plain, **kwargs)
            if not (objects := overloading(*args, *kwargs.values())):
                raise as_torch_raises(error, *args, *kwargs.values()) from error.__cause__
        return handed_to(objects, call, args, kwargs)

    call.shared_keywords = special  # type: ignore[attr-defined]
    return cast("Function", call)


def _into(out: Any, result: Any) -> Any:
    if isinstance(out, (tuple, list)):
        written = [_into(*pair) for pair in zip(out, result, strict=True)]
        return result._make(written) if hasattr(result, "_make") else tuple(written)
    require_castable(result, out)
    if tuple(out.shape) != tuple(result.shape):
        aliasing.resize(out, tuple(result.shape))
    return aliasing.write(out, result)


def require_castable(result: Tensor, target: Tensor) -> None:
    if result.dtype not in (target.dtype,):
        found, wanted = dtype_name(result.dtype), dtype_name(target.dtype)
        if CATEGORY[found] > CATEGORY[wanted]:
            raise RuntimeError(
                f"a result of {found} cannot be written into a tensor of {wanted}. "
                "Cast that tensor first, or do not work in place."
            )


def _register(
    table: dict[str, Any], name: str | None, aliases: tuple[str, ...], view: bool
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        entry = spelled(function, view)
        for key in (name or function.__name__, *aliases):
            if key in table:
                raise TypeError(f"{key} is in the table already, from {table[key].__module__}")
            table[key] = entry
            if view:
                VIEWS.add(key)
        return entry

    return register


def export(
    *aliases: str, name: str | None = None, view: bool = False
) -> Callable[[Function], Function]:
    """Register a top-level function, which is also the method of that name if torch has one."""
    return _register(FUNCTIONS, name, aliases, view)


def method(
    *aliases: str, name: str | None = None, view: bool = False
) -> Callable[[Function], Function]:
    """Register a method of tensors, in place of any that `export` would give."""
    return _register(METHODS, name, aliases, view)


class Attribute:
    """A property of tensors."""

    def __init__(self, get: Callable[[Tensor], Any]) -> None:
        self.get = get
        self.set: Callable[[Tensor, Any], None] | None = None

    def setter(self, function: Function) -> Function:
        self.set = function
        return function


def attribute(
    *aliases: str, name: str | None = None, view: bool = False
) -> Callable[[Callable[[Tensor], Any]], Attribute]:
    """Register a property of tensors by its getter."""

    def register(get: Callable[[Tensor], Any]) -> Attribute:
        entry = Attribute(spelled(get, view) if view else get)
        ATTRIBUTES.update(dict.fromkeys((name or get.__name__, *aliases), entry))
        return entry

    return register


@cache
def returns(name: str, fields: str) -> Any:
    """Return a named tuple of `torch.return_types`, as in `returns("max", "values indices")`."""
    RETURN_TYPES[name] = namedtuple(name, fields, module="compat.torch.return_types")
    return RETURN_TYPES[name]


def in_place(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return the form of `function` that writes its result into its first argument."""

    @wraps(function)
    def call(x: Tensor, /, *args: Any, **kwargs: Any) -> Tensor:
        result = function(aliasing.before_write(x), *args, **kwargs)
        if result.shape != x.shape:
            raise RuntimeError(
                f"a result of shape {tuple(result.shape)} cannot be written into a tensor of "
                f"shape {tuple(x.shape)}. Do not work in place."
            )
        require_castable(result, x)
        return aliasing.write(x, result, fresh=True)

    return call


def _reshaping(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `in_place`, for a view such as `unsqueeze`: the tensor becomes that view of itself."""

    @wraps(function)
    def call(x: Tensor, /, *args: Any, **kwargs: Any) -> Tensor:
        return aliasing.become(x, lambda old: function(old, *args, **kwargs))

    return call


def derive_forms() -> None:
    """Add the methods and in-place forms that torch has of what was registered."""
    top_level = names_in("torch")
    for name, function in FUNCTIONS.items():
        if name in TENSOR_MEMBERS and name not in ATTRIBUTES:
            METHODS.setdefault(name, function)
    for table, real in ((METHODS, TENSOR_MEMBERS), (FUNCTIONS, top_level)):
        for name, function in list(table.items()):
            if f"{name}_" in real and f"{name}_" not in table:
                own = METHODS.get(f"{name}_")
                table[f"{name}_"] = own or (_reshaping if name in VIEWS else in_place)(function)
    for name in [name for name in FUNCTIONS if name not in top_level and name in METHODS]:
        del FUNCTIONS[name]
