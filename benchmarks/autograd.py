"""Times a training step and a custom function beside the same written natively."""

import argparse

from timing import best_times

import compat
from compat.nn import functional


def training_steps(native, width, batch):
    """Return one step of a three-layer network with a squared error, native and in compat."""
    is_torch = native.__name__ == "torch"
    x, target = compat.randn((batch, width)), compat.randn((batch, width))

    def parameters():
        return [
            (
                compat.full((width, width), 0.01, requires_grad=True),
                compat.zeros(width, requires_grad=True),
            )
            for _ in range(3)
        ]

    def step(layers, api, tanh, gradient):
        y = x
        for weight, bias in layers:
            y = tanh(api.linear(y, weight, bias))
        return gradient(api.mse_loss(y, target), [p for layer in layers for p in layer])

    theirs, ours = parameters(), parameters()
    native_gradient = native.autograd.grad if is_torch else native.grad
    return [
        lambda: step(theirs, native.nn.functional, native.tanh, native_gradient),
        lambda: step(ours, functional, compat.tanh, compat.grad),
    ]


def custom_functions(native):
    """Return the forward and backward pass of a square, as a native function and as compat's."""
    is_torch = native.__name__ == "torch"

    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    def passes(base, backward):
        square = type(
            "Square",
            (base,),
            {"forward": staticmethod(forward), "backward": staticmethod(backward)},
        )
        x = compat.ones((2, 4), requires_grad=True)
        return lambda: square.apply(x).sum().backward()

    def backward(ctx, gradient):
        return gradient * ctx.saved_tensors[0] * 2

    def paddle_backward(ctx, gradient):
        return gradient * ctx.saved_tensor()[0] * 2

    theirs = (
        (native.autograd.Function, backward)
        if is_torch
        else (native.autograd.PyLayer, paddle_backward)
    )
    return [passes(*theirs), passes(compat.autograd.Function, backward)]


def repair(f, x):
    """Return a forward and backward pass of `f`, outside and inside `higher_order`."""
    return [
        lambda g=g: compat.grad(compat.sum(g(x)), x) for g in (f, compat.autograd.higher_order(f))
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="*", default=compat.available_backends())
    for name in parser.parse_args().backends:
        backend = compat.set_backend(name)
        x = compat.rand((8, 8, 64, 64), requires_grad=True)
        kernel = compat.rand((8, 8, 3, 3))
        cases = {
            "training step, width 512, batch 256": training_steps(backend.native, 512, 256),
            "training step, width 256, batch 128": training_steps(backend.native, 256, 128),
            "training step, width 16, batch 4": training_steps(backend.native, 16, 4),
            "Function, forward and backward": custom_functions(backend.native),
            "higher_order: softmax": repair(lambda x: functional.softmax(x, -1), x),
            "higher_order: gelu": repair(functional.gelu, x),
            "higher_order: layer_norm": repair(lambda x: functional.layer_norm(x, 64), x),
            "higher_order: cumulative_sum": repair(lambda x: compat.cumulative_sum(x, axis=-1), x),
            "higher_order: conv2d": repair(lambda x, k=kernel: functional.conv2d(x, k), x),
            "higher_order: max_pool2d": repair(lambda x: functional.max_pool2d(x, 2), x),
        }
        print(f"\n{backend.name} {backend.version}{'baseline µs':>36}{'ratio':>8}")
        for title, pair in cases.items():
            base, ours = best_times(pair, {}, rounds=30, seconds=0.01)
            print(f"{title:40}{base * 1e6:12.0f}{ours / base:8.2f}")


if __name__ == "__main__":
    main()
