"""Subclasses of `Tensor` in adopted code, against real torch."""

import pytest

from tests.adoption.running import Interpreter, described, require_paddle
from tests.helpers import needs_both

pytestmark = needs_both
CLASSES = """
import copy, pickle, torch
x, w = torch.tensor([[1.0, 2.0], [4.0, 3.0]]), torch.tensor([1.0, 2.0], requires_grad=True)
def kinds(*values): return [(type(v).__name__, v.tolist()) for v in values]

class Plain(torch.Tensor):
    def double_sum(self): return self.sum() * 2
class Deeper(Plain): pass

class Tagged(torch.Tensor):
    def __new__(cls, data, tag):
        return torch.Tensor._make_subclass(cls, data)
    def __init__(self, data, tag): self.tag = tag
    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        if func is torch.cat: return "joined", [kind.__name__ for kind in types]
        result = super().__torch_function__(func, types, args, kwargs)
        if isinstance(result, Tagged) and not hasattr(result, "tag"):
            result.tag = next((a.tag for a in args if hasattr(a, "tag")), None)
        return result

class Overriding(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    scale = 3
    @property
    def shape(self): return ("own", *super().shape)
    def clone(self): return super().clone() + 100
    def split(self, size): return len(super().split(size))
    def __add__(self, other): return super().__add__(other) * 10
    def __rsub__(self, other): return "rsub"
    def __neg__(self): return "neg"
    def __getitem__(self, index): return super().__getitem__(index) * 2
    def __repr__(self): return "own " + super().__repr__()

class Numeric(torch.Tensor):
    def __str__(self): return "own"
    def __float__(self): return super().__float__() + 7
    def __bool__(self): return not super().__bool__()

class Weight(Overriding, torch.nn.Parameter): pass
class StandIn(torch.nn.Parameter):
    def __new__(cls, held): return super().__new__(cls)
    def __init__(self, held): self.held = held
    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        return func(args[0].held, *args[1:], **kwargs or {})
class Moving(torch.nn.Parameter):
    def to(self, *args): return "moved", super().to(*args).dtype == torch.float64
"""
CASES = """
a = x.as_subclass(Plain); kinds(a, a + 1, 1 - a, x @ a, -a, a[0], a.T, a.data, torch.exp(a), F.relu(a), a.double_sum(), *a, *a.max(0))
a, b = Plain([1, 2]), Deeper(2).zero_(); kinds(a, a + b, torch.stack([a, b]), a.as_subclass(torch.Tensor)), isinstance(b, Plain), isinstance(x, Plain), torch.is_tensor(a)
a = Plain(x); same = a; a += 1; a[0] = 7; a.mul_(2); kinds(a, x), a is same, tuple(a.shape), a.sum().item()
a = (w * 2).as_subclass(Plain); a[0] *= w[1]; torch.autograd.grad((a * a).sum(), w)[0].tolist()
a = Plain(x).requires_grad_(); (a * a).sum().backward(); kinds(a.grad), a.is_leaf
a = Plain(x); a.note = [1]; b = pickle.loads(pickle.dumps(a)); kinds(b), b.note, str(a), f"{a[0, 0]}", str([a])
a = Tagged(x, "t"); (a * 2).tag, a.sum(0).tag, torch.add(x, a).tag, a[0].tag, torch.cat([x, a]), kinds(a > 1)
a = Overriding(x); a.shape, a.split(1), x - a, 1 - a, -a, a.scale, str(a)[:15], kinds(a.clone(), a + 1, a[0], a * 2, a.sum(), torch.clone(a))
p = Weight(x); layer = nn.Linear(2, 2, bias=False); layer.weight = p; layer(x).sum().backward(); torch.optim.SGD(layer.parameters(), 0.1).step(); kinds(p, p.grad, p + 1), p.split(1), torch.Tensor.__repr__(p)[:17], isinstance(p, Overriding)
from torch.overrides import handle_torch_function, has_torch_function; f = lambda v: handle_torch_function(f, (v,), v) if has_torch_function((v,)) else v.detach(); kinds(f(x), f(Plain(x)))
from torch.autograd import functional as D; a, seen = Tagged(x, "t"), []; f = lambda v, *_: seen.append((type(v).__name__, getattr(v, "tag", None))) or (v * v).sum().as_subclass(torch.Tensor); D.jacobian(f, (Plain(x), x))[0].tolist(), D.vjp(lambda v, u: f(v).detach() * u.sum(), (a, x))[1][1].tolist(), seen
from collections import defaultdict; p = StandIn(w); (w * w).sum().backward(); seen = kinds(p.grad), tuple(p.shape); torch.optim.SGD([p], 0.1).zero_grad(); cleared = w.grad is None; p.grad = x[0]; seen, cleared, defaultdict(int)[p], kinds(w.grad), torch.Tensor.grad.__get__ == torch.Tensor.grad.__get__
a = Numeric([-1.0]); str(a), float(a), int(a), bool(a), not a, 1 if a else 0
Moving(x).to(torch.float64), kinds(copy.deepcopy(Moving(x)), Moving(x) * 2)
"""


@pytest.mark.parametrize("code", CASES.strip().splitlines())
def test_the_same_as_torch(code, monkeypatch):
    require_paddle()
    outcomes = []
    for backend in ("torch", "paddle"):
        interpreter = Interpreter(backend)
        interpreter.run(CLASSES)
        # Where pickle looks for it.
        monkeypatch.setattr(
            "tests.adoption.running.Plain", interpreter.names["Plain"], raising=False
        )
        outcomes.append(described(interpreter.run(code)))
    assert outcomes[1] == outcomes[0]
