"""Fitting a Gaussian mixture, a hidden Markov model and a Markov chain."""

import torch
from pomegranate.distributions import Normal
from pomegranate.gmm import GeneralMixtureModel
from pomegranate.hmm import DenseHMM
from pomegranate.markov_chain import MarkovChain

PINS = ["pomegranate==1.1.2"]
ADOPT = ["pomegranate"]
NEEDS = ["apricot-select", "networkx", "scikit-learn", "scipy"]


def mixture():
    points = torch.cat([torch.randn(30, 2) - 2, torch.randn(30, 2) + 2])
    model = GeneralMixtureModel([Normal(), Normal()], max_iter=3, random_state=0).fit(points)
    return model.predict_proba(points), model.log_probability(points), model.priors


def hidden_markov():
    series = torch.randn(6, 10, 1) + 3 * torch.randint(2, (6, 10, 1))
    states = [Normal(covariance_type="diag") for _ in range(2)]
    model = DenseHMM(states, max_iter=3, random_state=0).fit(series)
    return model.predict_proba(series), model.viterbi(series), model.edges


def markov_chain():
    series = torch.randint(3, (40, 6, 1))
    return MarkovChain(k=1).fit(series).log_probability(series)
