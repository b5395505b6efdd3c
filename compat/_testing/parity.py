"""Running one function on both frameworks, and comparing all that it does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from compat._dtypes import FLOAT, name_of
from compat._errors import BackendError
from compat._grad.flags import detach
from compat._grad.modes import enable_grad
from compat._ops.conversion import asarray, to_numpy
from compat._ops.promotion import category_of
from compat._ops.random import get_rng_state, manual_seed, set_rng_state
from compat._registry.dispatch import adapter_of, backend_of, is_tensor
from compat._registry.probe import FRAMEWORKS, probe
from compat._registry.selection import get_backend, use_backend
from compat._testing.closeness import Comparison
from compat._transforms.probing import noise_like
from compat._transforms.recording import own_inputs, pull_back, record
from compat._tree import leaves_of, map_tensors, tensors_in
from compat._typing import Tensor

_Observe = Callable[[], dict[str, Any]]


def assert_parity(
    fn: Callable[..., Any],
    *args: Any,
    order: int = 1,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Assert that `fn(*args)` does the same on torch and on Paddle.

    Each run gets its own copies of the NumPy arrays in `args`, as tensors, and starts from
    `manual_seed(0)`. The results are compared as by `assert_close`, and so are the arguments
    afterwards. `fn` then runs again, for the derivatives up to `order` by every floating
    argument; those past the first are taken inside `higher_order`. `order=0` leaves them out.

    Raises:
        AssertionError: for a difference, which may be that only one framework raises.
        BackendError: if a framework is missing. Test runners report that one as a skip.
    """
    __tracebackhide__ = True
    if not isinstance(order, int) or order < 0:
        raise ValueError(f"order must be a whole number from 0, not {order!r}")
    comparison = Comparison(("torch", "paddle"), rtol, atol, equal_nan=True)
    _require_both()
    stages: list[_Observe] = [partial(_values, fn, args)]
    stages += [partial(_derivatives, fn, args, order)] * (order > 0)
    for observe in stages:
        first, second = _on_both(observe)
        comparison.check({name: (first[name], second[name]) for name in first})


def _require_both() -> None:
    for name in FRAMEWORKS:
        if not probe(name).found:
            from unittest import SkipTest

            class OneFrameworkError(BackendError, SkipTest):
                pass

            raise OneFrameworkError(
                "assert_parity needs both frameworks, so nothing was compared. "
                f"{name} is missing: {probe(name).problem}"
            )


@contextmanager
def _generators_kept() -> Iterator[None]:
    states = {}
    for name in FRAMEWORKS:
        with use_backend(name):
            states[name] = get_rng_state()
    try:
        yield
    finally:
        for name, state in states.items():
            with use_backend(name):
                set_rng_state(state)


def _on_both(observe: _Observe) -> list[dict[str, Any]]:
    __tracebackhide__ = True
    found, errors = [], {}
    for name in FRAMEWORKS:
        with _generators_kept(), use_backend(name), enable_grad():
            manual_seed(0)
            try:
                found.append(observe())
            except Exception as error:
                errors[name] = error
    for name, raised in errors.items():
        if not found:
            raise raised
        raise AssertionError(
            f"torch and paddle differ: only {name} raised {type(raised).__name__}: {raised}"
        ) from raised
    return found


def _own_copies(args: tuple[Any, ...]) -> tuple[Any, ...]:
    import numpy as np

    def copy(x: Any) -> Tensor:
        if is_tensor(x):
            return asarray(to_numpy(x), dtype=name_of(adapter_of(x), x))
        return asarray(x, copy=True)

    return map_tensors(copy, args, also=(np.ndarray,))


def _copied(x: Tensor) -> Tensor:
    return adapter_of(x).creation.clone(x)


def _values(fn: Callable[..., Any], args: tuple[Any, ...]) -> dict[str, Any]:
    given = _own_copies(args)
    result = fn(*given)
    for x in tensors_in(result):
        if backend_of(x) is not get_backend():
            raise TypeError(
                f"the function returned a {backend_of(x).name} tensor while {get_backend().name} "
                "was active. Build its modules and tensors inside it, or pass them as arguments."
            )
    return {"result": map_tensors(_copied, detach(result)), "changed args": _tensors_of(given)}


def _tensors_of(args: tuple[Any, ...]) -> list[Any]:
    """Leave out the arguments that hold no tensor, which need not be comparable."""
    return [argument if tensors_in(argument) else None for argument in args]


def _derivatives(fn: Callable[..., Any], args: tuple[Any, ...], order: int) -> dict[str, Any]:
    given = _own_copies(args)
    floating = [x for x in tensors_in(given) if category_of(x) >= FLOAT]
    if not floating:
        return {}
    variables = own_inputs(floating, False)

    def in_place_of_floating(tensors: list[Tensor], others: Callable[[Tensor], object]) -> Any:
        by_id = dict(zip(map(id, floating), tensors, strict=True))
        return map_tensors(lambda x: by_id[id(x)] if id(x) in by_id else others(x), given)

    def run() -> dict[str, Any]:
        # Not the leaves themselves, which could not be changed in place.
        outputs = fn(*in_place_of_floating(list(map(_copied, variables)), lambda x: x))
        found = {}
        for taken in range(1, order + 1):
            # By path, so that neither the order of a dict nor a repeated tensor matters.
            by_path = sorted(leaves_of(outputs).items(), key=lambda item: repr(item[0]))
            ends = [y for _, y in by_path if category_of(y) >= FLOAT]
            seeds = [noise_like(y, 1000 * taken + position) for position, y in enumerate(ends)]
            outputs = pull_back(ends, variables, seeds, keep=taken < order)
            name = "gradient" if taken == 1 else f"derivative of order {taken}"
            found[f"{name} by args"] = _tensors_of(in_place_of_floating(outputs, lambda x: None))
        return detach(found)

    found: dict[str, Any] = record(run, order > 1)
    return found
