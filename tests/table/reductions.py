"""The rows of reductions."""

import numpy as np

from tests.table.draws import along, floating, reducing
from tests.table.rows import BOOL, NUMERIC, REAL, call, row


def spread(function):
    def reference(x, axis, keepdims, correction):
        count = x.size // max(1, np.sum(x, axis).size)
        result = function(x, axis=axis, keepdims=keepdims, ddof=correction)
        return result if count > correction else result * np.nan

    return reference


def logsumexp(x, axis, keepdims):
    return np.log(np.sum(floating(np.exp)(x), axis=axis, keepdims=keepdims))


def differencing(d):
    x = d.array(d.shape(1))
    return call(x, axis=d.axis(x), n=d.int(1, 3), **d.pick({}, {"prepend": x}, {"append": x}))


row("sum mean all any count_nonzero", reducing())
row(
    "prod",
    lambda d: call(x := d.array(d.shape(0, 2), -1.5, 1.5), axis=d.axes(x), keepdims=d.flag()),
)
row("max min", reducing(1), REAL + BOOL)
row("median", reducing(1), REAL)
row("var", reducing(correction=(0, 1, 0.5)), REAL, spread(np.var))
row("std", reducing(correction=(0, 1, 0.5)), REAL, spread(np.std))
row("logsumexp", reducing(), REAL, logsumexp)
row(
    "argmax argmin",
    along(lambda d, x: {"axis": d.pick(None, d.axis(x)), "keepdims": d.flag()}, least=1),
    REAL + BOOL,
)
row(
    "cumulative_sum cumulative_prod",
    along(lambda d, x: {"axis": d.axis(x), "include_initial": d.flag()}),
)
row("diff", differencing, NUMERIC)
