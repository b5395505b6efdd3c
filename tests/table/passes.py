"""The passes that every row goes through, whatever its reference.

`COMPAT_TEST_EXAMPLES` sets the number of draws. Above the default of 3 it also lifts the limit on
the size of graphs, so that every function is followed to its last order.
"""

import contextlib
import os
import random

import numpy as np

import compat
from compat._registry import overrides
from compat.autograd import higher_order
from tests.helpers import old_paddle_may_refuse
from tests.table import gradients
from tests.table.against_torch import (
    check_gradients_like_torch,
    check_like_torch,
    variable_in_torch,
)
from tests.table.checks import check_values
from tests.table.gradients import Case, Line, WrongDerivativeError
from tests.table.rows import Draw, LongDraw, TorchRow

EXAMPLES = int(os.environ.get("COMPAT_TEST_EXAMPLES", 3))
BUDGET = None if EXAMPLES > 3 else 300
_FEWER = range((EXAMPLES + 2) // 3)


def last_order(row):
    return 4 if "linalg." in row.name else 6


def _source(*seed):
    return random.Random(repr(seed))


def _among(row, *dtypes):
    return [dtype for dtype in dtypes if dtype in row.dtypes]


def _with_and_without_overrides(check, *arguments):
    outcomes = []
    for mode in (contextlib.nullcontext, overrides.disabled):
        with mode(), old_paddle_may_refuse():
            outcomes.append(check(*arguments))
    return any(outcomes)


def _compare(row, make_draw):
    """Check one draw against the row's reference. Return whether that gave a result."""
    if isinstance(row, TorchRow):
        draw = make_draw()
        return _with_and_without_overrides(check_like_torch, row, row.draw(draw), draw.dtype)
    _with_and_without_overrides(lambda: check_values(row, make_draw()))
    return True


def cases(row, dtype, seeds, kind=Draw, **options):
    """Yield calls that can be differentiated."""
    for seed in seeds:
        case = Case(row, kind(_source(seed, dtype), dtype, **options))
        if isinstance(row, TorchRow):
            case.variable = variable_in_torch(row, case.arguments, dtype, len(case.inputs))
        if any(case.variable):
            yield case


def values(row):
    compared = [
        _compare(row, lambda d=dtype, s=seed: Draw(_source(s, d), d, special=row.special))
        for dtype in row.dtypes
        for seed in range(max(EXAMPLES, 4 * EXAMPLES // len(row.dtypes)))
    ]
    assert any(compared), "torch refused every draw"


def long_tensors_with_nan(row):
    for dtype in _among(row, "float32", "float64"):
        for seed in _FEWER if dtype == "float64" else range(EXAMPLES):
            _compare(row, lambda d=dtype, s=seed: LongDraw(_source(s, d), d, special=row.special))
    for dtype in _among(row, "float32") * row.gradient:
        for case in cases(row, dtype, _FEWER, LongDraw, special=row.special):
            with old_paddle_may_refuse():
                first = case.variable.index(True)
                gradients.check_backward_runs(case, [i == first for i in range(len(case.inputs))])


def _first_order(case, varied):
    if isinstance(case.row, TorchRow):
        return check_gradients_like_torch(case.row, case.arguments, case.draw.dtype, varied)
    Line(case, varied).check(1)
    count = len(case.real_results(list(map(case.tensor, case.inputs))))
    for position in range(min(count, 3)) if count > 1 else ():
        Line(case, varied, only=position).check(1)
    return None


def first_order(row):
    for dtype in _among(row, "float64", "complex128"):
        for case in cases(row, dtype, range(EXAMPLES), smooth=True):
            _with_and_without_overrides(_first_order, case, case.some_inputs())


def gradient_by_each_result(row):
    for case in cases(row, "float64", _FEWER, smooth=True):
        _with_and_without_overrides(gradients.check_gradient_by_each_result, case)


def empty_inputs(row):
    """An empty input cuts no graph, whichever inputs take gradients."""
    records = [False]
    with old_paddle_may_refuse():
        usual = cases(row, "float64", range(3), smooth=True)
        records = [gradients.has_graph(case, case.variable) for case in usual]
    drawn = cases(row, "float64", range(4 * EXAMPLES), smooth=True, sizes=(0, 2, 3))
    empty = (case for case in drawn if not all(map(np.size, case.inputs)))
    for case, _ in zip(empty, range(EXAMPLES), strict=False):
        for varied in case.every_mix():
            _with_and_without_overrides(
                _empty, case, varied, all(records) and varied == case.variable
            )


def _empty(case, varied, needs_graph):
    has_results = case.results(list(map(case.tensor, case.inputs)))
    has_graph = gradients.check_backward_runs(case, varied)
    if isinstance(case.row, TorchRow):
        check_gradients_like_torch(case.row, case.arguments, "float64", varied)
    else:
        assert has_graph or not (needs_graph and has_results), f"the graph is cut: {case}"
        Line(case, varied).check(1)


def narrow_gradients(row):
    for dtype in _among(row, "float16", "bfloat16"):
        for case in cases(row, dtype, _FEWER, smooth=True):
            _with_and_without_overrides(gradients.check_narrow_gradients, case)


def check_orders(case, order, *, bent, budget):
    """Return the last order checked."""
    try:
        return Line(case, case.some_inputs(), bent=bent).check(order, budget)
    except WrongDerivativeError as error:
        # torch defines some gradients that are no derivative, and `first_order` holds us to those.
        if error.order == 1 and isinstance(case.row, TorchRow):
            return 0
        raise


def every_order(row):
    with higher_order(), old_paddle_may_refuse():
        for seed, case in enumerate(cases(row, "float64", range(len(_FEWER) + 1), smooth=True)):
            check_orders(
                case, last_order(row) if seed % 2 == 0 else 3, bent=seed % 2 == 0, budget=BUDGET
            )


def right_or_refused_outside_the_mode(row):
    for seed, case in enumerate(cases(row, "float64", range(3, 3 + EXAMPLES), smooth=True)):
        try:
            with old_paddle_may_refuse():
                check_orders(case, 3 if BUDGET else 4, bent=seed % 2 == 0, budget=BUDGET)
        except compat.GradError as error:
            if "higher_order" not in str(error):
                raise
