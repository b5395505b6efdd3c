"""`torch.autograd.function`."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, NoReturn, Protocol

from compat._errors import GradError
from compat._grad import flags, function, graph, modes
from compat._ops import aliasing
from compat._registry.dispatch import is_tensor
from compat._typing import Tensor
from compat.torch import _modules


class FunctionCtx(Protocol):
    """The `ctx` of a `Function`, for annotations. It also keeps any attribute that is set."""

    needs_input_grad: tuple[bool, ...]
    saved_tensors: tuple[Tensor, ...]

    def save_for_backward(self, *tensors: Tensor | None) -> None: ...
    def save_for_forward(self, *tensors: Tensor) -> None: ...
    def mark_dirty(self, *tensors: Tensor) -> None: ...
    def mark_non_differentiable(self, *tensors: Tensor) -> None: ...
    def set_materialize_grads(self, value: bool) -> None: ...


def _unwritten(name: str) -> Any:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"this Function has no {name}. Define it as a static method.")

    return staticmethod(refuse)


class Function(function.Function):
    """An operation with its own backward pass, with `ctx` in `forward` or in `setup_context`.

    `jvp` and `vmap` methods are not called: those transforms work from `forward` and `backward`.
    """

    generate_vmap_rule: ClassVar[bool] = False
    forward, vjp, jvp, vmap = map(_unwritten, ("forward", "vjp", "jvp", "vmap"))
    _write_back = staticmethod(aliasing.write)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "vjp" in vars(cls) and "backward" not in vars(cls):
            cls.backward = vars(cls)["vjp"]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        name = type(self).__name__
        raise GradError(f"a Function is not called through an instance. Use {name}.apply(...).")

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Run `forward`, and record `backward` for it."""
        if hasattr(cls, "setup_context"):  # which is also told the defaults
            return super().apply(*function.by_position(cls, args, kwargs))
        return super().apply(*args, **kwargs)


class InplaceFunction(Function):
    """An old base class, which only holds a flag."""

    def __init__(self, inplace: bool = False) -> None:
        self.inplace = inplace


def once_differentiable(fn: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a `backward` that cannot be differentiated, so that a try raises."""

    @wraps(fn)
    def backward(ctx: Any, *gradients: Any) -> Any:
        with modes.no_grad():
            result = fn(ctx, *gradients)
        sources = [g for g in gradients if is_tensor(g) and flags.requires_grad(g)]
        if not (sources and modes.is_grad_enabled()):
            return result
        message = f"{fn.__qualname__} is marked once_differentiable, and was differentiated twice"
        results = result if isinstance(result, tuple) else (result,)
        return tuple(graph.refusing(results, sources, message))

    return backward


__getattr__ = _modules.complete(__name__)
