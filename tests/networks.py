"""Models written against a namespace, so that `torch.nn` and `compat.nn` build the same ones."""

import numpy as np


def conv_net(nn):
    return nn.Sequential(
        nn.Conv2d(1, 4, 3, padding=1, bias=False),
        nn.BatchNorm2d(4),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(4, 4, 3),
        nn.Tanh(),
        nn.Flatten(),
        nn.Linear(16, 5),
    )


def transformer(nn):
    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed, self.first, self.second = (
                nn.Embedding(5, 8),
                nn.LayerNorm(8),
                nn.LayerNorm(8),
            )
            self.heads = nn.ModuleList([nn.Linear(8, 8, bias=False) for _ in "qkv"])
            self.mlp = nn.Sequential(nn.Linear(8, 16), nn.GELU(), nn.Linear(16, 8))
            self.out = nn.Linear(8, 5, bias=False)
            self.out.weight = self.embed.weight

        def forward(self, tokens):
            x = self.embed(tokens)
            q, k, v = [head(self.first(x)) for head in self.heads]
            x = x + nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            return self.out(x + self.mlp(self.second(x)))[:, -1]

    return Block()


def batch(network, step):
    rng = np.random.default_rng(step)
    x = rng.standard_normal((8, 1, 8, 8)) if network is conv_net else rng.integers(0, 5, (8, 6))
    return x, rng.integers(0, 5, 8)
