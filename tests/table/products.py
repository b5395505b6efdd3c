"""The rows of products."""

from tests.table.rows import NUMERIC, call, row


def multiplying(d):
    inner, batch = d.size(), d.shape(0, 2)
    left = d.pick((inner,), (*batch, d.size(), inner))
    return call(d.array(left), d.array(d.pick((inner,), (*d.smaller(batch), inner, d.size()))))


def contracting(d):
    shared = d.shape(0, 2)
    x1, x2 = d.array(d.shape(0, 1) + shared), d.array(shared + d.shape(0, 1))
    return call(
        x1, x2, axes=d.pick(len(shared), (tuple(range(-len(shared), 0)), tuple(range(len(shared)))))
    )


def summing(d):
    equation = d.pick(
        "ij,jk->ik",
        "bij,bjk",
        "ii->i",
        "ii",
        "ij->",
        "i,j->ji",
        "...j,j->...",
        "ij,jk,ki->i",
        "ij,ij->j",
        "iji,j",
        "...i,...i->...",
    )
    sizes = {label: d.size() for label in "bijk"}
    batch = d.shape(0, 2)
    terms = equation.partition("->")[0].split(",")
    shapes = [
        d.smaller(batch) * ("..." in t) + tuple(sizes[k] for k in t.strip(".")) for t in terms
    ]
    return call(equation, *map(d.array, shapes))


row("matmul linalg.matmul", multiplying, NUMERIC, special=False)
row("tensordot linalg.tensordot", contracting, NUMERIC, special=False)
row(
    "vecdot linalg.vecdot",
    lambda d: call(x := d.array(d.shape(1)), d.array(x.shape), axis=d.int(-x.ndim, -1)),
    NUMERIC,
    special=False,
)
row("einsum", summing, NUMERIC, special=False)
