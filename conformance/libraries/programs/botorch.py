"""Bayesian optimization: fitting a Gaussian process, and maximizing an acquisition function."""

import torch
from botorch.acquisition import LogExpectedImprovement, qLogExpectedImprovement
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.optim import optimize_acqf
from gpytorch.mlls import ExactMarginalLogLikelihood

from ._common import through

PINS = ["botorch==0.18.1", "gpytorch==1.15.2", "linear_operator==0.6.1", "pyro-ppl==1.9.2"]
ADOPT = ["botorch", "gpytorch", "linear_operator", "pyro"]
NEEDS = ["mpmath", "multipledispatch", "pyre-extensions", "pyro-api", "scikit-learn", "scipy"]


def _fitted():
    x = torch.rand(10, 2, dtype=torch.float64)
    y = torch.sin(5 * x).sum(-1, keepdim=True)
    model = SingleTaskGP(x, y)
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    return model, y.max()


def analytic():
    value = LogExpectedImprovement(*_fitted())
    return through(lambda x: value(x), torch.rand(4, 1, 2, dtype=torch.float64))


def monte_carlo():
    bounds = torch.tensor([[0.0, 0.0], [1.0, 1.0]], dtype=torch.float64)
    value = qLogExpectedImprovement(*_fitted())
    return optimize_acqf(value, bounds, q=2, num_restarts=2, raw_samples=16, options={"maxiter": 3})
