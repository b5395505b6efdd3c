"""A physics-informed network solves -u'' = pi^2 sin(pi x) on [-1, 1], with u = 0 at both ends.

The solution is sin(pi x). The loss holds a second derivative, so training takes a third.
"""

import argparse
import math

import compat
from compat.nn import functional

WIDTH, POINTS, RATE = 24, 48, 0.02


def network(weights, x):
    hidden = functional.gelu(functional.linear(x, weights[0], weights[1]))
    # The factor is 0 at both ends, so the boundary condition holds exactly.
    return (1 - x * x) * functional.linear(hidden, weights[2], weights[3])


def residual_loss(weights, x):
    with compat.autograd.higher_order():
        u = network(weights, x)
    (slope,) = compat.grad(compat.sum(u), x, create_graph=True)
    (curvature,) = compat.grad(compat.sum(slope), x, create_graph=True)
    return functional.mse_loss(-curvature, math.pi**2 * compat.sin(math.pi * compat.detach(x)))


def train(steps):
    """Return the weights after so many steps of Adam."""
    generator = compat.Generator(0)
    shapes = [(WIDTH, 1), (WIDTH,), (1, WIDTH), (1,)]
    weights = [
        compat.set_requires_grad(compat.randn(shape, generator=generator) * scale)
        for shape, scale in zip(shapes, (2, 1, 0.1, 0), strict=True)
    ]
    moments = [(compat.zeros_like(w), compat.zeros_like(w)) for w in weights]
    x = compat.set_requires_grad(compat.linspace(-1, 1, POINTS)[:, None])
    for step in range(1, steps + 1):
        loss = residual_loss(weights, x)
        rate = RATE * (1 - (step - 1) / steps) * math.sqrt(1 - 0.99**step) / (1 - 0.9**step)
        for weight, (mean, square), gradient in zip(
            weights, moments, compat.grad(loss, weights), strict=True
        ):
            compat.assign(mean, 0.9 * mean + 0.1 * gradient)
            compat.assign(square, 0.99 * square + 0.01 * gradient * gradient)
            compat.assign(
                weight, compat.detach(weight) - rate * mean / (compat.sqrt(square) + 1e-8)
            )
        if step % 200 == 0:
            print(f"step {step:4}  residual {float(compat.detach(loss)):.4e}")
    return compat.detach(weights)


def save_plot(path, x, found, exact):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 5), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    top.plot(x, exact, label="sin(πx)", linewidth=5, alpha=0.3)
    top.plot(x, found, label=f"network, on {compat.get_backend().name}")
    top.set(ylabel="u")
    top.legend()
    bottom.plot(x, found - exact)
    bottom.set(xlabel="x", ylabel="error")
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--plot", default="pinn.png", help="where to save the plot")
    arguments = parser.parse_args()

    compat.set_default_dtype("float64")
    weights = train(arguments.steps)
    x = compat.linspace(-1, 1, 201)[:, None]
    found, exact = network(weights, x), compat.sin(math.pi * x)
    print(f"largest error: {float(compat.max(compat.abs(found - exact))):.4e}")
    save_plot(arguments.plot, *map(compat.to_numpy, (x, found, exact)))
    print(f"plot: {arguments.plot}")


if __name__ == "__main__":
    main()
