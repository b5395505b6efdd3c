"""`torch.func`: transforms that nest, and whose results ordinary autograd can differentiate."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import wraps
from typing import Any, TypeAlias

from compat._errors import GradError
from compat._grad import flags, graph, modes
from compat._models import functional_call as calling
from compat._ops import shapes
from compat._registry.dispatch import adapter_of, is_tensor
from compat._transforms import derivatives, recording
from compat._tree import tensors_in
from compat._typing import Tensor
from compat.torch import _modules
from compat.torch.utils import _pytree

Argnums: TypeAlias = int | tuple[int, ...]


class _Enclosing(threading.local):
    call: _Call | None = None


_enclosing = _Enclosing()


def _leaves_behind(tensors: Sequence[Tensor]) -> set[Hashable]:
    return graph.leaf_identities(adapter_of(tensors[0]), tensors) if tensors else set()


class _Call:
    """One call of a function under a transform, on a flat list of inputs of its own.

    Results keep their graph only if it leads to something outside, such as a captured weight.
    """

    def __init__(self, func: Callable[[Any], Any], primals: Any, has_aux: bool) -> None:
        leaves, self._structure = _pytree.tree_flatten(primals)
        if not leaves or not all(map(is_tensor, leaves)):
            raise GradError("the arguments to differentiate by must be tensors, or trees of them")
        self._func, self._has_aux = func, has_aux
        self.records = modes.is_grad_enabled()
        self.inputs = [recording.own_inputs(x, self.records) for x in leaves]
        self._made = _leaves_behind([x for x in self.inputs if x.is_leaf])
        """The leaves that this transform and those inside it have made for themselves."""
        self._aux: list[Any] = []
        self.outside: set[Hashable] = set()

    def __call__(self, inputs: list[Tensor]) -> list[Tensor]:
        enclosing = _enclosing.call
        try:
            _enclosing.call = self
            result = self._func(self.like_primals(inputs))
        finally:
            _enclosing.call = enclosing
        if self._has_aux and not (isinstance(result, tuple) and len(result) == 2):
            raise GradError("with has_aux, the function must return a pair: (result, aux)")
        output, *self._aux = result if self._has_aux else (result,)
        outputs, self._output_structure = _pytree.tree_flatten(output)
        if not outputs or not all(map(is_tensor, outputs)):
            raise GradError("the function must return tensors. Use has_aux for other values.")
        if self.records:
            self.outside = _leaves_behind(outputs + tensors_in(self._aux)) - self._made
        return outputs

    def like_primals(self, leaves: Sequence[Any]) -> Any:
        return _pytree.tree_unflatten(leaves, self._structure)

    def like_output(self, leaves: Sequence[Any]) -> Any:
        return _pytree.tree_unflatten(leaves, self._output_structure)

    def settled(self, tree: Any, vectors: Sequence[Tensor] = ()) -> Any:
        """Return a result, with its graph if that or one of `vectors` leads outside."""
        outside = self.outside | _leaves_behind(vectors)
        if not outside:
            return _pytree.tree_map(lambda x: flags.detach(x) if is_tensor(x) else x, tree)
        if _enclosing.call:  # Paddle's backward pass makes leaves too
            tensors = list(filter(is_tensor, _pytree.tree_leaves(tree)))
            _enclosing.call._made |= _leaves_behind(tensors) - outside
        return tree

    def aux(self) -> list[Any]:
        """Return a list with the further result, if there is one."""
        return [self.settled(aux) for aux in self._aux]


def _call_by(
    func: Callable[..., Any], argnums: Argnums, args: Sequence[Any], kwargs: Any, has_aux: bool
) -> _Call:
    chosen = (argnums,) if isinstance(argnums, int) else tuple(argnums)
    if not all(-len(args) <= n < len(args) for n in chosen):
        raise GradError(f"argnums is {argnums}, but there are {len(args)} positional arguments")

    def with_chosen(primals: Any) -> Any:
        given = list(args)
        for n, x in zip(chosen, (primals,) if isinstance(argnums, int) else primals, strict=True):
            given[n] = x
        return func(*given, **kwargs)

    primals = args[argnums] if isinstance(argnums, int) else tuple([args[n] for n in chosen])
    return _Call(with_chosen, primals, has_aux)


def grad_and_value(
    func: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """Return a function that gives the gradient and the value, or `(value, aux)` with `has_aux`."""

    @wraps(func, updated=())
    def evaluate(*args: Any, **kwargs: Any) -> Any:
        call = _call_by(func, argnums, args, kwargs, has_aux)
        outputs = recording.record(lambda: call(call.inputs), call.records)
        value = call.like_output(outputs)
        if not is_tensor(value) or value.ndim:
            raise GradError("grad needs a function that returns a tensor of no axes. Use jacrev.")
        found = recording.pull_back([value], call.inputs, [None], keep=bool(call.outside))
        gradient, value = call.settled((call.like_primals(found), value))
        return gradient, (value, *call.aux()) if has_aux else value

    return evaluate


def grad(
    func: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """Return a function that gives the gradient, or `(gradient, aux)` with `has_aux`."""
    both = grad_and_value(func, argnums, has_aux)

    @wraps(func, updated=())
    def evaluate(*args: Any, **kwargs: Any) -> Any:
        gradient, value = both(*args, **kwargs)
        return (gradient, value[1]) if has_aux else gradient

    return evaluate


def vjp(func: Callable[..., Any], *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """Return `func(*primals)`, and a function that multiplies a vector by its Jacobian."""
    call = _Call(lambda given: func(*given), primals, has_aux)
    outputs = recording.record(lambda: call(call.inputs), True)

    def product(
        cotangents: Any, retain_graph: bool = True, create_graph: bool | None = None
    ) -> Any:
        ends, vectors = derivatives.paired(outputs, _pytree.tree_leaves(cotangents), "the result")
        keep = modes.is_grad_enabled() if create_graph is None else create_graph
        keep = keep and bool(call.outside or any(map(flags.requires_grad, vectors)))
        found = recording.pull_back(ends, call.inputs, vectors, keep=keep, retain=retain_graph)
        return call.settled(call.like_primals(found), vectors)

    return call.settled(call.like_output(outputs)), product, *call.aux()


def jvp(
    func: Callable[..., Any],
    primals: Any,
    tangents: Any,
    *,
    strict: bool = False,
    has_aux: bool = False,
) -> tuple[Any, ...]:
    """Return `func(*primals)`, and its Jacobian times `tangents`, by two backward passes."""
    if not isinstance(primals, tuple):
        raise GradError(f"primals must be a tuple, not {type(primals).__name__}")
    call = _Call(lambda given: func(*given), primals, has_aux)
    vectors = _pytree.tree_leaves(tangents)
    found = derivatives.jvp(call, call.inputs, vectors, create_graph=call.records)
    return *[call.settled(call.like_output(part), vectors) for part in found], *call.aux()


def linearize(func: Callable[..., Any], *primals: Any) -> tuple[Any, Callable[..., Any]]:
    """Return `func(*primals)`, and a function that multiplies its Jacobian by tangents."""
    call = _Call(lambda given: func(*given), primals, False)
    outputs = recording.record(lambda: call(call.inputs), True)
    product = derivatives.linearized(outputs, call.inputs, call.records)

    def apply(*tangents: Any) -> Any:
        vectors = _pytree.tree_leaves(tangents)
        return call.settled(call.like_output(product(vectors)), vectors)

    return call.settled(call.like_output(outputs)), apply


def jacrev(
    func: Callable[..., Any],
    argnums: Argnums = 0,
    *,
    has_aux: bool = False,
    chunk_size: int | None = None,
) -> Callable[..., Any]:
    """Return a function that gives the Jacobian, with one backward pass a row."""
    return _jacobian(func, argnums, has_aux, forward=False)


def _jacobian(
    func: Callable[..., Any], argnums: Argnums, has_aux: bool, *, forward: bool
) -> Callable[..., Any]:
    @wraps(func, updated=())
    def evaluate(*args: Any, **kwargs: Any) -> Any:
        call = _call_by(func, argnums, args, kwargs, has_aux)
        outputs = recording.record(lambda: call(call.inputs), call.records or forward)
        if forward:
            blocks = derivatives.by_columns(outputs, call.inputs, bool(call.outside))
        else:
            blocks = [derivatives.rows_of(y, call.inputs, bool(call.outside)) for y in outputs]
        found = call.settled(call.like_output(list(map(call.like_primals, blocks))))
        return (found, *call.aux()) if has_aux else found

    return evaluate


def jacfwd(
    func: Callable[..., Any],
    argnums: Argnums = 0,
    has_aux: bool = False,
    *,
    randomness: str = "error",
) -> Callable[..., Any]:
    """As `jacrev`, with one backward pass a column if there are fewer of those."""
    return _jacobian(func, argnums, has_aux, forward=True)


def hessian(func: Callable[..., Any], argnums: Argnums = 0) -> Callable[..., Any]:
    """Return a function that gives the second derivatives."""
    return jacrev(jacrev(func, argnums), argnums)


def functional_call(
    module: Any,
    parameter_and_buffer_dicts: Mapping[str, Tensor] | Sequence[Mapping[str, Tensor]],
    args: Any = None,
    kwargs: Mapping[str, Any] | None = None,
    *,
    tie_weights: bool = True,
    strict: bool = False,
) -> Any:
    """Call `module` with the given tensors in place of its own."""
    args = () if args is None else args
    return calling.functional_call(
        module, parameter_and_buffer_dicts, args, kwargs, tie_weights=tie_weights, strict=strict
    )


def stack_module_state(models: Sequence[Any]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """Return the parameters and the buffers of like modules, stacked into new leaves for `vmap`."""
    if len({(type(model), model.training) for model in models}) != 1:
        raise GradError("stack_module_state needs modules of one class, in one training mode")

    def stacked(tables: list[dict[str, Tensor]]) -> dict[str, Tensor]:
        return {
            name: flags.set_requires_grad(
                shapes.stack([flags.detach(table[name]) for table in tables]),
                flags.requires_grad(first),
            )
            for name, first in tables[0].items()
        }

    return (
        stacked([dict(model.named_parameters()) for model in models]),
        stacked([dict(model.named_buffers()) for model in models]),
    )


__getattr__ = _modules.complete(__name__)
