"""Riemannian Adam on a sphere, a Stiefel manifold and a Poincaré ball."""

from functools import partial

import geoopt
import torch

PINS = ["geoopt==0.5.1"]
ADOPT = ["geoopt"]
NEEDS = ["scipy"]


def _descend(make):
    manifold, target = make(), torch.randn(4, 3)
    point = geoopt.ManifoldParameter(manifold.projx(0.2 * torch.randn(4, 3)), manifold=manifold)
    optimizer = geoopt.optim.RiemannianAdam([point], lr=0.05)
    for _ in range(4):
        optimizer.zero_grad()
        (point - target).square().sum().backward()
        optimizer.step()
    return point.detach(), point.grad, manifold.check_point_on_manifold(point)


PROGRAMS = {
    name: partial(_descend, getattr(geoopt, name)) for name in ("Sphere", "Stiefel", "PoincareBall")
}
