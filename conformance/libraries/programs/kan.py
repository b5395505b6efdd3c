"""A Kolmogorov-Arnold network: fitting splines, moving their grid, and refining it."""

import torch
from kan import KAN, create_dataset

PINS = ["pykan==0.2.8"]
ADOPT = ["kan"]
NEEDS = ["matplotlib", "pandas", "pyyaml", "scikit-learn", "sympy", "tqdm"]


def fitting():
    torch.set_default_dtype(torch.float64)
    model = KAN([2, 3, 1], grid=3, seed=0)
    data = create_dataset(lambda x: torch.sin(3 * x[:, [0]]) + x[:, [1]] ** 2, train_num=60)
    history = model.fit(data, opt="Adam", lr=0.01, steps=4, lamb=0.01)
    return history["train_loss"], model.refine(5)(data["train_input"])
