"""Model predictive control of a pendulum by path integrals: plain, smooth and with kernels."""

from functools import partial

import pytorch_mppi
import torch

PINS = ["pytorch_mppi==0.9.1", "arm_pytorch_utilities==0.5.0", "pytorch-seed==0.2.0"]
ADOPT = ["pytorch_mppi", "arm_pytorch_utilities", "pytorch_seed"]
NEEDS = ["matplotlib", "scipy"]


def _dynamics(state, torque):
    speed = state[..., 1] + 0.05 * (15 * torch.sin(state[..., 0]) + 3 * torque[..., 0])
    return torch.stack([state[..., 0] + 0.05 * speed, speed], -1)


def _cost(state, torque):
    return state[..., 0] ** 2 + 0.1 * state[..., 1] ** 2


def _control(name):
    limit, noise = torch.tensor([2.0]).double(), torch.eye(1).double()
    options = {"num_samples": 40, "horizon": 8, "u_min": -limit, "u_max": limit}
    controller = getattr(pytorch_mppi, name)(_dynamics, _cost, 2, noise, **options)
    states = [torch.tensor([1.0, 0.0]).double()]
    for _ in range(4):
        states.append(_dynamics(states[-1], controller.command(states[-1])))
    return states


PROGRAMS = {name: partial(_control, name) for name in ("MPPI", "SMPPI", "KMPPI")}
