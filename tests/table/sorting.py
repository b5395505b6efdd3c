"""The rows of sorting and sets."""

import numpy as np

from tests.table.draws import along, one
from tests.table.rows import ANY, BOOL, REAL, call, row


def argsort(x, axis, descending):
    if not descending:
        return np.argsort(x, axis, stable=True)
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, stable=True), axis)


def topk(x, k, axis, largest):
    indices = argsort(x, axis, largest).take(range(k), axis)
    return np.take_along_axis(x, indices, axis), indices


def unique(*fields):
    def reference(x):
        indices = np.argsort(flat := x.ravel(), stable=True)
        starts = np.r_[True, flat[indices][1:] != flat[indices][:-1]][: x.size]
        inverse = np.empty(x.size, "int64")
        inverse[indices] = np.cumsum(starts) - 1
        found = (
            flat[indices[starts]],
            indices[starts],
            inverse.reshape(x.shape),
            np.bincount(inverse),
        )
        return [found[field] for field in fields]

    return reference


sorting = along(lambda d, x: {"axis": d.axis(x), "descending": d.flag()})
row("argsort", sorting, REAL + BOOL, argsort)
row("sort", sorting, REAL + BOOL, lambda x, **o: np.take_along_axis(x, argsort(x, **o), o["axis"]))
row(
    "topk",
    along(
        lambda d, x: {
            "axis": (a := d.axis(x)),
            "k": d.int(min(1, x.shape[a]), x.shape[a]),
            "largest": d.flag(),
        }
    ),
    REAL,
    topk,
)
row(
    "searchsorted",
    lambda d: call(np.sort(d.array(d.shape(1, 1))), d.array(), side=d.pick("left", "right")),
    REAL + BOOL,
)
row("isin", lambda d: call(d.array(), d.array(), invert=d.flag()))
row("unique_all", one(), ANY, unique(0, 1, 2, 3), reads=True)
row("unique_counts", one(), ANY, unique(0, 3), reads=True)
row("unique_inverse", one(), ANY, unique(0, 2), reads=True)
row("unique_values", one(), ANY, unique(0), reads=True)
