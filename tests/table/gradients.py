"""The checks of a row's derivatives, against finite differences and closed forms."""

from itertools import compress, product

import numpy as np

import compat
from compat.autograd import graph_size
from tests.helpers import dtype_of
from tests.table.rows import arrays_of, mapped, tensors_of

_STEP = 1e-5


class WrongDerivativeError(AssertionError):
    def __init__(self, order, message):
        super().__init__(f"order {order} {message}")
        self.order = order


def _total(terms):
    return sum(terms[1:], terms[0]) if terms else None


class Case:
    """One call of a row's function, as a function of its floating arguments."""

    def __init__(self, row, draw, device="cpu"):
        self.row, self.draw, self.device = row, draw, device
        self.arguments = row.draw(draw)
        self.inputs = [a for a in arrays_of(self.arguments) if a.dtype.kind in "fc"]
        self.variable = [True] * len(self.inputs)
        """Which inputs may take gradients."""

    def __str__(self):
        return f"{self.row.name} of {self.draw.dtype}: {self.arguments}"

    def tensor(self, array, dtype=None, requires_grad=False):
        return compat.asarray(
            np.array(array), dtype=dtype, device=self.device, requires_grad=requires_grad
        )

    def results(self, tensors):
        """Return the floating and complex results."""
        supply = iter(tensors)
        given = mapped(
            lambda a: next(supply) if a.dtype.kind in "fc" else self.tensor(a), self.arguments
        )
        results = tensors_of(self.row.actual(*given))
        return [y for y in results if "float" in dtype_of(y) or "complex" in dtype_of(y)]

    def real_results(self, tensors):
        return [
            part
            for y in self.results(tensors)
            for part in ([compat.real(y), compat.imag(y)] if "complex" in dtype_of(y) else [y])
        ]

    def some_inputs(self):
        """Flag some inputs, at least one, since a rule can fail for just a part of them."""
        varied = [self.draw.pick(flag, flag, False) for flag in self.variable]
        return varied if any(varied) else self.variable

    def every_mix(self):
        choices = [{flag, flag and position > 2} for position, flag in enumerate(self.variable)]
        return [list(mix) for mix in product(*choices) if any(mix)]


class Line:
    """One number made of a case's results, along a random line through its inputs.

    A backward pass then gets a gradient that depends on the inputs if the line is `bent`, and a
    constant if not: a rule can be wrong for either alone. `only` picks one result.
    """

    def __init__(self, case, varied, *, bent=True, only=None):
        self.case, self.varied, self.bent, self.only = case, varied, bent, only
        self.steps = [
            case.draw.array(x.shape, -1, 1) * flag
            for x, flag in zip(case.inputs, varied, strict=True)
        ]
        rng = np.random.default_rng(0)
        start = list(map(compat.to_numpy, self._results(list(map(case.tensor, case.inputs)))))
        # Not so where there is no derivative, as for the unbiased variance of one value.
        self.exists = bool(start and any(varied)) and all(np.isfinite(y).all() for y in start)
        self.weights = [
            case.tensor(rng.uniform(0.5, 1, y.shape) / (1 + np.abs(y)), y.dtype.name) for y in start
        ]

    def _results(self, tensors):
        results = self.case.real_results(tensors)
        return results if self.only is None else results[self.only : self.only + 1]

    def derivatives(self, offset, order, budget=None):
        """Yield the value, then each derivative. Stop early at a graph of `budget` operations."""
        case = self.case
        xs = [
            case.tensor(x + offset * step, requires_grad=flag)
            for x, step, flag in zip(case.inputs, self.steps, self.varied, strict=True)
        ]
        leaves = list(compress(xs, self.varied))
        steps = [case.tensor(np.conj(step)) for step in compress(self.steps, self.varied)]
        terms = [y * w for y, w in zip(self._results(xs), self.weights, strict=True)]
        value = _total([compat.sum(compat.exp(y) if self.bent else y) for y in terms])
        yield compat.to_numpy(value).item()
        for taken in range(1, order + 1):
            last = taken == order or bool(budget and taken > 2 and graph_size(value) > budget)
            # `backward` runs nodes that `grad` leaves out, so each ends some of the chains.
            value = self._slope(value, leaves, steps, not last, by_backward=offset > 0)
            yield 0.0 if value is None else compat.to_numpy(value).item()
            if last:
                return

    def _slope(self, value, leaves, steps, create_graph, by_backward):
        if value is None or not compat.requires_grad(value):
            return None
        if create_graph or not by_backward:
            gradients = compat.grad(value, leaves, create_graph=create_graph, allow_unused=True)
        else:
            compat.backward(value)
            gradients = [x.grad for x in leaves]
        terms = []
        for x, g, step in zip(leaves, gradients, steps, strict=True):
            if g is not None:
                assert (g.shape, g.dtype) == (x.shape, x.dtype), f"a misfit gradient: {self.case}"
                terms.append(compat.sum(compat.real(g * step)))
        return _total(terms)

    def check(self, order, budget=None):
        """Hold each derivative to a difference of the one before. Return the last order checked.

        A refusal is raised only after the orders before it have been checked.
        """
        if not self.exists:
            return 0
        claimed, refusal = [], None
        try:
            for value in self.derivatives(0, order, budget):
                claimed.append(value)
        except compat.GradError as error:
            refusal = error
        reached = len(claimed) - 1
        if reached > 0:
            ahead, behind = (list(self.derivatives(h, reached - 1)) for h in (_STEP, -_STEP))
        for n in range(1, reached + 1):
            measured = (ahead[n - 1] - behind[n - 1]) / (2 * _STEP)
            # The difference is itself off by the step's square times the order after next.
            slack = 2e-6 * (1 + abs(measured) + abs(claimed[n - 1])) * n**2
            if not abs(claimed[n] - measured) <= slack:
                raise WrongDerivativeError(n, f"gives {claimed[n]}, not {measured}: {self.case}")
        if refusal:
            raise refusal
        return reached


def check_derivatives(row, draw, order=1, device="cpu"):
    """Compare the derivatives up to `order` with finite differences."""
    case = Case(row, draw, device)
    return Line(case, case.some_inputs()).check(order)


def _leaves(case, varied, dtype=None):
    return [
        case.tensor(x, dtype if x.dtype.kind == "f" else None, flag)
        for x, flag in zip(case.inputs, varied, strict=True)
    ]


def _weights(case, y):
    numbers = np.random.default_rng(1).integers(2, 9, tuple(y.shape)) / 4
    return compat.astype(case.tensor(numbers), y.dtype)


def accumulated(case, leaves):
    """Run a backward pass from all results, and return each `.grad`, or `None` for no graph."""
    results = [y for y in case.real_results(leaves) if compat.requires_grad(y)]
    if not results:
        return None
    wide = [compat.astype(y, "float64") for y in results]
    compat.backward(_total([compat.sum(y * _weights(case, y)) for y in wide]))
    for x in leaves:
        if x.grad is not None:
            assert (x.grad.shape, x.grad.dtype) == (x.shape, x.dtype), f"a misfit .grad: {case}"
    return [np.zeros(tuple(x.shape)) if x.grad is None else compat.to_numpy(x.grad) for x in leaves]


def has_graph(case, varied):
    return any(map(compat.requires_grad, case.results(_leaves(case, varied))))


def check_backward_runs(case, varied):
    """Return whether the results have a graph, whose backward pass then gives fitting gradients."""
    return accumulated(case, _leaves(case, varied)) is not None


def check_narrow_gradients(case):
    """Compare the gradients in 16 bits with those in 64, at the same numbers."""
    dtype, varied = case.draw.dtype, case.some_inputs()
    narrow = _leaves(case, varied, dtype)
    wide = [
        case.tensor(compat.to_numpy(x), "float64", flag)
        for x, flag in zip(narrow, varied, strict=True)
    ]
    actual, expected = accumulated(case, narrow), accumulated(case, wide)
    assert (actual is None) == (expected is None), f"only one width has a graph: {case}"
    tolerance = {"float16": 2e-2, "bfloat16": 1.5e-1}[dtype]
    for got, want in zip(actual or (), expected or (), strict=True):
        scale = np.abs(want).max(initial=1)
        if scale < 1e3:  # neither NaN nor near the largest float16
            np.testing.assert_allclose(got, want, 0, tolerance * scale, err_msg=str(case))


def check_gradient_by_each_result(case):
    """Differentiate a weighted sum of one result by that result, and by a later one."""
    leaves = _leaves(case, case.variable)
    results = list({id(y): y for y in case.results(leaves) if compat.requires_grad(y)}.values())
    for y in results:
        weights = _weights(case, y)
        (gradient,) = compat.grad(y * weights, y, compat.ones_like(y), retain_graph=True)
        np.testing.assert_array_equal(
            compat.to_numpy(gradient), compat.to_numpy(weights), str(case), strict=True
        )
    if len(results) > 1:
        first, last = results[0], results[-1]
        (stray,) = compat.grad(first + first, last, compat.ones_like(first), allow_unused=True)
        if stray is not None:  # the first may be computed from the last, but is not the last
            doubled = tuple(stray.shape) == tuple(first.shape) and compat.to_numpy(stray) == 2
            assert not (np.size(doubled) and np.all(doubled)), f"results are mixed up: {case}"
