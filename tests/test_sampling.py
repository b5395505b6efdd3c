"""Seeded draws against real torch's, and unseeded ones against their distributions."""

import contextlib
import copy
import pickle
import random

import numpy as np
import pytest
from scipy import stats

import compat
import compat.torch as ours
from compat._registry import overrides
from compat.torch._table import METHODS
from tests.helpers import dtype_of, native_torch, paddle_before, run_script, values

pytestmark = pytest.mark.old_paddle_may_refuse
FLOATS = ("float32", "float64", "float16", "bfloat16")
COMPLEX = ("complex64", "complex128")
WHOLE = ("int64", "int32", "int16", "uint8", "bool", *FLOATS)
SHAPES = [(), (0,), (1,), (3,), (15,), (16,), (17,), (4, 8), (2, 3, 7), (701,)]


class Real:
    """Spells a draw for real torch."""

    def __init__(self):
        self.torch = native_torch()

    def tensor(self, array, dtype):
        return self.torch.tensor(array).to(getattr(self.torch, dtype))

    def method(self, x, name, *args, **kwargs):
        return getattr(x, name)(*args, **kwargs)

    def transposed(self, x):
        return x.permute(*reversed(range(x.ndim))) if x.ndim else x


class Ours:
    torch = ours

    def tensor(self, array, dtype):
        return compat.asarray(np.array(array), dtype=dtype)

    def method(self, x, name, *args, **kwargs):
        return METHODS[name](x, *args, **kwargs)

    def transposed(self, x):
        return compat.permute_dims(x, tuple(reversed(range(x.ndim))))


def one_draw(side, seed, generator):
    """Make the draw that `seed` picks, and return its name and result."""
    torch, pick, rng = side.torch, random.Random(seed).choice, np.random.default_rng(seed)
    shape, by = pick(SHAPES), {"generator": generator}

    def dtype(names):
        return {"dtype": getattr(torch, pick(names))}

    def within(low, high, names=FLOATS[:2], shape=shape):
        return side.tensor(rng.uniform(low, high, shape), pick(names))

    def target(names):
        x = side.tensor(np.zeros(shape), pick(names))
        return pick([x, x, side.transposed(x), x[..., ::2] if x.ndim and len(x) else x])

    def fill(name, names, *args):
        return lambda: side.method(target(names), name, *args, **by)

    draws = {
        "rand": lambda: torch.rand(shape, **dtype(FLOATS + COMPLEX), **by),
        "randn": lambda: torch.randn(size=shape, **dtype(FLOATS + COMPLEX), **by),
        "rand into": lambda: torch.rand(shape, out=within(0, 1), **by),
        "randn into": lambda: torch.randn(shape, out=within(0, 1), **by),
        "randint": lambda: torch.randint(pick([2, 100]), shape, **dtype(WHOLE[:4]), **by),
        "wide randint": lambda: torch.randint(-7, pick([2**28 - 8, 2**28, 2**62]), shape, **by),
        "randperm": lambda: torch.randperm(
            pick([0, 1, 2, 99]), **dtype(["int32", "float32"]), **by
        ),
        "rand_like": lambda: torch.rand_like(target(FLOATS), **by),
        "randn_like": lambda: torch.randn_like(target(FLOATS), **dtype(FLOATS[:2]), **by),
        "randint_like": lambda: torch.randint_like(target(FLOATS), 3, 9, **by),
        "normal": lambda: torch.normal(2.0, 3.0, shape, **by),
        "normal of means": lambda: torch.normal(within(-1, 1, FLOATS), 0.5, **by),
        "normal of deviations": lambda: torch.normal(1.0, within(0, 2, FLOATS), **by),
        "bernoulli": lambda: torch.bernoulli(within(0, 1, FLOATS), **by),
        "multinomial": lambda: torch.multinomial(
            within(0, 1, shape=pick([(9,), (3, 500)])), pick([1, 6]), pick([True, False]), **by
        ),
        "one category": lambda: torch.multinomial(within(0, 1, FLOATS, (4, 3)), 1, **by),
        "poisson": lambda: torch.poisson(within(0, pick([3, 30, 3000])), **by),
        "binomial": lambda: torch.binomial(
            side.tensor(rng.integers(0, 200, shape), "float64"), within(0, 1, ["float64"]), **by
        ),
        "gamma": lambda: torch._standard_gamma(within(0.05, 4), **by),
        "dirichlet": lambda: torch._sample_dirichlet(within(0.05, 4, shape=(2, 3)), **by),
        "uniform_": fill("uniform_", FLOATS + COMPLEX, -0.3, 0.4),
        "normal_": fill("normal_", FLOATS + COMPLEX, 1.0, 2.0),
        "random_": fill("random_", WHOLE),
        "random_ below": fill("random_", WHOLE, 2),
        "random_ from": fill("random_", ["int64", "int16"], pick([-5, 5]), None),
        "bernoulli_": fill("bernoulli_", WHOLE, pick([0.0, 0.3, 1.0])),
        "exponential_": fill("exponential_", FLOATS, 2.0),
        "cauchy_": fill("cauchy_", FLOATS[:2], 1.0, 2.0),
        "log_normal_": fill("log_normal_", FLOATS, 0.5, 0.25),
        "geometric_": fill("geometric_", ["int64", *FLOATS], 0.3),
    }
    name = pick(list(draws))
    return name, draws[name]()


def assert_same_draws(seeds, generators=(None, None), reseed=lambda torch: None):
    sides, results = (Real(), Ours()), []
    for side, generator in zip(sides, generators, strict=True):
        reseed(side.torch)
        results.append([one_draw(side, seed, generator) for seed in seeds])
    for seed, (name, expected), (_, found) in zip(seeds, *results, strict=True):
        dtype, where = dtype_of(expected), f"draw {seed}: {name}"
        assert (dtype_of(found), tuple(found.shape)) == (dtype, expected.shape), where
        if expected.is_floating_point() or expected.is_complex():
            tolerance = 20 * compat.finfo(dtype).eps if dtype not in FLOATS[2:] else 2**-7
            wanted = compat.to_numpy(expected)
            np.testing.assert_allclose(
                compat.to_numpy(found), wanted, tolerance, tolerance, err_msg=where
            )
        else:
            assert values(found) == expected.tolist(), where


@pytest.fixture(autouse=True)
def _leave_no_seeding():
    with ours.random.fork_rng():
        yield


@pytest.fixture
def torch():
    torch = native_torch()
    if not torch.__version__ >= ours._names.VERSION:
        pytest.skip("older releases draw other numbers for 16 bits and for wide ranges")
    return torch


@pytest.mark.parametrize("mode", [contextlib.nullcontext, overrides.disabled])
def test_a_long_mixed_sequence_is_torchs(torch, mode):
    with mode():
        assert_same_draws(range(700), reseed=lambda torch: torch.manual_seed(11))


@pytest.mark.parametrize("seed", [0, -1, 2**40 + 5, 2**64 - 1])
def test_generators_give_torchs_numbers_and_exchange_states(torch, seed):
    real, own = torch.Generator().manual_seed(seed), ours.Generator().manual_seed(seed)
    assert own.initial_seed() == real.initial_seed()
    assert_same_draws(range(1000, 1060), (real, own))
    while not values(own.get_state())[5040]:  # until a second normal value is waiting
        torch.randn(1, generator=real), ours.randn(1, generator=own)
    to_real = torch.Generator().set_state(torch.tensor(values(own.get_state()), dtype=torch.uint8))
    assert_same_draws(range(40), (to_real, ours.Generator().set_state(real.get_state())))
    for duplicate in (pickle.loads(pickle.dumps(own)), copy.deepcopy(own), own.clone_state()):
        assert_same_draws(range(10), (real.clone_state(), duplicate))
    assert b"_ops" not in pickle.dumps(own)


def test_an_unseeded_generator_starts_where_torchs_does(torch):
    assert_same_draws(range(10), (torch.Generator(), ours.Generator()))


def test_a_large_draw_is_torchs(torch):
    torch.manual_seed(5)
    expected = torch.randn(301, 1001), torch.empty(200_001).bernoulli_(0.9), torch.rand(3)
    ours.manual_seed(5)
    found = ours.randn(301, 1001), METHODS["bernoulli_"](compat.empty(200_001), 0.9), ours.rand(3)
    for x, wanted in zip(found, expected, strict=True):
        np.testing.assert_allclose(compat.to_numpy(x), wanted.numpy(), atol=2e-6)


@pytest.mark.parametrize("seed", [ours.manual_seed, compat.manual_seed])
@pytest.mark.parametrize("api", [ours, compat])
def test_a_state_rewinds_the_draws(seed, api):
    seed(4)
    ours.randn(1)
    state, first = api.get_rng_state(), values(ours.randn(5))
    assert values(ours.randn(5)) != first
    seed(9)
    api.set_rng_state(state)
    assert values(ours.randn(5, generator=ours.default_generator)) == first
    assert ours.initial_seed() == 4


def test_fork_rng_undoes_its_block():
    expected = values(ours.rand(6, generator=ours.Generator().manual_seed(1)))
    ours.manual_seed(1)
    first = ours.rand(3)
    with ours.random.fork_rng(devices=[]):
        assert ours.seed() == ours.initial_seed() != 1
        ours.rand(3)
    assert values(first) + values(ours.rand(3)) == expected


def test_checkpoint_draws_the_same_mask_again():
    def masked(x):
        return x * ours.bernoulli(compat.full_like(x, 0.5))

    ours.manual_seed(2)
    x = compat.ones(50, requires_grad=True)
    y = compat.autograd.checkpoint(masked, x)
    state = values(ours.get_rng_state())
    compat.backward(compat.sum(y))
    assert values(x.grad) == values(y)
    assert values(ours.get_rng_state()) == state


@pytest.mark.parametrize("earlier", [compat.manual_seed, ours.manual_seed])
def test_the_frameworks_own_seed_wins_if_it_is_later(compat_backend, earlier):
    native = compat_backend.native

    def draws(seed):
        (native.manual_seed if compat_backend.name == "torch" else native.seed)(seed)
        return values(compat.nn.Linear(2, 1).weight), values(ours.rand(3))

    earlier(0)
    assert draws(1) == draws(1) != draws(2)


def test_loading_a_backend_keeps_a_later_native_seed(compat_backend):
    name = compat_backend.name
    code = f"""
        import compat
        compat.manual_seed(0)
        import {name} as native
        seed = native.{"manual_seed" if name == "torch" else "seed"}
        seed(123)
        first = compat.rand(3).tolist()
        seed(123)
        print(first == compat.rand(3).tolist())
    """
    assert run_script(code, env={"COMPAT_BACKEND": name}) == "True"


def test_a_state_loads_without_the_devices_it_was_saved_with():
    compat.manual_seed(1)
    state = compat.get_rng_state()
    first = values(compat.rand(3))
    released = {key: state[key] for key in ("backend", "weights", "cpu")}
    compat.set_rng_state({**released, "cards": {**state["cards"], "cuda:63": b"state"}})
    assert values(compat.rand(3)) == first


def full(value):
    return compat.full(4000, value, dtype="float32")


def filled(name, *args):
    return lambda **by: METHODS[name](full(0), *args, **by)


@pytest.mark.parametrize("generator", [lambda: None, lambda: compat.Generator(0)])
@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (filled("uniform_", -1, 3), stats.uniform(-1, 4)),
        (filled("normal_", 1, 2), stats.norm(1, 2)),
        (filled("exponential_", 4), stats.expon(0, 0.25)),
        (filled("cauchy_", 1, 2), stats.cauchy(1, 2)),
        (filled("log_normal_", 0, 0.5), stats.lognorm(0.5)),
        (filled("geometric_", 0.3), stats.geom(0.3)),
        (filled("bernoulli_", 0.3), stats.bernoulli(0.3)),
        (filled("random_", 2, 7), stats.randint(2, 7)),
        (lambda **by: ours.poisson(full(12), **by), stats.poisson(12)),
        (lambda **by: ours.binomial(full(30), full(0.8), **by), stats.binom(30, 0.8)),
        (lambda **by: ours._standard_gamma(full(0.7), **by), stats.gamma(0.7)),
        (
            lambda **by: ours.multinomial(compat.asarray([1.0, 2, 1, 0]), 4000, True, **by),
            stats.binom(2, 0.5),
        ),
        (
            lambda **by: ours.multinomial(compat.asarray([[1.0, 2, 1, 0]] * 4000), 1, **by),
            stats.binom(2, 0.5),
        ),
        (
            lambda **by: compat.imag(ours.randn(4000, dtype=ours.cfloat, **by)),
            stats.norm(0, 0.5**0.5),
        ),
    ],
)
def test_other_sources_follow_the_law(draw, law, generator):
    compat.manual_seed(0)
    sample = compat.to_numpy(draw(generator=generator())).ravel()
    points = law.ppf(np.linspace(0.02, 0.98, 25))
    assert np.abs((sample[:, None] <= points).mean(0) - law.cdf(points)).max() < 0.03


@pytest.mark.parametrize("seed", [compat.manual_seed, ours.manual_seed])
def test_extreme_parameters_end_at_once(seed):
    seed(0)
    edges = compat.asarray([0.0, 1.0, np.nan])
    np.testing.assert_equal(values(ours.binomial(full(5)[:3], edges)), [0, 5, np.nan])
    assert values(ours.poisson(compat.asarray([0.0, 1e12]))) == pytest.approx([0, 1e12], rel=1e-4)
    assert values(ours._standard_gamma(edges[:1])) == [compat.finfo("float32").smallest_normal]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ours.rand(2, dtype=ours.int64), "rand"),
        (lambda: ours.randn(-2, -3), "negative"),
        (lambda: ours.randn(), "sizes are missing"),
        (lambda: ours.randint(5, 5, (2,)), "must rise"),
        (lambda: ours.randint(0, 5, 2), "sequence"),
        (lambda: ours.randint(300, (2,), dtype=ours.uint8), "256 for uint8"),
        (lambda: ours.randperm(-1), "from 0"),
        (lambda: ours.normal(0.0, full(-1)), "std >= 0"),
        (lambda: ours.bernoulli(full(np.nan)), "from 0 to 1"),
        (lambda: ours.poisson(full(-1)), "rates"),
        (lambda: ours.multinomial(full(0), 1), "positive one"),
        (lambda: ours.multinomial(full(np.inf), 1), "finite"),
        (lambda: ours.multinomial(full(1), 4001), "replacement"),
        (filled("uniform_", 1, 0), "from <= to"),
        (filled("geometric_", 1), "between"),
        (lambda: ours.manual_seed(2**64), "seed"),
        (lambda: ours.set_rng_state(compat.zeros(5056, dtype="uint8")), "not a state"),
        (lambda: ours.set_rng_state(compat.zeros(3, dtype="uint8")), "5056 bytes"),
        (lambda: ours.rand(1, generator=7), "Generator"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(RuntimeError, match=message):
        mistake()


def noisy(x):
    return compat.nn.functional.dropout(x), x + ours.randn_like(x)


@pytest.mark.parametrize("full_graph", [True, False])
def test_a_traced_draw_is_not_frozen(compat_backend, full_graph):
    if paddle_before(3, 3):
        pytest.xfail("tracing is for Paddle 3.3 and later")
    if compat_backend.name != "paddle":
        pytest.skip("torch's compiler has its own generator")
    ours.manual_seed(0)
    jit = compat_backend.native.jit

    def forward(x):
        return draw(x)

    def draw(x):
        return noisy(x)

    if full_graph:
        jit.not_to_static(draw)  # traced all the same, but its source is not rewritten
    traced = jit.to_static(forward, full_graph=full_graph, backend=None)
    for draws in zip(*[traced(compat.ones((2, 64))) for _ in range(3)], strict=True):
        assert len({str(values(x)) for x in draws}) == 3
