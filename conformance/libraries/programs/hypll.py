"""A convolutional network on the Poincaré ball, with learned curvature and Riemannian Adam."""

import torch
from hypll import nn as hnn
from hypll.manifolds.poincare_ball import Curvature, PoincareBall
from hypll.optim import RiemannianAdam
from hypll.tensors import TangentTensor

PINS = ["hypll==0.1.1"]
ADOPT = ["hypll"]


def training():
    torch.set_default_dtype(torch.float64)
    ball = PoincareBall(c=Curvature(requires_grad=True))
    body = hnn.HConvolution2d(3, 4, 3, manifold=ball), hnn.HReLU(ball)
    body += hnn.HMaxPool2d(2, manifold=ball, stride=2), hnn.HFlatten()
    model = torch.nn.Sequential(*body, hnn.HLinear(16, 3, manifold=ball))
    images, labels = 0.3 * torch.randn(4, 3, 6, 6), torch.randint(3, (4,))
    optimizer, losses = RiemannianAdam(model.parameters(), lr=0.01), []
    for _ in range(3):
        optimizer.zero_grad()
        points = ball.expmap(TangentTensor(data=images, man_dim=1, manifold=ball))
        losses.append(torch.nn.functional.cross_entropy(model(points).tensor, labels))
        losses[-1].backward()
        optimizer.step()
    return losses, model[-1].z.tensor, ball.c()
