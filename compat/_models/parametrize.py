"""Computing a module's tensor from others at each use, to keep it symmetric, say, or of norm 1."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from compat._grad.flags import detach, requires_grad
from compat._grad.modes import no_grad
from compat._models.layers.container import ModuleDict, ModuleList
from compat._models.parameter import Parameter, is_parameter, module_backend
from compat._ops.conversion import assign
from compat._registry.dispatch import adapter_of, is_tensor
from compat._registry.native_subclass import declared_class
from compat._registry.selection import use_backend
from compat._typing import DType, Shape, Tensor

_cache: ContextVar[dict[tuple[int, str], Tensor] | None] = ContextVar("cache", default=None)


@contextmanager
def cached() -> Iterator[None]:
    """Compute each parametrized tensor once inside the block, however often it is read."""
    outer = _cache.get()
    token = _cache.set({} if outer is None else outer)
    try:
        yield
    finally:
        _cache.reset(token)


def _become(x: Tensor, value: Tensor) -> None:
    adapter = adapter_of(x)
    if tuple(x.shape) == tuple(value.shape):
        assign(x, value)
    else:
        adapter.modules.replace_data(x, detach(value), None)


def _keep(module: Any, name: str, x: Tensor) -> None:
    if is_parameter(x):
        setattr(module, name, x)
    else:
        module.register_buffer(name, x)


class ParametrizationList(ModuleList):
    """The parametrizations of one tensor, and the tensors that they start from."""

    def __init__(self, modules: Sequence[Any], original: Tensor, unsafe: bool = False) -> None:
        super().__init__(modules)
        self.unsafe, shape, dtype = unsafe, tuple(original.shape), original.dtype
        start = self._compat_inverse(original, must_exist=False)
        self.is_tensor = is_tensor(start)
        self.ntensors = 1 if self.is_tensor else len(start)
        if self.is_tensor:
            _become(original, start)
            _keep(self, "original", original)
        for i, x in enumerate(() if self.is_tensor else start):
            kept = Parameter(x, requires_grad(original)) if is_parameter(original) else detach(x)
            _keep(self, f"original{i}", kept)
        if not unsafe:
            _require_like(self(), shape, dtype)

    def _compat_originals(self) -> list[Tensor]:
        names = ["original"] if self.is_tensor else [f"original{i}" for i in range(self.ntensors)]
        return [getattr(self, name) for name in names]

    def _compat_inverse(self, value: Any, must_exist: bool) -> Any:
        with no_grad():
            for module in reversed(self):
                if hasattr(module, "right_inverse"):
                    try:
                        value = module.right_inverse(value)
                    except NotImplementedError:
                        if must_exist:
                            raise
                elif must_exist:
                    raise RuntimeError(
                        f"to be assigned to, {type(module).__name__} needs a right_inverse"
                    )
        return value

    def right_inverse(self, value: Tensor) -> None:
        """Set the originals so that the parametrized tensor is `value`."""
        start = self._compat_inverse(value, must_exist=True)
        for x, new in zip(
            self._compat_originals(), [start] if self.is_tensor else start, strict=True
        ):
            _become(x, new)

    def forward(self) -> Tensor:
        first, *rest = self
        x = first(*self._compat_originals())
        for module in rest:
            x = module(x)
        return x


def _require_like(result: Any, shape: Shape, dtype: DType) -> None:
    if not is_tensor(result) or (tuple(result.shape), result.dtype) != (shape, dtype):
        raise ValueError(
            f"a parametrization must give a tensor of {dtype} and {shape}, unless unsafe=True"
        )


def _computed(name: str) -> property:
    def get(module: Any) -> Tensor:
        cache, key = _cache.get(), (id(module), name)
        if cache is None:
            return module.parametrizations[name]()
        if key not in cache:
            cache[key] = module.parametrizations[name]()
        return cache[key]

    return property(get, lambda module, x: module.parametrizations[name].right_inverse(x))


def _set_class(module: Any, plain: type[Any]) -> None:
    """Give `module` a class of its own, with a property for each parametrized tensor."""
    properties = {name: _computed(name) for name in module.parametrizations}
    if properties:
        module.__class__ = type(f"Parametrized{plain.__name__}", (plain,), properties)
    else:
        del module.parametrizations
        module.__class__ = plain


def is_parametrized(module: Any, tensor_name: str | None = None) -> bool:
    """Return whether `tensor_name` of `module`, or else any of its tensors, is parametrized."""
    names = getattr(module, "parametrizations", None) or ()
    return bool(names) if tensor_name is None else tensor_name in names


def type_before_parametrizations(module: Any) -> type[Any]:
    """Return the class that `module` had before any parametrization."""
    cls = declared_class(module)
    return cls.__bases__[0] if is_parametrized(module) else cls


def register_parametrization(
    module: Any, tensor_name: str, parametrization: Any, *, unsafe: bool = False
) -> Any:
    """Make `module.<tensor_name>` the result of the module `parametrization` on what it was.

    If that has a `right_inverse`, it gives the values to start from, and makes the tensor
    assignable. Unless `unsafe`, the result must keep the shape and dtype. Returns `module`.
    """
    parametrization.train(module.training)
    if is_parametrized(module, tensor_name):
        if not unsafe:
            before = getattr(module, tensor_name)
            _require_like(parametrization(before), tuple(before.shape), before.dtype)
        module.parametrizations[tensor_name].append(parametrization)
        return module
    if tensor_name not in module._parameters and tensor_name not in module._buffers:
        raise ValueError(f"{type(module).__name__} has no parameter or buffer {tensor_name!r}")
    plain = type_before_parametrizations(module)
    with use_backend(module_backend(module).name):
        steps = ParametrizationList([parametrization], getattr(module, tensor_name), unsafe)
        if not is_parametrized(module):
            module.parametrizations = ModuleDict()
    delattr(module, tensor_name)
    module.parametrizations[tensor_name] = steps
    _set_class(module, plain)
    return module


def remove_parametrizations(module: Any, tensor_name: str, leave_parametrized: bool = True) -> Any:
    """Make the tensor a plain one again: with its present value, or else with the original's."""
    if not is_parametrized(module, tensor_name):
        raise ValueError(f"{tensor_name!r} of {type(module).__name__} is not parametrized")
    steps, plain = module.parametrizations[tensor_name], type_before_parametrizations(module)
    if steps.is_tensor:
        kept = steps.original
        if leave_parametrized:
            _become(kept, getattr(module, tensor_name))
    elif leave_parametrized:
        value = getattr(module, tensor_name)
        kept = Parameter(value) if requires_grad(value) else value
    else:
        raise ValueError("a tensor made of several has no one original. Use leave_parametrized.")
    del module.parametrizations[tensor_name]
    _set_class(module, plain)
    _keep(module, tensor_name, kept)
    return module
