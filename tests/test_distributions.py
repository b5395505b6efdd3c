"""Distributions, transforms and divergences, against real torch and SciPy."""

import itertools
import math

import numpy as np
import pytest
from scipy import special, stats

import compat
import compat.torch as ours
from tests.helpers import current_torch, dtype_of, leaf, native_torch, paddle_before, values

pytestmark = pytest.mark.old_paddle_may_refuse
D = ours.distributions
LOC, LOW, HIGH = [[-0.5], [1.0]], [0.3, 1.5, 2.5], [[4.5], [9.0]]
CHANCES, WEIGHTS = [0.1, 0.5, 0.8], [[1.0, 2.0, 0.5], [0.2, 0.1, 3.0]]
VECTORS, FACTOR = [[[0.5, -1.0]], [[2.0, 0.0]]], [[[1.0, 0.0], [0.4, 2.0]]] * 3


def gram(torch, x):
    return torch.matmul(x, torch.transpose(x, -1, -2))


# Each case builds a distribution from a namespace, and a function that makes a parameter.
CASES = {
    **{
        name: lambda T, p, name=name: getattr(T.distributions, name)(p(LOC), p(LOW))
        for name in ("Normal", "Laplace", "Cauchy", "Gumbel", "LogNormal", "LogisticNormal")
    },
    **{
        name: lambda T, p, name=name: getattr(T.distributions, name)(p(LOW), p(HIGH))
        for name in "Gamma Beta Uniform Pareto Weibull FisherSnedecor Kumaraswamy".split()
    },
    **{
        name: lambda T, p, name=name: getattr(T.distributions, name)(p(LOW))
        for name in ("Exponential", "Chi2", "HalfNormal", "HalfCauchy", "Poisson", "Dirichlet")
    },
    **{
        f"{name} by {key}": lambda T, p, name=name, key=key, first=first, given=given: getattr(
            T.distributions, name
        )(*[p(x) if isinstance(x, float) else x for x in first], **{key: p(given)})
        for key in ("probs", "logits")
        for name, first, given in [
            ("Bernoulli", (), CHANCES),
            ("Geometric", (), CHANCES),
            ("Binomial", (30,), CHANCES),
            ("NegativeBinomial", (3.5,), CHANCES),
            ("RelaxedBernoulli", (0.9,), CHANCES),
            ("Categorical", (), WEIGHTS),
            ("OneHotCategorical", (), WEIGHTS),
            ("OneHotCategoricalStraightThrough", (), WEIGHTS),
            ("Multinomial", (7,), WEIGHTS),
            ("RelaxedOneHotCategorical", (0.7,), WEIGHTS),
        ]
    },
    "ContinuousBernoulli": lambda T, p: T.distributions.ContinuousBernoulli(p([0.1, 0.49, 0.8])),
    "VonMises": lambda T, p: T.distributions.VonMises(p(LOC), p(LOW)),
    "InverseGamma": lambda T, p: T.distributions.InverseGamma(p(LOW), p(HIGH)),
    "StudentT": lambda T, p: T.distributions.StudentT(p(LOW), p(LOC), 2),
    "MultivariateNormal by factor": lambda T, p: T.distributions.MultivariateNormal(
        p(VECTORS), scale_tril=T.tril(p(FACTOR))
    ),
    "MultivariateNormal by covariance": lambda T, p: T.distributions.MultivariateNormal(
        p(VECTORS), gram(T, p(FACTOR[0]))
    ),
    "MultivariateNormal by precision": lambda T, p: T.distributions.MultivariateNormal(
        p(VECTORS[0][0]), precision_matrix=gram(T, p(FACTOR))
    ),
    "LowRankMultivariateNormal": lambda T, p: T.distributions.LowRankMultivariateNormal(
        p(VECTORS), p([LOC] * 3), p(LOW[:2])
    ),
    "LKJCholesky": lambda T, p: T.distributions.LKJCholesky(4, p(LOW)),
    "Wishart": lambda T, p: T.distributions.Wishart(p(HIGH), gram(T, p(FACTOR))),
    "Independent": lambda T, p: T.distributions.Independent(CASES["Normal"](T, p), 1),
    "mixture": lambda T, p: T.distributions.MixtureSameFamily(
        T.distributions.Categorical(p(WEIGHTS)), CASES["Normal"](T, p)
    ),
    "mixture of vectors": lambda T, p: T.distributions.MixtureSameFamily(
        T.distributions.Categorical(p(WEIGHTS)), CASES["MultivariateNormal by factor"](T, p)
    ),
    "squashed": lambda T, p: T.distributions.TransformedDistribution(
        T.distributions.Normal(p(0.1), p(0.5)),
        [T.distributions.TanhTransform(), T.distributions.AffineTransform(p(LOC), -p(LOW))],
    ),
}
# torch approximates the derivative of a gamma draw, to about three digits.
BY_QUANTILE = "Gamma Beta Chi2 Dirichlet FisherSnedecor StudentT InverseGamma Wishart".split()


@pytest.fixture(autouse=True)
def _leave_no_seeding():
    with ours.random.fork_rng():
        yield


class Side:
    """Runs a case on one namespace, and keeps what it observes."""

    def __init__(self, torch, dtype="float64"):
        self.torch, self.dtype, self.parameters, self.seen = torch, dtype, [], {}
        torch.manual_seed(0)

    def parameter(self, numbers):
        dtype = getattr(self.torch, self.dtype)
        self.parameters.append(self.torch.tensor(numbers, dtype=dtype, requires_grad=True))
        return self.parameters[-1]

    def observe(self, name, compute):
        try:
            x = compute()
        except NotImplementedError:
            return None
        self.seen[name] = x
        if compat.is_tensor(x) and compat.requires_grad(x) and np.isfinite(values(x)).all():
            loss = compat.sum(compat.sin(x))
            found = compat.grad(loss, self.parameters, retain_graph=True, allow_unused=True)
            for position, gradient in enumerate(found):
                zeros = compat.zeros_like(self.parameters[position])
                self.seen[f"gradient {position} of {name}"] = (
                    zeros if gradient is None else gradient
                )
        return x


def assert_as_torch(program, dtype="float64", tolerance=lambda name: 1e-7):
    sides = []
    for torch in (native_torch(), ours):
        sides.append(Side(torch, dtype))
        program(sides[-1], torch, sides[-1].parameter)
    assert sides[0].seen
    for name, expected in sides[0].seen.items():
        if name not in sides[1].seen and name.startswith("gradient"):
            assert not expected.any(), name
            continue
        found = sides[1].seen[name]
        if compat.is_tensor(expected):
            assert (dtype_of(found), tuple(found.shape)) == (dtype_of(expected), expected.shape), (
                name
            )
            close = tolerance(name)
            np.testing.assert_allclose(values(found), values(expected), close, close, err_msg=name)
        else:
            assert found == expected, name


def describe(side, d, prefix=""):
    def observe(name, compute):
        return side.observe(prefix + name, compute)

    for name in ("batch_shape", "event_shape", "has_rsample", "has_enumerate_support"):
        observe(name, lambda name=name: getattr(d, name))
    for name in ("mean", "mode", "variance", "stddev", *d.arg_constraints):
        observe(name, lambda name=name: getattr(d, name))
    x = observe("sample", lambda: d.sample((4, 2)))
    observe("one sample", d.sample)
    # With its corrections, a Wishart draw on torch cannot be differentiated.
    once = {"max_try_correction": 0} if type(d).__name__ == "Wishart" else {}
    observe("rsample", lambda: d.rsample((20,), **once))
    observe("support", lambda: d.support.check(x))
    observe("log_prob", lambda: d.log_prob(x))
    observe("entropy", d.entropy)
    observe("enumerate_support", d.enumerate_support)
    if not d.event_shape:
        if "Gamma" not in [cls.__name__ for cls in type(getattr(d, "base_dist", d)).__mro__]:
            observe("cdf", lambda: d.cdf(x))
        observe("icdf", lambda: d.icdf(side.torch.full_like(x, 0.3)))


@pytest.mark.parametrize("case", CASES)
def test_a_distribution_is_torchs(case):
    def program(side, torch, parameter):
        d = CASES[case](torch, parameter)
        describe(side, d)
        if case == "Kumaraswamy":
            del side.seen["mode"]  # torch's is always NaN
        wider = d.expand((2, *d.batch_shape))
        x = side.observe("expanded sample", wider.sample)
        side.observe("expanded log_prob", lambda: wider.log_prob(x))
        side.observe("expanded mean", lambda: wider.mean)

    def tolerance(name):
        return 1e-2 if case in BY_QUANTILE and name.endswith("of rsample") else 1e-6

    assert_as_torch(program, tolerance=tolerance)


@pytest.mark.parametrize("case", ["Normal", "Beta", "Categorical by logits", "Gumbel", "mixture"])
def test_float32_is_torchs_too(case):
    def program(side, torch, parameter):
        describe(side, CASES[case](torch, parameter))

    assert_as_torch(program, "float32", lambda name: 1e-2 if "of rsample" in name else 2e-4)


def test_the_generalized_pareto_is_torchs():
    def program(side, torch, p):
        describe(side, torch.distributions.GeneralizedPareto(p(LOC), p(2.0), p([-0.7, 0.0, 0.4])))

    current_torch()
    assert_as_torch(program, "float32", lambda name: 2e-4)  # torch's takes no other dtype


def test_the_divergence_of_wisharts_is_the_mean_log_ratio():
    given = (4.5, np.array([[1.0, 0.4], [0.4, 2.0]])), (6.0, np.eye(2))
    p, q = (stats.wishart(*parameters) for parameters in given)
    draws = p.rvs(2000, np.random.default_rng(0)).T
    found = D.kl_divergence(*[D.Wishart(df, ours.tensor(scale)) for df, scale in given])
    assert values(found) == pytest.approx(np.mean(p.logpdf(draws) - q.logpdf(draws)), abs=0.1)


def test_divergences_are_torchs():
    def program(side, torch, parameter):
        def nudged(numbers):
            return parameter((np.array(numbers) * 1.1).tolist())

        names = [name for name in CASES if " by " not in name or "logits" not in name]
        names.remove("Wishart")  # torch's is wrong, even negative
        left = {name: CASES[name](torch, parameter) for name in names}
        right = {name: CASES[name](torch, nudged) for name in names}
        left["narrow"] = torch.distributions.Uniform(parameter([0.1, 0.5, 0.6]), parameter(0.9))
        right["wide"] = torch.distributions.Uniform(parameter([-1.0, -0.1, 0.7]), parameter(10.0))
        side.parameters.clear()
        for (a, p), (b, q) in itertools.product(left.items(), right.items()):
            try:
                divergence = torch.distributions.kl_divergence(p, q)
            except (NotImplementedError, RuntimeError, ValueError, IndexError):  # or a misfit
                continue
            if np.isinf(values(divergence)).all():  # torch gives these the shape of p alone
                divergence = "infinite"
            side.seen[f"{a} to {b}"] = divergence

    assert_as_torch(program)


TRANSFORMS = {
    **{
        name: lambda D, p, name=name: getattr(D, f"{name}Transform")()
        for name in "Exp Sigmoid Softplus Tanh Abs Softmax StickBreaking CorrCholesky".split()
    },
    "LowerCholesky": lambda D, p: D.LowerCholeskyTransform(),
    "PositiveDefinite": lambda D, p: D.PositiveDefiniteTransform(),
    "Affine": lambda D, p: D.AffineTransform(p(LOW), -2.0, event_dim=1),
    "Power": lambda D, p: D.ComposeTransform([D.ExpTransform(), D.PowerTransform(p(LOW))]),
    "Reshape": lambda D, p: D.ReshapeTransform((3, 3), (9,)),
    "Independent": lambda D, p: D.IndependentTransform(D.SigmoidTransform(), 2),
    "Cat": lambda D, p: D.CatTransform([D.ExpTransform(), D.TanhTransform()], -1, [2, 1]),
    "Stack": lambda D, p: D.StackTransform([D.ExpTransform(), D.TanhTransform()], 0),
    "cdf": lambda D, p: D.CumulativeDistributionTransform(D.Normal(p(0.5), p(LOW))),
    "interval": lambda D, p: D.biject_to(D.constraints.interval(p(-1.0), p(LOW))),
    "less_than": lambda D, p: D.transform_to(D.constraints.less_than(2.0)),
    "real_vector": lambda D, p: D.biject_to(D.constraints.real_vector),
    "mixed ranks": lambda D, p: D.ComposeTransform(
        [D.AffineTransform(1, p(LOW)), D.StickBreakingTransform(), D.ExpTransform().inv]
    ),
}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_a_transform_is_torchs(name):
    def program(side, torch, parameter):
        t = TRANSFORMS[name](torch.distributions, parameter)
        x = parameter(np.random.default_rng(0).uniform(-1, 1, (2, 3, 3)).tolist())
        y = side.observe("forward", lambda: t(x))
        side.observe("inverse", lambda: t.inv(y))
        side.observe("jacobian", lambda: t.log_abs_det_jacobian(x, y))
        side.observe("inverse jacobian", lambda: t.inv.log_abs_det_jacobian(y, x))
        side.observe("codomain", lambda: (t.codomain.event_dim, values(t.codomain.check(y))))
        side.observe("shapes", lambda: (*t.forward_shape(x.shape), *t.inverse_shape(y.shape)))
        side.observe("kind", lambda: (t.domain.event_dim, t.bijective, t == t.inv.inv))

    assert_as_torch(program)


def test_a_cached_transform_inverts_what_has_rounded():
    x, squash = compat.asarray([30.0]), D.TanhTransform().with_cache()
    assert squash.inv(squash(x)) is x
    assert values(D.TanhTransform().inv(squash(x))) == [math.inf]


@pytest.mark.parametrize("alpha", [0.02, 0.3, 1.0, 7.5, 300.0, 5000.0])
def test_a_draws_gradient_keeps_its_quantile(alpha):
    def slope(quantile):
        step = 1e-5 * min(alpha, alpha**0.5)
        return (quantile(alpha + step) - quantile(alpha - step)) / (2 * step)

    levels = np.array([1e-3, 0.1, 0.5, 0.6, 0.9, 0.999])
    full, x = leaf([alpha] * 6), leaf(special.gammaincinv(alpha, levels))
    expected = slope(lambda a: special.gammaincinv(a, levels))
    np.testing.assert_allclose(values(ours._standard_gamma_grad(full, x)), expected, 1e-4)
    for beta in (0.6, 20.0):
        x = special.betaincinv(alpha, beta, levels)
        found = values(ours._dirichlet_grad(leaf(x), full, full + beta)) * (1 - x)
        expected = slope(lambda a, beta=beta: special.betaincinv(a, beta, levels))
        np.testing.assert_allclose(found, expected, 1e-3, 1e-11 * x.min())


def test_kumaraswamys_mode_is_the_peak_of_its_density():
    d, grid = D.Kumaraswamy(leaf(2.0), 5.0), np.linspace(0.001, 0.999, 999)
    peak = grid[np.argmax(values(d.log_prob(leaf(grid))))]
    assert values(d.mode) == pytest.approx(peak, abs=1e-3)


def test_the_flat_continuous_bernoulli_is_uniform():
    d = D.ContinuousBernoulli(leaf(0.5))
    found = d.mean, d.variance, d.entropy(), d.cdf(leaf(0.3)), d.icdf(leaf(0.3))
    assert [values(x) for x in found] == pytest.approx([0.5, 1 / 12, 0, 0.3, 0.3], abs=1e-7)


def test_the_gamma_cdf_is_scipys():
    found = D.Gamma(compat.asarray(LOW, dtype="float64"), 2.0).cdf(leaf(HIGH))
    np.testing.assert_allclose(values(found), stats.gamma(LOW, scale=0.5).cdf(HIGH))


def test_masked_categories_at_a_real_size():
    if paddle_before(3, 3):
        pytest.xfail("compat.torch is for Paddle 3.3 and later")
    logits = compat.concat([compat.zeros((8, 40_000)), compat.full((8, 10_000), -math.inf)], axis=1)
    d = D.Categorical(logits=compat.set_requires_grad(logits))
    x = d.sample((300,))
    assert 39_000 < int(compat.max(x)) < 40_000
    np.testing.assert_allclose(values(d.entropy()), math.log(40_000), 1e-4)
    assert values(D.kl_divergence(d, d)) == [0] * 8
    (gradient,) = compat.grad(compat.sum(d.log_prob(x)) + compat.sum(d.entropy()), [logits])
    assert compat.all(compat.isfinite(gradient))


class Wait(D.ExponentialFamily):
    """An exponential distribution, as a third party would write it."""

    arg_constraints = {"rate": D.constraints.positive}  # noqa: RUF012
    _mean_carrier_measure = 0

    def __init__(self, rate):
        self.rate = rate
        super().__init__(rate.shape)

    @property
    def _natural_params(self):
        return (-self.rate,)

    def _log_normalizer(self, x):
        return -compat.log(-x)


def test_a_third_party_family_gets_checks_entropy_and_divergence():
    np.testing.assert_allclose(values(Wait(leaf(LOW)).entropy()), 1 - np.log(LOW))
    rate = leaf(2.0)
    divergence = D.kl_divergence(Wait(rate), Wait(leaf(3.0)))
    assert float(divergence.detach()) == pytest.approx(math.log(2 / 3) + 3 / 2 - 1)
    assert float(compat.grad(divergence, [rate])[0]) == pytest.approx(1 / 2 - 3 / 4)
    with pytest.raises(ValueError, match="rate of Wait"):
        Wait(leaf(-1.0))


def test_a_subclass_expands_and_registers_as_in_torch():
    class Unit(D.Normal):
        def __init__(self, loc):
            super().__init__(loc, 1.0)

    class Expanding(Unit):
        def __init__(self, loc):
            super().__init__(loc)

        def expand(self, batch_shape, _instance=None):
            return super().expand(batch_shape, self._get_checked_instance(Expanding, _instance))

    with pytest.raises(NotImplementedError, match="its own expand"):
        Unit(0.0).expand((2,))
    assert values(Expanding(3.0).expand((2,)).loc) == [3, 3]
    assert float(D.kl_divergence(Unit(0.0), Unit(2.0))) == 2
    D.register_kl(Unit, D.Normal)(lambda p, q: "registered")
    assert D.kl_divergence(Expanding(0.0), Unit(2.0)) == "registered"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: D.Normal(0.0, -1.0), r"scale of Normal .* GreaterThan\(lower_bound=0.0\)"),
        (lambda: D.Normal(math.nan, 1.0), "loc"),
        (lambda: D.Normal([0.0], 1.0), "tensor or a number"),
        (lambda: D.Uniform(1.0, 0.0), "low"),
        (lambda: D.Bernoulli(0.5, 0.5), "either probs or logits"),
        (lambda: D.Categorical(leaf([0.0, 0.0])), "Simplex"),
        (lambda: D.Categorical(leaf(1.0)), "last axis"),
        (lambda: D.Categorical(leaf(WEIGHTS), None, False).log_prob(leaf(3.0)), "upper_bound=2"),
        (lambda: D.Poisson(2.0).log_prob(leaf(0.5)), "support"),
        (lambda: D.Dirichlet(leaf(LOW)).log_prob(leaf([0.5, 0.5])), "event shape"),
        (lambda: D.MultivariateNormal(leaf([0, 0]), leaf([[1, 2], [2, 1]])), "PositiveDefinite"),
        (lambda: D.MultivariateNormal(leaf([0, 0]), leaf([[1]])), "does not fit"),
        (lambda: D.Independent(D.Normal(0.0, 1.0), 1), "axes"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
