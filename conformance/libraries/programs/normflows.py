"""Training Glow on images, and spline and residual flows on points; then sampling."""

import normflows as nf
import torch

from ._common import trained

PINS = ["normflows==1.7.3"]
ADOPT = ["normflows"]
HIGHER_ORDER = True


def _fit(model, data):
    return trained(model, lambda: model.forward_kld(data), lr=1e-3), model.sample(3)


def glow():
    flows = [nf.flows.GlowBlock(4, 8), nf.flows.GlowBlock(4, 8), nf.flows.Squeeze()]
    model = nf.NormalizingFlow(nf.distributions.DiagGaussian((4, 2, 2)), flows)
    return _fit(model, torch.randn(6, 1, 4, 4))


def splines():
    flows = [nf.flows.AutoregressiveRationalQuadraticSpline(2, 1, 8), nf.flows.LULinearPermute(2)]
    return _fit(nf.NormalizingFlow(nf.distributions.DiagGaussian(2), flows), torch.randn(8, 2))


def residual():
    net = nf.nets.LipschitzMLP([2, 8, 2], init_zeros=False, lipschitz_const=0.9)
    flows = [nf.flows.Residual(net, reduce_memory=True), nf.flows.ActNorm(2)]
    return _fit(nf.NormalizingFlow(nf.distributions.DiagGaussian(2), flows), torch.randn(8, 2))
