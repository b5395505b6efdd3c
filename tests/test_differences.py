"""Runs each row of the table in docs/differences.md, so that the page stays true."""

import re

import pytest

import compat
from tests.helpers import ROOT, paddle_before, run

ROWS = re.findall(
    r"^\| `(.+?)` \| (.+?) \| (.+?) \| `(.+?)` \|$",
    (ROOT / "docs/differences.md").read_text(),
    re.M,
)
SETUP = """
import compat
t = compat.asarray
x, m = t([1.0, 2.0, 3.0, 4.0]), t([[1.0, 2.0], [4.0, 3.0]])
w = t([1.0, 2.0], requires_grad=True)
"""


# Where the advice does not give the result in torch's column, what it should give.
INSTEAD = {
    "compat.assign(x, x + 1)": "`[2.0, 3.0, 4.0, 5.0]`",
    "compat.add(t([1]), 0.5)": "`[1.5]`",
    "compat.flip(x)": "`[4.0, 3.0, 2.0, 1.0]`",
    "compat.take(m, t([[0, 1], [1, 0]]), axis=0)": "`[[[1.0, 2.0], [4.0, 3.0]], [[4.0, 3.0], [1.0, 2.0]]]`",
    "compat.pow(t([2.0]), -1)": "`[0.5]`",
    "compat.matmul(t([[1]]), t([[1.5]]))": "`[[1.5]]`",
    "compat.floor_divide(t(4), 2)": "`2`",
    "compat.split(x, size=1)": "`([1.0], [2.0], [3.0], [4.0])`",
    "compat.max(m, axis=1)": "`[2.0, 4.0]`",
    "compat.sort(m[1])": "`[3.0, 4.0]`",
    "compat.median(x)": "`2.5`",
    "compat.equal(m[0], m[1])": "`[False, False]`",
    'compat.sqrt(t([float("inf")] * 32))': f"`{[float('inf')] * 32}`",
    "import math; math.prod(x.shape)": "`4`",
    "tuple(x.shape)": "`(4)`",
    "compat.backward(compat.sum(w * 2)); w.grad": "`[2.0, 2.0]`",
    "w.sum().backward(); compat.detach(w.grad)": "`[1.0, 1.0]`",
    "compat.positive(compat.broadcast_to(x, (2, 4)))": f"`{[[1.0, 2.0, 3.0, 4.0]] * 2}`",
}


def shown(value):
    if compat.is_tensor(value):
        return repr(compat.to_numpy(value).tolist())
    return f"({', '.join(map(shown, value))})" if isinstance(value, (tuple, list)) else repr(value)


def outcome(code):
    *statements, result = code.split("; ")
    names = {}
    try:
        exec("\n".join([SETUP, *statements]), names)
        return f"`{shown(eval(result, names))}`"
    except Exception:
        return "raises"


@pytest.mark.parametrize(
    ("native", "on_torch", "on_paddle", "portable"), ROWS, ids=[row[0] for row in ROWS]
)
def test_row(compat_backend, native, on_torch, on_paddle, portable):
    if paddle_before(3, 3) or compat_backend.version.startswith("2.6"):
        pytest.xfail("the page describes the newest frameworks")
    stated = on_torch if compat_backend.name == "torch" else on_paddle
    if stated == "unchecked":
        # It reads or writes stray memory, or hangs, so it gets a process of its own.
        code = f"{SETUP}import signal; signal.alarm(3)\n{native}"
        result = run("-c", code, env={"COMPAT_BACKEND": compat_backend.name})
        assert result.returncode <= 0, result.stderr
    else:
        assert outcome(native) == stated
    assert on_torch != on_paddle
    others = [name for name in compat.available_backends() if name != compat_backend.name]
    for other in others:
        here = outcome(portable)
        with compat.use_backend(other):
            assert outcome(portable) == here
    assert outcome(portable) == INSTEAD.get(portable, on_torch)


def test_the_table_was_found():
    assert len(ROWS) > 20


def test_the_faults_of_torchs_kernels(compat_backend):
    if paddle_before(3, 3):
        pytest.xfail("the page describes the newest frameworks")
    attention = compat.nn.functional.scaled_dot_product_attention
    a, b, values = (compat.ones(s, requires_grad=True) for s in (2, 2, (1, 1, 4, 2)))
    for _ in range(2):
        total = compat.reshape(a, (1, 2)) + compat.reshape(b, (1, 2))
        compat.backward(compat.sum(total * compat.asarray([1.0, 2.0])))
    zeros, hidden = compat.zeros((1, 1, 4, 2)), compat.full((4, 4), compat.finfo("float32").min)
    (gradient,) = compat.grad(compat.sum(attention(zeros, zeros, values, hidden)), values)
    ones = compat.ones((1, 1, 2, 2))
    found = a.grad[0], gradient[0, 0, 0, 0], attention(ones * compat.nan, ones, ones)[0, 0, 0, 0]
    found += (compat.nn.functional.soft_margin_loss(ones * -200, ones),)
    stated = {"torch": "(3.0, 4.0, 0.0, inf)", "paddle": "(2.0, 1.0, nan, 200.0)"}
    assert shown(found) == stated[compat_backend.name]


def test_none_from_a_backward_pass_is_zeros_on_paddle(compat_backend):
    class First(compat.autograd.Function):
        forward = staticmethod(lambda ctx, a, b: a + b)
        backward = staticmethod(lambda ctx, gradient: (gradient, None))

    a, b = (compat.ones(1, requires_grad=True) for _ in range(2))
    compat.backward(compat.sum(First.apply(a, b)))
    assert (b.grad is None) if compat_backend.name == "torch" else (b.grad.tolist() == [0])


def test_jvp_takes_work_under_no_grad_for_a_constant(compat_backend):
    if paddle_before(3, 3):
        pytest.xfail("the page describes the newest frameworks")

    def product(x):
        with compat.no_grad():
            factor = x * 1
        return x * factor

    x = compat.asarray([3.0])
    assert compat.torch.func.jvp(product, (x,), (compat.ones(1),))[1].tolist() == [3]  # torch: 6
