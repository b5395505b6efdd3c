"""Times a training step beside the same model and optimizer in the framework's own classes."""

from timing import compare, for_each_backend

import compat


def native_names(native):
    """Return torch's spellings for the framework's own layers and optimizer."""
    nn = native.nn
    if native.__name__ == "torch":
        return nn, lambda params: native.optim.Adam(params, 1e-3), "zero_grad"

    class Layers:
        Module, BatchNorm2d, MaxPool2d = nn.Layer, nn.BatchNorm2D, nn.MaxPool2D
        Sequential, Linear, LayerNorm, Flatten = nn.Sequential, nn.Linear, nn.LayerNorm, nn.Flatten
        Tanh, ReLU, GELU, functional = nn.Tanh, nn.ReLU, nn.GELU, nn.functional
        AdaptiveAvgPool2d, Identity = nn.AdaptiveAvgPool2D, nn.Identity

        def Conv2d(*args, bias=True, **kwargs):
            return nn.Conv2D(*args, bias_attr=None if bias else False, **kwargs)

        def LSTM(*args, batch_first):
            return nn.LSTM(*args, time_major=not batch_first)

    return Layers, lambda params: native.optimizer.Adam(1e-3, parameters=params), "clear_grad"


def mlp(nn, width):
    hidden = [nn.Linear(width, width), nn.Tanh(), nn.Linear(width, width), nn.Tanh()]
    return nn.Sequential(*hidden, nn.Linear(width, 10))


def conv_net(nn, width):
    def stage(before, after):
        convolution = nn.Conv2d(before, after, 3, padding=1)
        return convolution, nn.BatchNorm2d(after), nn.ReLU(), nn.MaxPool2d(2)

    stages = [*stage(3, width), *stage(width, 2 * width)]
    return nn.Sequential(*stages, nn.Flatten(), nn.Linear(128 * width, 10))


def resnet18(nn, width):
    def convolution(before, after, size, stride):
        layer = nn.Conv2d(before, after, size, stride, size // 2, bias=False)
        return nn.Sequential(layer, nn.BatchNorm2d(after))

    class Block(nn.Module):
        def __init__(self, before, after):
            super().__init__()
            stride = after // before
            first, second = convolution(before, after, 3, stride), convolution(after, after, 3, 1)
            self.body, self.relu = nn.Sequential(first, nn.ReLU(), second), nn.ReLU()
            self.shortcut = nn.Identity() if stride == 1 else convolution(before, after, 1, stride)

        def forward(self, x):
            return self.relu(self.body(x) + self.shortcut(x))

    widths = [width * n for n in (1, 1, 1, 2, 2, 4, 4, 8, 8)]
    stem = convolution(3, width, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(widths[-1], 10)
    return nn.Sequential(*stem, *map(Block, widths, widths[1:]), *head)


def lstm(nn, width):
    class Classifier(nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm, self.out = nn.LSTM(width, width, 2, batch_first=True), nn.Linear(width, 10)

        def forward(self, x):
            return self.out(self.lstm(x)[0][:, -1])

    return Classifier()


def transformer(nn, width, heads=4):
    def attend(x):
        q, k, v = [x[:, :, part] for part in range(3)]  # each is (batch, time, heads, width)
        if nn is compat.nn or nn.Module.__name__ == "Module":
            swap = compat.permute_dims if nn is compat.nn else type(x).permute
            q, k, v = [swap(t, (0, 2, 1, 3)) for t in (q, k, v)]
            return swap(nn.functional.scaled_dot_product_attention(q, k, v), (0, 2, 1, 3))
        return nn.functional.scaled_dot_product_attention(q, k, v)

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.mix = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
            wide = nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
            self.mlp, self.out = nn.Sequential(nn.LayerNorm(width), *wide), nn.Linear(width, 10)

        def forward(self, x):
            x = x + attend(self.mix(x).reshape([*x.shape[:2], 3, heads, -1])).reshape(x.shape)
            return self.out((x + self.mlp(x))[:, -1])

    return Block()


def steps(native, network, width, shape):
    x, labels = compat.randn(shape), compat.randint(0, 10, shape[:1])

    def stepper(nn, optimizer_for, clear, backward):
        model = network(nn, width)
        optimizer = optimizer_for(model.parameters())
        clear = getattr(optimizer, clear)

        def step():
            clear()
            backward(nn.functional.cross_entropy(model(x), labels))
            optimizer.step()

        return step

    return [
        stepper(*native_names(native), native.Tensor.backward),
        stepper(compat.nn, compat.optim.Adam, "zero_grad", compat.backward),
    ]


def report(backend):
    models = {
        "tiny MLP, 16 wide, batch 4": (mlp, 16, (4, 16)),
        "MLP, 512 wide, batch 256": (mlp, 512, (256, 512)),
        "conv net, 32 by 32 images, batch 32": (conv_net, 32, (32, 3, 32, 32)),
        "transformer block, 256 wide, 8 by 128 tokens": (transformer, 256, (8, 128, 256)),
        "ResNet-18, 64 by 64 images, batch 4": (resnet18, 64, (4, 3, 64, 64)),
        "LSTM, 2 layers, 128 wide, 16 by 32 steps": (lstm, 128, (16, 32, 128)),
    }
    cases = {title: steps(backend.native, *model) for title, model in models.items()}
    return compare(backend, cases, rounds=40)


if __name__ == "__main__":
    for_each_backend(report, __doc__)
