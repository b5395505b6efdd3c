"""Exact and variational Gaussian processes: training steps and predictions."""

import gpytorch
import torch
from gpytorch import kernels, likelihoods, variational

from ._common import with_gradients

PINS = ["gpytorch==1.15.2", "linear_operator==0.6.1"]
ADOPT = ["gpytorch", "linear_operator"]
NEEDS = ["scipy", "scikit-learn", "mpmath"]


class Prior:
    def set_kernel(self, kernel):
        self.mean, self.kernel = gpytorch.means.ConstantMean(), kernels.ScaleKernel(kernel)

    def forward(self, x):
        return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))


class Exact(Prior, gpytorch.models.ExactGP):
    pass


class Sparse(Prior, gpytorch.models.ApproximateGP):
    def __init__(self, points):
        posterior = variational.CholeskyVariationalDistribution(len(points))
        super().__init__(variational.VariationalStrategy(self, points, posterior))


def regression():
    x, y = torch.rand(12, 2), torch.randn(12)
    model = Exact(x, y, likelihoods.GaussianLikelihood())
    model.set_kernel(kernels.RBFKernel(ard_num_dims=2))
    evidence = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(3):
        optimizer.zero_grad()
        (-evidence(model(x), y)).backward()
        optimizer.step()
    model.eval()
    with torch.no_grad():
        predicted = model.likelihood(model(torch.rand(4, 2)))
    return dict(model.named_parameters()), predicted.mean, predicted.variance


def classification():
    model = Sparse(torch.randn(4, 2))
    model.set_kernel(kernels.MaternKernel())
    bound = gpytorch.mlls.VariationalELBO(likelihoods.BernoulliLikelihood(), model, num_data=10)
    return with_gradients(bound(model(torch.randn(10, 2)), torch.rand(10).round()), model)
