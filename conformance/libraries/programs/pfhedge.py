"""Finance: learning to hedge an option with costs, Heston paths, and Greeks by autograd."""

import torch
from pfhedge import instruments, nn

from ._common import weights

PINS = ["pfhedge==0.23.0"]
ADOPT = ["pfhedge"]
NEEDS = ["tqdm"]
HIGHER_ORDER = True


def deep_hedging():
    option = instruments.EuropeanOption(instruments.BrownianStock(cost=1e-3), maturity=5 / 250)
    inputs = ["log_moneyness", "time_to_maturity", "volatility", "prev_hedge"]
    hedger = nn.Hedger(nn.MultiLayerPerceptron(n_layers=2, n_units=8), inputs)
    losses = hedger.fit(option, n_epochs=3, n_paths=32, verbose=False)
    return losses, weights(hedger), hedger.price(option, n_paths=32)


def heston():
    stock = instruments.HestonStock()
    stock.simulate(n_paths=4, time_horizon=10 / 250)
    return stock.spot, stock.variance


def greeks():
    model, point = nn.BSLookbackOption(), torch.tensor([[-0.05], [0.02], [0.1], [0.2]])
    return model.price(*point), model.delta(*point), model.gamma(*point), model.vega(*point)
