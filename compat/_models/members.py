"""What a module holds: registering its parameters, buffers and children, and finding them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from compat._devices import meta
from compat._models.parameter import Buffer, backend_of_module, is_module, is_parameter
from compat._registry.dispatch import backend_of, is_tensor
from compat._registry.native_subclass import declared_class
from compat._typing import Tensor

if TYPE_CHECKING:
    from typing_extensions import Self

    from compat._contract.models import Modules

Kind = Literal["parameter", "buffer", "module"]
_TABLES = {"parameter": "_parameters", "buffer": "_buffers", "module": "_modules"}
_ACCEPTS = {"parameter": is_parameter, "buffer": is_tensor, "module": is_module}


class _Members:
    training: bool
    _parameters: dict[str, Tensor]
    _buffers: dict[str, Tensor]
    _modules: dict[str, Any]
    _non_persistent_buffers_set: set[str]
    _compat_backend: ClassVar[str]
    _compat_base: ClassVar[Any]
    _compat_spare_names: ClassVar[frozenset[str]] = frozenset()  # the framework's, but not torch's

    @property
    def _compat_primitives(self) -> Modules:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        for table in _TABLES.values():
            if name in self.__dict__.get(table, ()):
                return self.__dict__[table][name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        kind = _kind_to_register(self, name, value)
        if kind is None:
            super().__setattr__(name, value)
            return
        persistent = name not in self._non_persistent_buffers_set
        if value is not None and _ACCEPTS[kind](value):
            self.__dict__.pop(name, None)
            for other in _TABLES.keys() - {kind}:
                self.__dict__[_TABLES[other]].pop(name, None)
        if kind == "parameter":
            self.register_parameter(name, value)
        elif kind == "buffer":
            given = value.persistent if isinstance(value, Buffer) else persistent
            _Members.register_buffer(self, name, value, given)
        else:
            require_kind(kind, name, value)
            self._modules[name] = value

    def __delattr__(self, name: str) -> None:
        for table in _TABLES.values():
            if name in self.__dict__.get(table, ()):
                del self.__dict__[table][name]
                self._non_persistent_buffers_set.discard(name)
                return
        super().__delattr__(name)

    def __dir__(self) -> list[str]:
        names = {*dir(declared_class(self))}
        names.update(self.__dict__, self._parameters, self._buffers, self._modules)
        return sorted(name for name in names if not name[0].isdigit())

    def register_parameter(self, name: str, param: Tensor | None) -> None:
        """Add a parameter, or hold its place with `None`."""
        _register(self, "parameter", name, param)

    def register_buffer(
        self, name: str, tensor: Tensor | None, persistent: bool = True, **native: Any
    ) -> None:
        """Add a tensor that moves with the module, is not trained, and is saved if `persistent`."""
        _register(self, "buffer", name, tensor)
        self._compat_persist(name, persistent, **native)

    def _compat_persist(self, name: str, persistent: bool) -> None:
        unsaved = self._non_persistent_buffers_set
        (unsaved.discard if persistent else unsaved.add)(name)

    def add_module(self, name: str, module: Any) -> None:
        """Add a child, or hold its place with `None`."""
        _register(self, "module", name, module)

    def register_module(self, name: str, module: Any) -> None:
        """The same as `add_module`."""
        self.add_module(name, module)

    def get_submodule(self, target: str) -> Any:
        """Return the module with the dotted name `target`."""
        return find("module", self, target) if target else self

    def set_submodule(self, target: str, module: Any, strict: bool = False) -> None:
        """Put `module` at the dotted name `target`. With `strict`, one must be there already."""
        if not target or not is_module(module):
            raise ValueError("set_submodule takes a name that is not empty, and a module")
        path, _, name = target.rpartition(".")
        parent = self.get_submodule(path)
        if strict or _is_taken(parent, name):
            self.get_submodule(target)
        setattr(parent, name, module)

    def get_parameter(self, target: str) -> Tensor:
        """Return the parameter with the dotted name `target`."""
        return find("parameter", self, target)

    def get_buffer(self, target: str) -> Tensor:
        """Return the buffer with the dotted name `target`."""
        return find("buffer", self, target)

    def named_children(self) -> Iterator[tuple[str, Any]]:
        """Yield each distinct direct child with its name."""
        seen = {id(None)}
        for name, child in self._modules.items():
            if id(child) not in seen:
                seen.add(id(child))
                yield name, child

    def children(self) -> Iterator[Any]:
        """Yield each distinct direct child."""
        for _, child in self.named_children():
            yield child

    def named_modules(
        self, memo: set[Any] | None = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        """Yield this module and all below it, with their dotted names."""
        children_of = self._compat_primitives.children_of
        return _walk(children_of, self, set() if memo is None else memo, prefix, remove_duplicate)

    def modules(self, remove_duplicate: bool = True) -> Iterator[Any]:
        """Yield this module and all below it."""
        for _, module in self.named_modules(remove_duplicate=remove_duplicate):
            yield module

    def _named_members(
        self,
        get_members_fn: Callable[[Any], Iterable[tuple[str, Any]]],
        prefix: str = "",
        recurse: bool = True,
        remove_duplicate: bool = True,
    ) -> Iterator[tuple[str, Any]]:
        seen = {id(None)}
        below = self.named_modules(prefix=prefix, remove_duplicate=remove_duplicate)
        for path, module in below if recurse else [(prefix, self)]:
            for name, member in get_members_fn(module):
                if id(member) not in seen:
                    if remove_duplicate:
                        seen.add(id(member))
                    yield f"{path}.{name}" if path else name, member

    def named_parameters(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True, **native: Any
    ) -> Iterator[tuple[str, Tensor]]:
        """Yield the parameters with their dotted names. A tied one comes once, by default."""
        return self._named_members(
            lambda module: module._parameters.items(), prefix, recurse, remove_duplicate, **native
        )

    def parameters(self, recurse: bool = True, **native: Any) -> Iterator[Tensor]:
        """Yield each parameter once."""
        for _, parameter in self.named_parameters(recurse=recurse, **native):
            yield parameter

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True, **native: Any
    ) -> Iterator[tuple[str, Tensor]]:
        """Yield the buffers with their dotted names."""
        return self._named_members(
            lambda module: module._buffers.items(), prefix, recurse, remove_duplicate, **native
        )

    def buffers(self, recurse: bool = True, **native: Any) -> Iterator[Tensor]:
        """Yield each buffer once."""
        for _, buffer in self.named_buffers(recurse=recurse, **native):
            yield buffer

    def apply(self, fn: Callable[[Any], object]) -> Self:
        """Call `fn` on every module, children first."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self


def _walk(
    children_of: Callable[[Any], Any], module: Any, seen: set[Any], path: str, once: bool
) -> Iterator[tuple[str, Any]]:
    if module in seen:
        return
    if once:
        seen.add(module)
    yield path, module
    for name, child in children_of(module).items():
        below = f"{path}.{name}" if path else name
        if isinstance(child, _Members):
            yield from child.named_modules(seen, below, once)
        elif child is not None:
            yield from _walk(children_of, child, seen, below, once)


def _kind_to_register(module: _Members, name: str, value: object) -> Kind | None:
    """Return the table that an assignment goes to: by its value, or by what the name holds."""
    own = module.__dict__
    if is_parameter(value) or name in own.get("_parameters", ()):
        return "parameter"
    if is_module(value) or name in own.get("_modules", ()):
        return "module"
    return "buffer" if isinstance(value, Buffer) or name in own.get("_buffers", ()) else None


def _is_taken(module: Any, name: str) -> bool:
    if name not in getattr(type(module), "_compat_spare_names", ()):
        return hasattr(module, name)
    tables = vars(module), module._parameters, module._buffers, module._modules
    return hasattr(declared_class(module), name) or any(name in table for table in tables)


def require_kind(kind: Kind, name: str, value: object) -> None:
    if value is not None and not _ACCEPTS[kind](value):
        wanted = "tensor" if kind == "buffer" else kind.title()
        raise TypeError(
            f"cannot assign a {type(value).__name__} as {kind} {name!r}. Give a {wanted} or None."
        )


def _register(module: _Members, kind: Kind, name: str, value: object) -> None:
    table = module.__dict__.get(_TABLES[kind])
    if table is None:
        raise AttributeError(f"call super().__init__() before adding a {kind}")
    if not isinstance(name, str):
        raise TypeError(f"the name of a {kind} must be a string, not {type(name).__name__}")
    if not name or "." in name:
        raise KeyError(f"the name of a {kind} cannot be empty or hold a dot, as {name!r} does")
    if name not in table and _is_taken(module, name):
        raise KeyError(f"attribute {name!r} already exists. Choose another name.")
    require_kind(kind, name, value)
    if kind == "buffer" and value is not None and meta.holds(value):
        meta.mark(value)  # for after the block
    table[name] = value


def require_same_backend(module: _Members, name: str, value: object) -> None:
    """Raise if `value` is a tensor or module of another framework than `module`."""
    backend = backend_of(value) if is_tensor(value) else backend_of_module(value)
    if backend is not None and backend.name != module._compat_backend:
        raise TypeError(
            f"this {type(module).__name__} is a {module._compat_backend} module, and {name!r} "
            f"belongs to {backend.name}. Build both under one backend, and copy weights with "
            "load_state_dict."
        )


def owner_of(module: Any, path: str) -> tuple[Any, str]:
    """Return the module that holds the last part of a dotted name, and that part."""
    *parents, name = path.split(".")
    for parent in parents:
        module = getattr(module, parent, None)
    return module, name


def find(kind: Kind, module: Any, path: str) -> Any:
    owner, name = owner_of(module, path)
    found = getattr(owner, name, None)
    if name in getattr(owner, "_buffers", ()) if kind == "buffer" else _ACCEPTS[kind](found):
        return found
    raise AttributeError(f"{type(module).__name__} has no {kind} {path!r}")
