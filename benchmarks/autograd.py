"""Times a custom function beside a native one, and the cost of higher orders."""

from timing import compare, for_each_backend

import compat
from compat.nn import functional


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


def force_loss_steps(native):
    """Return a step that trains on a network's gradient by its input, as force fields do."""
    x = compat.randn((256, 64), requires_grad=True)
    weights = [compat.full((64, 64), 0.01, requires_grad=True) for _ in range(3)]

    def step(api, grad):
        y = x
        for weight in weights:
            y = api.tanh(api.matmul(y, weight))
        (force,) = grad(api.sum(y), x, create_graph=True)
        return grad(api.sum(force * force), weights)

    native_grad = native.autograd.grad if native.__name__ == "torch" else native.grad
    ours = compat.autograd.higher_order(lambda: step(compat, compat.grad))
    return [lambda: step(native, native_grad), ours]


def report(backend):
    x, kernel = compat.rand((8, 8, 64, 64), requires_grad=True), compat.rand((8, 8, 3, 3))
    cases = {
        "Function, forward and backward": custom_functions(backend.native),
        "a second-order step, 64 wide, batch 256": force_loss_steps(backend.native),
        "higher_order: softmax": repair(lambda x: functional.softmax(x, -1), x),
        "higher_order: gelu": repair(functional.gelu, x),
        "higher_order: layer_norm": repair(lambda x: functional.layer_norm(x, 64), x),
        "higher_order: cumulative_sum": repair(lambda x: compat.cumulative_sum(x, axis=-1), x),
        "higher_order: conv2d": repair(lambda x: functional.conv2d(x, kernel), x),
        "higher_order: max_pool2d": repair(lambda x: functional.max_pool2d(x, 2), x),
    }
    return compare(backend, cases)


if __name__ == "__main__":
    for_each_backend(report, __doc__)
