"""Differentiable optimizers: meta-learning through Adam, a functional model, implicit gradients."""

import functorch
import torch
import torchopt
from torch import nn

from ._common import through, with_gradients

PINS = ["torchopt==0.7.3"]
ADOPT = ["torchopt"]
NEEDS = ["graphviz", "optree"]
HIGHER_ORDER = True


def _problem():
    return nn.Sequential(nn.Linear(3, 8), nn.Tanh(), nn.Linear(8, 1)), torch.randn(6, 3)


def meta_learning():
    (model, x), scale = _problem(), torch.tensor(2.0, requires_grad=True)
    inner, start = torchopt.MetaAdam(model, lr=0.1), torchopt.extract_state_dict(model)
    for _ in range(3):
        inner.step((model(x) - scale).square().mean())
    outer = model(x).square().mean()
    torchopt.recover_state_dict(model, start)
    return with_gradients(outer, scale, model)


def functional():
    model, x = _problem()
    function, parameters = functorch.make_functional(model)
    optimizer = torchopt.FuncOptimizer(torchopt.rmsprop(0.01))
    for _ in range(3):
        parameters = optimizer.step(function(parameters, x).square().mean(), parameters)
    return parameters


def implicit():
    x = torch.randn(6, 3)

    def objective(weight, decay):
        return (x @ weight - 1).square().sum() + decay * weight.square().sum()

    @torchopt.diff.implicit.custom_root(functorch.grad(objective), argnums=1)
    def ridge(weight, decay):
        return torch.linalg.solve(x.T @ x + decay * torch.eye(3), x.sum(0))

    return through(lambda decay: ridge(torch.zeros(3), decay), torch.tensor(0.5))
