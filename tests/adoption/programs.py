"""Random programs of indexing, views, writes and gradients, held to real torch.

python -m tests.adoption.programs 10000 [SEED]    lists what differs, and the reasons for refusing
"""

import sys
from collections import Counter

from hypothesis import HealthCheck, given, seed, settings, strategies as st

import compat
from tests.adoption.running import Interpreter, assert_same, described

SETUP = """
def made(shape, start):
    values = np.sin(np.arange(int(np.prod(shape))) * 0.37 + start)
    return torch.tensor(values.reshape(tuple(shape)))
w = made({0}, 1).requires_grad_()
u = made((), 2).requires_grad_()
a = w * 2
b = made({1}, 3)
"""


class Writer:
    """Writes statements that fit the shapes which the variables have on torch."""

    def __init__(self, random):
        self.random, self.pick = random, random.choice

    def shape(self):
        return tuple(self.pick([1, 2, 3, 3, 4]) for _ in range(self.pick([1, 2, 2, 3])))

    def position(self, size):
        return self.random.randint(-size, size - 1) if size else 0

    def basic(self, size):
        start, stop = (self.pick(["", self.random.randint(-size - 1, size + 1)]) for _ in "ab")
        return self.pick([f"{self.position(size)}", ":", f"{start}:{stop}", f"{start}::2", ":"])

    def advanced(self, size, count):
        distinct = self.random.sample(range(size), min(count, size))
        chosen = [item - size * self.pick([0, 1]) for item in distinct]
        mask = [item in distinct for item in range(size)]
        return self.pick(
            [
                f"{chosen}",
                f"torch.tensor({chosen}, dtype=torch.long)",
                f"torch.tensor({mask}, dtype=torch.bool)",
                f"torch.tensor({self.position(size)})",
                f"np.array({[chosen]}, dtype=int).T",
            ]
        )

    def index(self, name, shape):
        if self.random.random() < 0.1:
            return f"{name} > 0.3"
        count, odds = self.pick([1, 2]), self.pick([0, 0, 0.5])
        parts = [
            self.advanced(size, count) if self.random.random() < odds else self.basic(size)
            for size in shape
        ]
        cut = self.random.randint(0, len(parts))
        parts = self.pick([parts, parts[:cut], ["...", *parts[cut:]]])
        if self.random.random() < 0.2:
            parts.insert(self.random.randint(0, len(parts)), self.pick(["None", "None", "True"]))
        return ", ".join(parts) + "," * self.pick([0, 1]) if parts else "..."

    def derived(self, x, shape):
        axis, other = self.position(len(shape)), self.position(len(shape))
        size = shape[axis] if shape else 1
        turned = f"{x}.transpose({axis}, {other})"
        computed = self.pick(
            [
                *(f"({turned} * 2)", f"{turned}.clone()", f"torch.sin({turned})", f"(-{turned})"),
                *(f"({turned} + made({turned}.shape, 4))", f"({x} * {x}.sum({axis}, True))"),
                *(f"torch.zeros_like({turned})", f"{turned}.float().double()"),
            ]
        )
        order = self.random.sample(range(len(shape)), len(shape))
        rarer = [
            *(f"{x}.permute({order})", f"{x}.mT", f"{x}.select({axis}, -1)", f"{x}.ravel()"),
            *(f"{x}[..., None].expand(*{x}.shape, 2)", f"{x}.reshape({x}.shape[::-1])"),
            *(f"{x}.flatten({axis})", f"{x}.unflatten({axis}, (1, -1))", f"{x}.view_as({x})"),
            *(f"{x}.tensor_split(2, {axis})[0]", f"{x}.unfold({axis}, 2, 2)", f"{x}.sort()[0]"),
            *(f"torch.broadcast_tensors({x}, b.sum())[0]", f"torch.where({x} > 0, {x}, u)"),
            *(f"{x}.masked_fill({x} > 0, 1)", f"{x}.to({x}.dtype)", f"{x}.cumsum({axis})"),
            *(f"torch.cat([{x}, {x}], {axis})", f"{x}.sum({axis}, keepdim=True)", f"{x} ** 2"),
            *(f"{x}.max({axis})[0]", f"{x}.roll(1, {axis})", f"{x}.repeat(2, *[1] * {x}.ndim)"),
        ]
        return self.pick(
            [f"{x}[{self.index(x, shape)}]"] * 8
            + [self.pick(rarer)] * 4
            + [computed, computed, f"{computed}.transpose({axis}, {other})", f"{x}.contiguous()"]
            + [
                *(f"{x}.reshape(-1)", f"{x}.view(-1)", f"{x}.flatten()", f"{x}.contiguous()"),
                *(f"{x}.transpose({axis}, {other})", f"{x}.unsqueeze({axis})", f"{x}.squeeze()"),
                *(f"{x}.expand(2, *{x}.shape)", f"{x}.diagonal()", f"{x}.movedim({axis}, 0)"),
                *(f"{x}.split(2, {axis})[-1]", f"{x}.chunk(2, {axis})[0]", f"{x}.unbind()[0]"),
                *(f"{x}.narrow({axis}, {size // 2}, {size - size // 2})", f"list({x})[-1]"),
                *(f"{x}.unfold({axis}, 1, 2)", f"{x}.detach()", f"{x}.data", x, f"{x}.clone()"),
                *(f"{x} * u", f"{x} + 1", f"{x}.sum({axis})", f"{x}.flip({axis})", f"{x}.double()"),
            ]
        )

    def value(self, target):
        like = f"made({target}.shape, 5)"
        return self.pick(["0.5", "u", "u * 2", like, f"{like} * u", f"{target} * 2", "b.sum()"])

    def write(self, x, shape):
        part = f"{x}[{self.index(x, shape)}]"
        operator = self.pick(["+=", "*=", "-="])
        first, value = "0, torch.tensor([0])", self.value(x)
        rarer = [
            *(
                f"{x}.index_add_({first}, made({x}[:1].shape, 6) * u)",
                f"{x}.index_fill_({first}, 3)",
            ),
            *(f"{x}.scatter_(0, torch.zeros_like({x}[:1]).long(), {x}[-1:] * u)", f"{x}.neg_()"),
            *(f"{x}.clamp_(-0.1, 0.9)", f"{x}.add_({value}, alpha=2)", f"{x}.squeeze_()"),
            *(f"torch.mul({x}.detach(), 2, out={x})", f"{x}.cumsum_(0)", f"{x}.tril_()"),
            *(f"{x}.fill_diagonal_(4)", f"{x}.lerp_({x} * u, 0.5)", f"{x} /= u + 2"),
        ]
        statement = self.pick(
            [f"{part} = {self.value(part)}"] * 4
            + [f"{part} {operator} {self.value(part)}", f"{x} {operator} {self.value(x)}"] * 2
            + [f"{x}.copy_({self.value(x)})", f"{x}.fill_(u)", f"{x}.zero_()", f"{x}.relu_()"]
            + [self.pick(rarer)] * 3
            + [f"{x}.masked_fill_({x} < 0, 2.0)", f"{x}.unsqueeze_(0)", f"{x}.transpose_(0, -1)"]
        )
        return f"with torch.no_grad(): {statement}" if self.random.random() < 0.1 else statement


DIFFERS = "DIFFERS from torch"


def check_program(random):
    """Return why compat refused the program, or `None` if it gave torch's answers."""
    writer, real, ours = Writer(random), Interpreter("torch"), Interpreter("paddle")
    lines, names = [SETUP.format(writer.shape(), writer.shape())], ["a", "b"]
    real.run(lines[0])
    on_torch = lines.copy()
    for step in range(random.randint(2, 8)):
        x, is_new = random.choice(names), random.random() < 0.5
        shape = tuple(real.names[x].shape)
        line = f"v{step} = {writer.derived(x, shape)}" if is_new else writer.write(x, shape)
        # torch refuses some writes only once a view's graph is looked at, which also changes it.
        refresh = f"[x.grad_fn for x in ({', '.join(names)},)]"
        try:
            real.run(line)
            described([real.names[name] for name in names])
            real.run(refresh)
        except (RuntimeError, IndexError, TypeError, ValueError):
            real = Interpreter("torch")  # the failed statement may have written something
            real.run("\n".join(on_torch))
            continue
        lines.append(line)
        on_torch += [line, refresh]
        names += [f"v{step}"] * is_new
    everything = f"[{', '.join(names)}]"
    gradients = f"""
        total = sum((x * made(x.shape, 7 + i)).sum() for i, x in enumerate({everything}))
        torch.autograd.grad(total + (w.sum() + u) * 0, [w, u])
    """
    note = "\n".join(lines)
    try:
        ours.run(note)
    except (RuntimeError, compat.UnsupportedError) as error:
        return f"{error}"[:150]
    layouts = f"{everything}, [x.is_contiguous() for x in {everything}]"
    assert_same(described(ours.run(layouts)), described(real.run(layouts)), note)
    try:
        expected = described(real.run(gradients))
        if ".data" in note:  # which hides the overwriting from torch, and gives a wrong gradient
            real.run(note.replace(".data", ".detach()"))
            real.run(gradients)
    except RuntimeError:  # it needs a value that was overwritten
        return None
    try:
        assert_same(described(ours.run(gradients)), expected, note)
    except RuntimeError as error:
        return f"backward: {error}"[:150]
    return None


def outcomes_of(count, start=0):
    """Count the programs by outcome. One that differs is printed, and the rest still run."""
    found = Counter()

    @seed(start)
    @settings(
        max_examples=count, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(st.randoms(use_true_random=True))
    def check(random):
        try:
            found[check_program(random)] += 1
        except AssertionError as error:
            print(error, flush=True)
            found[DIFFERS] += 1

    check()
    return found


if __name__ == "__main__":
    outcomes = outcomes_of(*map(int, sys.argv[1:]))
    for reason, times in outcomes.most_common():
        print(f"{times:6} {reason or 'the same as torch'}")
    sys.exit(DIFFERS in outcomes)
