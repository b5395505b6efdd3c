"""The rows of `compat.torch`'s products."""

from functools import partial

from tests.table.products import multiplying
from tests.table.rows import COMPLEX, FLOAT, INT, NUMERIC, call, torch_row

row = partial(torch_row, dtypes=NUMERIC, prefix="torch.", special=False)


def operands(*terms, scaled=False):
    """Draw a tensor for each term, with one size for each letter."""

    def draw(d):
        sizes = {letter: d.size() for letter in "bijk"}
        arrays = [d.array(tuple(sizes[letter] for letter in term)) for term in terms]
        factors = {"beta": d.pick(1, 0, 2), "alpha": d.pick(1, 3)} if scaled else {}
        return call(*arrays, **factors)

    return draw


def by_equation(d):
    equation = d.pick("bij,bjk->bik", "bij,jk", "ii->i", "bi,bj->ji", "bik,ijk->bjk", "ij->ji")
    return call(equation, *operands(*equation.partition("->")[0].split(","))(d)[0])


def labelled(d):
    x1, x2 = operands("bij", "jk")(d)[0]
    return call(x1, [..., 0, 30], x2, [30, 2], *d.pick([], [[2, ..., 0]]))


row("matmul Tensor.__matmul__", multiplying)
row("Tensor.__rmatmul__", operands("jk", "bij"))
row("mm", operands("ij", "jk"))
row("bmm", operands("bij", "bjk"))
row("mv", operands("ij", "j"))
row("dot vdot", operands("i", "i"))
row("outer", operands("i", "j"))
row("inner", operands("bij", "kj"))
row("addmm", operands("k", "ij", "jk", scaled=True))
row("addmv", operands("i", "ij", "j", scaled=True))
row("addr", operands("ij", "i", "j", scaled=True))
row("addbmm baddbmm", operands("ik", "bij", "bjk", scaled=True))
row("chain_matmul", operands("ij", "jk", "kb", "bi"), dtypes=FLOAT + COMPLEX, tolerance=2)
row("kron", lambda d: call(d.array(), d.array()))
row("cross", lambda d: call(d.array((2, 3, size := d.size())), d.array((1, 3, size))))
row("trace", operands("ij"))
row("tensordot", lambda d: call(*operands("bij", "jik")(d)[0], ([1, 2], [1, 0])))
row("einsum", by_equation, dtypes=FLOAT + COMPLEX)
row("einsum[labels]", labelled, dtypes=FLOAT + COMPLEX)
row(
    "einsum[two]",
    lambda d: call(d.pick("i,j->i", "i,j->ij", "i,i->"), d.array((3,)), d.array((3,))),
    dtypes=INT,
)
row("einsum[sum]", lambda d: call(d.pick("ij->i", "ii", "ij->ji"), d.array((3, 3))), dtypes=INT)
