"""Torch code and plain Python. The benchmark loads this file twice: adopted, and as it is."""

import math


def transformer(width, heads=4):
    import torch
    from torch import nn

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
            self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
            self.mlp = nn.Sequential(
                nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
            )

        def forward(self, x):
            batch, length, _ = x.shape
            parts = self.qkv(self.norm1(x)).chunk(3, dim=-1)
            q, k, v = (part.view(batch, length, heads, -1).transpose(1, 2) for part in parts)
            weights = (q @ k.transpose(-2, -1) / math.sqrt(width // heads)).softmax(-1)
            x = x + self.out((weights @ v).transpose(1, 2).reshape(batch, length, width))
            return x + self.mlp(self.norm2(x))

    model = nn.Sequential(nn.Embedding(100, width), Block(), Block(), nn.Linear(width, 100))
    optimizer = torch.optim.AdamW(model.parameters())
    tokens = torch.randint(100, (8, 64))

    def step():
        loss = nn.functional.cross_entropy(model(tokens).view(-1, 100), tokens.view(-1))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    return step


def add(x, y):
    return x + y


def scale(x, y):
    return x * 0.5


def product(x, y):
    return x @ y


def compare(x, y):
    return x > y


def row(x, y):
    return x[1]


def columns(x, y):
    return x[:, 1:3]


def add_in_place(x, y):
    x += y


def write_row(x, y):
    x[1] = 0.5


def count_words(words):
    counts = {}
    for word in words:
        if len(word) > 2 and word not in ("the", "and"):
            counts[word] = counts.get(word, 0) + 1
    return sorted(counts.items(), key=lambda item: -item[1])


def integrate(steps):
    position, speed, dt = 1.0, 0.0, 1 / steps
    for _ in range(steps):
        speed -= math.sin(position) * dt
        position += speed * dt
    return position


def sort(items):
    if len(items) <= 1:
        return items
    left, right = sort(items[: len(items) // 2]), sort(items[len(items) // 2 :])
    merged, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]
