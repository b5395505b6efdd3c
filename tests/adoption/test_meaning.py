"""Adopted code on Paddle against the same code on real torch."""

import re

import pytest

import compat
from tests.adoption.running import Interpreter, assert_same, described, require_paddle
from tests.helpers import ROOT, needs_both

pytestmark = needs_both
SETUP = """
t = torch.tensor
x, m = t([1.0, 2.0, 3.0, 4.0]), t([[1.0, 2.0], [4.0, 3.0]])
w = t([1.0, 2.0], requires_grad=True)
def grad(y): return torch.autograd.grad(y.sum(), w)[0]
"""
MEMBERS = """
x.numel() // 2, x.size(), x.size(-1), x.dim(), x.nbytes, x.element_size(), m.T.stride()
hash(x.shape) == hash((4,)), m.shape[:1].numel(), repr(m.shape + (3,)), isinstance(x.shape, torch.Size)
x.dtype.is_floating_point, x.dtype.itemsize, torch.long.is_signed, str(x.dtype), f"{x.dtype!r}"
x.split(2, dim=0), m.max(dim=1).indices, x.sort(descending=True), x[:3].chunk(2), m.flip(0, 1)
z = t([1 + 2j]); z.real, z.imag, x.layout == torch.strided, m.norm(dim=(0, 1))
y = t([1.0, 2, 3, 4], requires_grad=True); y.unfold(0, 2, 1).sum().backward(); y.grad
torch.zeros(2, 2).copy_(t([1, 2])), x.mul_(0.5).add_(1, alpha=2), (x > 2).cumsum(0)
x.type(torch.LongTensor), x.type(), x.type("torch.DoubleTensor"), x.where(x > 2, 0), x.clamp(m[0, 1])
x.to(torch.int32), x.to("cpu", torch.float64), x.to(t([1])), x.to(x.device) is x, x.to(copy=True) is x
str(x.device), repr(x.device), x.device == torch.device("cpu"), x.is_cuda, x.get_device()
x * t(2.0, dtype=torch.float64), t([1]) * t(2.5, dtype=torch.float64), t([1], dtype=torch.uint8) + t(1)
x + np.float64(1), x * np.arange(4), 2 ** t([1, 2]), 7 // t([2]), x == None, x != "a", [0] * t(2)
torch.Tensor.add(x, x), torch.Tensor([1, 2]), torch.LongTensor([1]), torch.Tensor(2, 3).shape
type(x) is torch.Tensor, x.__class__ is torch.Tensor, isinstance(x, torch.FloatTensor)
type(nn.Parameter(x)) is nn.Parameter, type(nn.ReLU()) is nn.ReLU, isinstance(x.dtype, torch.dtype)
getattr(x, "split")(1), hasattr(x, "astype"), hasattr(x, "clamp_min"), getattr(x, "place", 0)
sum([x, x > 2]), sum(x), abs(-x), float(x[:1]), int(t([[2]])), pow(x, 2), math.prod([x, x > 2])
list(map(float, x[:, None])), math.sqrt(x[3:]), functools.reduce(operator.mul, [x, x > 2])
operator.methodcaller("split", 1)(x), operator.attrgetter("shape")(x) == (4,), operator.itemgetter(0)(m)
eval("x.split(1)"), eval("a.split(1)", {"a": x, "__builtins__": {}})
t(1e-20) in [0], 2.0 in x, 5 not in x, t(1) < x[1] + 1 < t([3.5]), f"{x[0]} {x[1]:.2f}"
f = functools.singledispatch(lambda v: 0); f.register(torch.Tensor, lambda v: 1); f(x), f(2)
x.__add__(1), x.__rsub__(1), x.__getitem__(slice(2)), [10, 20, 30][t(1)], list(range(t(2)))
[y.is_contiguous() for y in (m, m.T, x.expand(2, 4), (m * w).chunk(2)[1], (m * w).chunk(2, 1)[1])]
x[1:].untyped_storage().data_ptr() == x.data_ptr(), x.is_set_to(x.data), x.apply_(lambda v: v * v)
n = t(-1.0); bool(n), not n, 1 if n else 0, [1 for v in (n, n * 0, t([math.nan])) if v], n.__bool__()
n = t([-2]); n or 5, n and 5, (0 or n) and 3, (n + 2 or None) is None, any(n), all([n, 1]), operator.not_(n)
[1, 2, 3][t([1])], "abc"[t([[2]])], list(range(t([2]))), {x: 1}[x], (4, 5)[x[:1].long() - 1]
np.sqrt(x), np.log2(x[0]), np.maximum(x, 2), np.isnan(x), np.modf(x / 3), np.sqrt(4.0).item()
isinstance(x, typing.Iterable), isinstance(x, (str, typing.Sequence)), isinstance(2, typing.Iterable)
from torch.utils._foreach_utils import _group_tensors_by_device_and_dtype as g; sorted(g([[x, x.long(), m], [], [w, None, m]], True).values(), key=lambda v: v[1])
list(filter(None, t([-1, 0]))), list(filter(lambda v: v - 2, x)), m.numpy()[t([1])], m.numpy()[t([True])], m.numpy()[t([1, 0])]
[str(v) for v in (t(1.5), t([True, False]), t([1e-5, 1]), t([1e9]), t([1, math.nan]), t([1 + 2j, -3.5j]), x.half(), w, nn.Parameter(m / 7))]
[repr(v) for v in (torch.zeros(0), torch.zeros(0, 3).long(), torch.arange(2000), torch.arange(1512.0).view(7, 8, 9, 3), torch.arange(18).double() / 3)]
str(m.max(0)), f"{x[0]=} {x[0]:5.1f} {[x.dtype]}", "{0.shape} {0[1]} {k}".format(x, k=x.dtype), "%(a)s" % {"a": x}, "%.1f %s" % (x[:1], x.dtype)
torch.set_printoptions(2, 3, 1); print(x / 3, *m, (1, {"a": [x]}), file=(out := io.StringIO())); torch.set_printoptions(profile="default"); out.getvalue()
s = [t(1e-20), t(0.0), "a", None]; n = s.count(0), s.index(0); s.remove(0); n, 0 in s, 0 in [t(1e-20)], t(0.0) in s, s.index("a"), "b" in s
list(itertools.compress("abc", t([-1, 0, 1]))), list(itertools.takewhile(lambda v: v, t([-1, 0, 1]))), list(itertools.accumulate([x > 2, x]))
np.reshape(x, (2, 2)), np.argsort(x), np.argmax(x), np.clip(x, 1, 2), np.repeat(x, 2), np.transpose(m), np.asarray(x, dtype=int), np.ravel(m)
copy.deepcopy([x.dtype])[0] is torch.float32, pickle.loads(pickle.dumps(x.dtype)) is not x.dtype, x.dtype is torch.long
code = compile("x.split(1)", "", "eval"); eval(code), eval(code), code.co_names, eval(compile(memoryview(b"x.split(1)"), "", "eval"))
i, s = t([1]), [1, 2, 3]; s[i] += 5; s[i:], "abc"[:i + 1], nn.ModuleList([nn.ReLU(), nn.Tanh()])[i](x), x[i:], x[i], {i: 2}[i]
x.add(2, x), x.clone().addcmul_(0.5, x, x), torch.addmm(2, m, 3, m, m), m.clone().addmm_(2, 3, m, m), m.addmm(2, m, m), torch.sub(x, 2, x)
n = t([2]); torch.zeros(n, 3), x.view(n, -1), x.repeat(n), m[:1].expand(n, 2), torch.Size([n]), x.reshape((n, n)), torch.LongTensor([n, n])
from unittest import mock; patch = mock.patch.object(torch.Tensor, "cpu", lambda self: self * 2); patch.start(); y = x.cpu(); patch.stop(); y, x.cpu()
rows = []; rows += m; rows
max(t(1), x[1]), min([t([3]), x[1], 5]), max(x), max([], default=0), sorted(x - 2, key=bool), list(filter(bool, x - 2))
q = collections.deque([t(1e-20), 3]); 0 in q, 3 in q, t(3.0) in q, 0 in {1: t(1e-20)}.values(), reversed(m), list(enumerate("a", t(2)))
np.real(x), np.imag(t([1j])), np.maximum.accumulate(m[1]), np.add.outer(x, x), np.linalg.inv(m), np.delete(x, 0)
x[:1].__float__(), x[:1].__int__(), t([2]).__index__(), x.__getattribute__("split")(1), x.to_dense(torch.int32), x.name, x[1:].storage().size()
T = torch.Tensor; T.__len__(m), T.__rsub__(x, 1), T.__iadd__(x, 1) is x, T.__bool__(-x[0]), T.__float__(x[:1]), x
f = "%s %.1f"; f % (x.dtype, x[:1]), "{a}".format_map({"a": x}), x.__repr__(), x.dtype.__str__(), str(torch.finfo(torch.half)), str(torch.iinfo(torch.long))
d = {"a": x}; [str(v) for v in ({x.dtype}, frozenset([x]), collections.deque([x], 2), d.values(), d.items(), types.SimpleNamespace(a=[x]))]
a = dataclasses.make_dataclass("A", ["dtype", "x", ("y", int, dataclasses.field(repr=False))])(x.dtype, x, 1); f"{a} {[a]}", "{0.x}".format(a)
import argparse; str(argparse.Namespace(dtype=x.dtype, steps=3))
log = logging.Logger("a"); log.addHandler(logging.StreamHandler(out := io.StringIO())); log.warning("%.2f %s", x[:1], x.dtype); out.getvalue()
T = torch.Tensor; T.twice, T.third = lambda v: v * 2, property(lambda v: v / 3); y = x.twice(), w.third; del T.twice, T.third; y, hasattr(x, "twice")
from unittest import mock; patch = mock.patch.object(torch.Tensor, "is_cuda", property(lambda v: v.ndim)); patch.start(); y = m.is_cuda; patch.stop(); y, m.is_cuda
old, torch.Tensor.__repr__ = torch.Tensor.__repr__, lambda v: "T"; y = f"{x} {[m]}"; torch.Tensor.__repr__ = old; y, str(x)
copy.deepcopy(w), pickle.loads(pickle.dumps((m.T, m.shape, str(x.device))))
"""
WRITES = """
y = w * 1; z = y; y *= w; z, grad(z)
y = (w * 2)[None].repeat(2, 1); y[0][1] = 0; y, grad(y)
y = w * 2; d = y.detach(); y += 1; d
y = w * 2; y.data[0] = 7; y.detach().mul_(2); y, grad(y)
x.numpy()[0] = 7; x
a = np.zeros(2, "float32"); torch.from_numpy(a).add_(1); a.tolist()
w.data -= 1; w.data = m[0]; m += 1; w
with torch.no_grad(): w -= 1; w[0] = 5
y = w * 1; F.relu(y.sub_(1.5), inplace=True); y, grad(y)
b = torch.zeros(8); b.data.chunk(4)[1].fill_(1); b
v = x[None][:, :2]; c = v.contiguous(); v.zero_(); c, v.is_contiguous()
e = x.expand(2, 4).contiguous(); e += 1; x, e
y = x.clone(); y[[0, 0, 1]] += 1; y.index_put_((t([0, 0]),), t(1.0), accumulate=True)
y = torch.zeros(3); y[t([2, 0])] = w; y[1] = w.prod(); y, grad(y * t([1, 2, 3]))
c = torch.zeros(2, 3, 4); c[0, :, [1, 3]] = 1; c[0, :, [1, 3]].shape, c
x[1:] = x[:-1].clone(); x[x > 2] = t(9.0); x[torch.zeros(0, dtype=torch.long)] = 1; x
h = x.bfloat16(); h[[0]] = 9; h[1:3] += 1; h
a, b = m; a += 1; [row.mul_(2) for _, row in enumerate(m)]; m
out = torch.empty(0); torch.add(x, 1, out=out); torch.mul(w.detach(), 2, out=m[0]); out, m
y = w.half(); y.zero_(); y, grad(y)
y = w * 2; y.detach_(); x.resize_(2), y
a, _ = torch.broadcast_tensors(x, m[:, :1]); g = torch.meshgrid(x, m[0], indexing="xy"); x += 1; a, g
e = torch.zeros(0, 2); e += e * 2; e *= 2; e[:] = 1; m[:0] -= e; m[:] = 3; e, m
y, p = copy.copy(x), copy.copy(nn.Parameter(m)); y += 1; p.data += 1; np.asarray(x)[0] = 9; x, m, p, copy.copy(w)
a, b, e = copy.deepcopy([m, m.T[0], m.expand(2, 2, 2)]); a += 1; x.scale = [2]; a, b, e, m, copy.deepcopy(x).scale
y = w - 1.5; y.retain_grad(); v = y[:1]; v.retain_grad(); y *= 3; y.relu_(); (y.sum() + v).backward(); y.grad, v.grad, w.grad
a = np.arange(12.0).reshape(3, 4); y, z = torch.from_numpy(a.T), torch.as_tensor(a[1:, ::2]); z *= 2; y[0] = 7; a, y, z, y.is_contiguous(), copy.deepcopy(z)
y = x; y += np.ones(4); x, y
a = np.zeros(2, "float32"); y, z, c = torch.Tensor(a), torch.FloatTensor(a), torch.Tensor(a.astype(float)); a += 1; y, z, c
import random; y = m * w; r = random.choice(y[:1]); r *= 2; y, grad(y)
w.sum().backward(); c, d = copy.deepcopy([w, m.T]); w.grad += 1; d.reshape(-1).zero_(); c.grad, d, d.is_contiguous()
e = (w * 1j)[:0].view(0, 3).real; e * 2, len(e.stride()), e.is_contiguous(), e.reshape(-1), e.add_(1)
k = np.array([[0, 1], [1, 1]]).T; m[k,].is_contiguous(), torch.tensor(k).is_contiguous(), torch.tensor(m.T).is_contiguous()
y = torch.complex(w - 1.6, w * t([1, -1])).acosh(); y, grad(y.real)
x.expand(3, 4).fill_(1); m[0].expand(3, 2).zero_(); x, m
z = torch.complex(w, w); z.real[0] = 9; z.imag.mul_(w); torch.view_as_real(z)[1, 0] = w.sum(); z, grad(z.abs())
y = m * w; z = torch.view_as_complex(y); z[0] *= 1j; c = z.conj(); z += 2j; c[1] = 3 + 4j; y, c.resolve_conj(), grad(y * m)
p = nn.Parameter(x); e = p.expand(2, 4); p.sum().backward(); torch.optim.SGD([p], 1.0).step(); e
c = torch.ones(2, 3, 2, 2); y = c.contiguous(memory_format=torch.channels_last); y += 1; c, y.stride(), y.is_contiguous(), y.contiguous(memory_format=torch.channels_last) is y
y = m.T * w; z = y.contiguous(); z += 1; r = y.reshape(-1); r *= w[0]; y, z, r, y.is_contiguous()
y = m.T.exp(); z = y.T.reshape(-1); z *= w[0]; v = y.T; y, z, grad(y), v.contiguous() is v
e = x.expand(2, 4).reshape(2, 2, 2); c = x.expand(2, 4).reshape(-1); x += 1; e, c
y = torch.linalg.inv(m); y.contiguous().zero_(); z = (x > 0).view(2, 2).nonzero(); z.flatten().zero_(); y, z
torch.manual_seed(0); y = torch.ones(3, 5).T * 2; F.dropout(y), y.clone().uniform_(), torch.randn_like(y.T)
y = (m * w).T.chunk(2)[0].expand(3, 2, 2)[:, [0, 1]] + 1; z = y.flatten(); z += 1; y
"""
MISTAKES = """
w += 1
w[0] = 1.0
x[4]
x[0, 0]
m[t([True, False, True])]
x[t([0.5])]
x[[0, 1]] = t([1, 2])
x[:2] = t([1.0, 2, 3])
x += m[:, :1] + x
x.expand(2, 4).add_(1)
x.item()
float(x)
bool(x)
if x: pass
if 0 < x < 9 or x == 2: pass
torch.autograd.Function.jvp(None)
type("Empty", (torch.autograd.Function,), {}).apply(w)
[1, 2][t([0.0])]
import numpy; numpy.exp(w)
w.numpy()
x + [1]
x + t([1.0, 2])
x.no_such_member
x.shape = (2, 2)
del x[0]
torch.no_such_name
from torch import no_such_name
import torch.no_such_module
"""
DIFFERENCES = re.findall(
    r"^\| `(.+?)` \| (.+?) \| .+? \| `.+?` \|$", (ROOT / "docs/differences.md").read_text(), re.M
)


@pytest.fixture
def interpreters():
    require_paddle()
    made = Interpreter("torch"), Interpreter("paddle")
    for interpreter in made:
        interpreter.run(SETUP)
    return made


@pytest.mark.parametrize("code", (MEMBERS + WRITES).replace("\n\n", "\n").strip().splitlines())
@pytest.mark.parametrize("in_function", [False, True])
def test_the_same_as_torch(interpreters, code, in_function):
    # Inside a function, the guards are written in line.
    imports = (
        "import collections, copy, dataclasses, functools, io, itertools, logging, math, operator, "
        "pickle, torch, types, typing, numpy as np\n"
    )
    *statements, last = code.split("; ")
    if code.startswith("with"):
        code += "\nw"
    elif in_function:
        code = f"def f(x, m, w): {'; '.join([*statements, f'return {last}'])}\nf(x, m, w)"
    expected, actual = (described(interpreter.run(imports + code)) for interpreter in interpreters)
    assert expected is not None
    assert_same(actual, expected)


@pytest.mark.parametrize("code", MISTAKES.strip().splitlines())
def test_a_mistake_raises_what_torch_raises(interpreters, code):
    real, ours = interpreters
    with pytest.raises(Exception) as expected:  # noqa: PT011
        real.run(code)
    with pytest.raises(expected.type):
        ours.run(code)


@pytest.mark.parametrize(("code", "on_torch"), DIFFERENCES, ids=[row[0] for row in DIFFERENCES])
def test_no_native_difference_remains(interpreters, code, on_torch):
    outcomes = []
    for interpreter in interpreters:
        interpreter.run("import compat; t = compat.asarray")
        try:
            outcomes.append(described(interpreter.run(code)))
        except (RuntimeError, IndexError, ValueError):
            outcomes.append("raises")
    assert (outcomes[0] == "raises") == (on_torch == "raises")
    assert_same(outcomes[1], outcomes[0])


@pytest.mark.parametrize(
    "code",
    [
        "x.to_sparse()",
        "x.untyped_storage().resize_(0)",
        "torch.fx.Graph()",
        "torch.zeros(2, dtype=torch.float8_e5m2)",
        "class Mine(torch.fx.Tracer): pass\nMine()",
        "class Mine(torch.Tensor):\n def __torch_dispatch__(): pass\nMine()",
        "import torch\nclass Mine(nn.Module, torch.fx.Tracer): pass\nMine()",
        "import abc, torch\nclass Mine(abc.ABC, torch.fx.Tracer): pass\nMine()",
        "match x:\n case torch.Tensor(shape=s): pass",
    ],
)
def test_what_we_lack_is_refused_by_name(interpreters, code):
    with pytest.raises(compat.UnsupportedError):
        interpreters[1].run(code)


@pytest.mark.parametrize("write", ["e.masked_fill_(m > 3, 0)", "e[m > 3] = 0", "e.tril_()"])
@pytest.mark.parametrize("source", ["x", "x * w[0]"])
def test_a_write_of_several_values_into_one_element_is_refused(interpreters, source, write):
    with pytest.raises(RuntimeError, match="single memory location"):
        interpreters[1].run(f"e = ({source})[:2].expand(2, 2); {write}")


def test_a_name_that_we_lack_can_be_imported_and_is_not_offered(interpreters):
    code = """
        from torch.fx.experimental.proxy_tensor import make_fx
        from torch.nn.modules.linear import Linear
        def f(graph: torch.fx.Graph | None, nodes: list[torch.fx.Node]): pass
        hasattr(torch.fx, "Graph"), hasattr(torch, "add"), Linear is nn.Linear
    """
    assert interpreters[1].run(code) == (False, True, True)


def test_what_libraries_ask_while_they_are_imported(interpreters):
    code = """
        import importlib.metadata, importlib.util, sys
        import functorch.experimental
        from functorch import grad
        from typing import List
        torch.backends.cudnn.benchmark = False
        @torch.jit.ignore
        @torch.compiler.disable(recursive=True)
        def f(x): return x + 1
        (
            torch.__version__ >= "2.6", torch.__version__ > (2, 5), torch.__version__ < "2.100",
            importlib.util.find_spec("torch.nn") is not None, "torch" in sys.modules,
            sys.modules["torch"] is torch, importlib.import_module("torch.nn") is nn,
            __import__("torch.nn") is torch, importlib.metadata.version("torch")[:2],
            torch.jit.is_scripting(), torch.compiler.is_compiling(), torch.backends.mps.is_available(),
            torch.jit.isinstance([1], List[int]), torch.finfo(torch.half).tiny, f(x),
            torch.__name__, F.__name__, torch.Tensor.__module__, functorch.grad is grad,
        )
    """
    expected, actual = (described(interpreter.run(code)) for interpreter in interpreters)
    assert_same(actual, expected)


def test_a_class_that_was_written_for_paddle_keeps_its_meaning(interpreters):
    code = """
        class Backend:
            def __init__(self):
                import paddle
            def pieces(self, x): return len(x.split(1))
        class Mixed:
            import paddle
            def pieces(self): return len(torch.ones(4).split(1))
        Backend().pieces(x), Mixed().pieces()
    """
    assert interpreters[1].run(code) == (1, 4)


def test_a_shared_base_has_the_meaning_of_each_subclass(interpreters):
    code = """
        class Base:
            def pieces(self, x): return len(x.split(1))
            def name(self): return "base"
            def title(self): return "base"
        class ForPaddle(Base):
            import paddle
            title = None
            def pieces(self, x): return super().pieces(x)
            def name(self): return "paddle"
        class ForTorch(Base): pass
        ForPaddle().pieces(x), ForTorch().pieces(x), ForPaddle().name(), ForPaddle.title
    """
    assert interpreters[1].run(code) == (1, 4, "paddle", None)


def test_a_view_that_another_package_makes_sees_writes(interpreters, tmp_path, monkeypatch):
    (tmp_path / "unadopted.py").write_text("def flat(x): return x.reshape([-1]), x[..., 0]")
    monkeypatch.syspath_prepend(tmp_path)
    code = """
        import unadopted
        y = m * w
        (v, _), (_, first) = unadopted.flat(y), unadopted.flat(x=y.T[1:])
        v *= 2; y[0] += w; first *= w[0]
        y, v, first, grad(v)
    """
    expected, actual = (described(interpreter.run(code)) for interpreter in interpreters)
    assert_same(actual, expected)


@pytest.mark.parametrize(
    ("code", "on_torch", "on_paddle"),
    [
        ("import pprint; pprint.pformat(x)[:7]", "tensor(", "Tensor("),
        ("class A(torch.Tensor): pass\ntype(nn.ReLU()(A(x))).__name__", "A", "Tensor"),
        ("a = x.numpy(); x += w[0]; a[0].item()", 2, 1),
        ("a = np.ones(1); e = torch.from_numpy(a).expand(2); a += 1; e[0].item()", 2, 1),
        ("'Mul' in str(w * 2)", True, False),
        ("[0] == [t(1e-20)]", False, True),
        ("match t(1e-20):\n case 0: y = 1\n case _: y = 2\ny", 2, 1),
        ("test = bool; test(t(-1))", True, False),
        ("np.ones((2, 2))[:, t([1])].ndim", 1, 2),
        ("p = nn.Parameter(x); p.trainable = False; p.requires_grad", True, False),
        ("import pickle; x.tag = 1; hasattr(pickle.loads(pickle.dumps(x)), 'tag')", True, False),
        ("with torch.no_grad(): v = w[:1]\nv.requires_grad", True, False),
        ("with torch.inference_mode(): y = x * 2\ny.is_inference()", True, False),
        ("(m.T * 2).stride()", (1, 2), (2, 1)),
        ("y = nn.ReLU()(m.T); z = y.contiguous(); z += 1; y[0, 0].item()", 1, 2),
        ("y = w * 1; z = y.exp(); z.data[0] = w[0] * 0; grad(z)[0].item() > 0", False, True),
        ("import builtins; len(builtins.eval('x.split(1)'))", 4, 1),
    ],
)
def test_the_documented_holes(interpreters, code, on_torch, on_paddle):
    assert [interpreter.run(code) for interpreter in interpreters] == [on_torch, on_paddle]


@pytest.mark.parametrize(
    ("classes", "is_caught"),
    [
        ("torch.cuda.OutOfMemoryError", True),
        ("(KeyError, RuntimeError)", True),
        ("KeyError", False),
    ],
)
def test_running_out_of_memory_is_caught_as_on_torch(interpreters, classes, is_caught):
    code = f"""
        def attempt():
            try:
                try: torch.empty(2**55, dtype=torch.uint8)
                except {classes} as error: return "out of memory" in str(error)
            except Exception: return False
        attempt()
    """
    assert interpreters[1].run(code) is is_caught


@pytest.mark.parametrize("name", ["__add__", "astype"])
def test_a_patch_that_cannot_be_followed_warns(interpreters, name):
    code = f"""
        import warnings
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            torch.Tensor.{name} = lambda *args: 0
            del torch.Tensor.{name}
        str(caught[0].message)
    """
    assert f"torch.Tensor.{name} has no effect" in interpreters[1].run(code)


def test_a_singular_matrix_is_caught_by_the_errors_inner_name(interpreters):
    code = "try: y = torch.linalg.solve(m * 0, m)\nexcept torch._C._LinAlgError: y = None\ny"
    assert [each.run(code) for each in interpreters] == [None, None]


def test_a_negative_tensor_is_true_in_every_statement(interpreters):
    code = """
        def count(n):
            assert n
            steps = []
            while n and len(steps) < 9:
                match n:
                    case _ if n + 1: steps.append("far")
                    case _: steps.append("near")
                n = n + 1
            if n: steps.append("more")
            elif n - 1: steps.append("zero")
            return steps
        count(t(-2))
    """
    assert [each.run(code) for each in interpreters] == [["far", "near", "zero"]] * 2


def test_a_tensor_with_no_axes_is_told_by_its_lack_of_a_length(interpreters):
    code = "try: n = len(x[0])\nexcept (KeyError, TypeError): n = -1\nn"
    assert [each.run(code) for each in interpreters] == [-1, -1]


def test_an_object_takes_over_functions_by_torch_function(interpreters):
    code = """
        class Lazy:
            @classmethod
            def __torch_function__(cls, func, types, args=(), kwargs=None):
                known = {torch.add: 1, torch.cat: 2, torch.transpose: 3, torch.linalg.solve: 4}
                if func not in known: return NotImplemented
                return cls.__name__, known[func], len(types), len(args), dict(kwargs or {})
        class Lazier(Lazy): pass
        (
            torch.add(x, Lazy(), alpha=2), torch.add(Lazy(), Lazier()), torch.cat([x, Lazy()], dim=0),
            torch.transpose(Lazy(), 0, 1), torch.linalg.solve(Lazy(), x),
        )
    """
    expected, actual = (described(interpreter.run(code)) for interpreter in interpreters)
    assert_same(actual, expected)
    for interpreter in interpreters:
        with pytest.raises(TypeError, match="__torch_function__"):
            interpreter.run("torch.exp(Lazy())")
