"""Probabilistic programs: variational inference, an enumerated mixture, Hamiltonian sampling."""

import pyro
import pyro.distributions as dist
import torch
from pyro import infer
from pyro.infer.autoguide import AutoDelta, AutoNormal

PINS = ["pyro-ppl==1.9.2"]
ADOPT = ["pyro"]
NEEDS = ["opt-einsum", "pyro-api", "tqdm"]


def _regression(x, y):
    weight = pyro.sample("weight", dist.Normal(torch.zeros(3), 1.0).to_event(1))
    noise = pyro.sample("noise", dist.LogNormal(0.0, 1.0))
    with pyro.plate("data", len(x)):
        pyro.sample("y", dist.Normal(x @ weight, noise), obs=y)


@infer.config_enumerate
def _mixture(data):
    shares = pyro.sample("shares", dist.Dirichlet(torch.ones(2)))
    with pyro.plate("components", 2):
        means = pyro.sample("means", dist.Normal(0.0, 3.0))
    with pyro.plate("data", len(data)):
        chosen = pyro.sample("chosen", dist.Categorical(shares))
        pyro.sample("seen", dist.Normal(means[chosen], 1.0), obs=data)


def _fit(model, guide, loss, *data):
    pyro.clear_param_store()
    fitting = infer.SVI(model, guide, pyro.optim.Adam({"lr": 0.05}), loss)
    return [fitting.step(*data) for _ in range(4)], dict(pyro.get_param_store().items())


def variational():
    data = torch.randn(10, 3), torch.randn(10)
    return _fit(_regression, AutoNormal(_regression), infer.Trace_ELBO(), *data)


def enumerated():
    guide = AutoDelta(pyro.poutine.block(_mixture, hide=["chosen"]))
    return _fit(_mixture, guide, infer.TraceEnum_ELBO(max_plate_nesting=1), torch.randn(12))


def hamiltonian():
    kernel = infer.HMC(_regression, step_size=0.05, num_steps=3, adapt_step_size=False)
    chain = infer.MCMC(kernel, num_samples=4, warmup_steps=2, disable_progbar=True)
    chain.run(torch.randn(10, 3), torch.randn(10))
    return chain.get_samples()
