"""A physics-informed network for Poisson's equation, trained with Adam and then L-BFGS."""

import os

import numpy as np
import torch

os.environ["DDE_BACKEND"] = "pytorch"

import deepxde as dde

PINS = ["deepxde==1.15.0"]
ADOPT = ["deepxde"]
NEEDS = ["matplotlib", "scikit-learn", "scikit-optimize", "scipy"]
HIGHER_ORDER = True


def poisson():
    dde.config.set_default_float("float64")
    line = dde.geometry.Interval(-1, 1)
    ends = dde.icbc.DirichletBC(line, lambda x: 0, lambda x, on_boundary: on_boundary)
    data = dde.data.PDE(line, lambda x, y: dde.grad.hessian(y, x) + torch.sin(3 * x), ends, 16, 2)
    model = dde.Model(data, dde.nn.FNN([1, 8, 8, 1], "tanh", "Glorot uniform"))
    model.compile("adam", lr=0.01)
    model.train(iterations=5)
    dde.optimizers.set_LBFGS_options(maxiter=10)
    # That call leaves 1,000 iterations in a step, over which rounding decides the path.
    dde.optimizers.LBFGS_options.update(iter_per_step=10, fun_per_step=12)
    model.compile("L-BFGS")
    history, _ = model.train()
    return history.loss_train, model.predict(np.linspace(-1, 1, 5)[:, None])
