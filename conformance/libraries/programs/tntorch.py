"""Tensor networks: compressing to a tensor train, arithmetic on it, and fitting one."""

import tntorch as tn
import torch

PINS = ["tntorch==1.1.2"]
ADOPT = ["tntorch"]
NEEDS = ["scipy"]


def compression():
    train = tn.Tensor(torch.randn(5, 6, 7), ranks_tt=3)
    squared = tn.round_tt(train * train + train, rmax=4)
    return train.torch(), squared.torch(), tn.mean(train), tn.var(train), train[1, :, 2:4].torch()


def fitting():
    target, train = tn.randn(4, 5, 6, ranks_tt=2), tn.randn(4, 5, 6, ranks_tt=2, requires_grad=True)
    tn.optimize(train, lambda t: tn.relative_error(target, t), max_iter=4, verbose=False)
    return train.torch()
