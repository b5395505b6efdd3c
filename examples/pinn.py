# /// script
# dependencies = ["matplotlib"]
# ///
"""Physics-informed networks solve two differential equations on [-1, 1].

poisson: -u'' = pi^2 sin(pi x), with u = 0 at both ends. The solution is sin(pi x).
beam: u'''' = pi^4 cos(pi x) / 2, with u = u' = 0 at both ends. The solution is cos(pi x / 2)^2.

The loss holds a derivative of the equation's order, so training takes one more: five for the beam.
"""

import argparse
import math
from collections.abc import Callable
from typing import NamedTuple

import compat
from compat.nn import functional

WIDTH, POINTS, RATE = 24, 48, 0.02


class Problem(NamedTuple):
    order: int
    activation: Callable
    load: Callable
    """What the derivative of that order must equal."""
    solution: Callable


PROBLEMS = {
    "poisson": Problem(
        2,
        functional.gelu,
        lambda x: -(math.pi**2) * compat.sin(math.pi * x),
        lambda x: compat.sin(math.pi * x),
    ),
    "beam": Problem(
        4,
        functional.silu,
        lambda x: math.pi**4 / 2 * compat.cos(math.pi * x),
        lambda x: compat.square(compat.cos(math.pi / 2 * x)),
    ),
}


def network(problem, weights, x):
    hidden = problem.activation(functional.linear(x, weights[0], weights[1]))
    # The factor makes the boundary conditions hold exactly.
    factor = compat.pow(1 - x * x, problem.order // 2)
    return factor * functional.linear(hidden, weights[2], weights[3])


def residual_loss(problem, weights, x):
    with compat.autograd.higher_order():
        u = network(problem, weights, x)
    for _ in range(problem.order):
        (u,) = compat.grad(compat.sum(u), x, create_graph=True)
    return functional.mse_loss(u, problem.load(compat.detach(x)))


def train(problem, steps):
    """Return the weights after so many steps of Adam."""
    generator = compat.Generator(0)
    shapes = [(WIDTH, 1), (WIDTH,), (1, WIDTH), (1,)]
    weights = [
        compat.nn.Parameter(compat.randn(shape, generator=generator) * scale)
        for shape, scale in zip(shapes, (2, 1, 0.1, 0), strict=True)
    ]
    optimizer = compat.optim.Adam(weights, lr=RATE, betas=(0.9, 0.99))
    schedule = compat.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / steps)
    x = compat.set_requires_grad(compat.linspace(-1, 1, POINTS)[:, None])
    for step in range(1, steps + 1):
        loss = residual_loss(problem, weights, x)
        optimizer.zero_grad()
        compat.backward(loss)
        optimizer.step()
        schedule.step()
        if step % 200 == 0:
            print(f"step {step:4}  residual {float(compat.detach(loss)):.4e}")
    return compat.detach(weights)


def save_plot(path, x, found, exact):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 5), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    top.plot(x, exact, label="solution", linewidth=5, alpha=0.3)
    top.plot(x, found, label=f"network, on {compat.get_backend().name}")
    top.set(ylabel="u")
    top.legend()
    bottom.plot(x, found - exact)
    bottom.set(xlabel="x", ylabel="error")
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--problem", choices=PROBLEMS, default="poisson")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--plot", default="pinn.png", help="where to save the plot")
    arguments = parser.parse_args()

    compat.set_default_dtype("float64")
    problem = PROBLEMS[arguments.problem]
    weights = train(problem, arguments.steps)
    x = compat.linspace(-1, 1, 201)[:, None]
    found, exact = network(problem, weights, x), problem.solution(x)
    print(f"largest error: {float(compat.max(compat.abs(found - exact))):.4e}")
    save_plot(arguments.plot, *map(compat.to_numpy, (x, found, exact)))
    print(f"plot: {arguments.plot}")


if __name__ == "__main__":
    main()
