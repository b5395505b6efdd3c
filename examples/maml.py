"""MAML: learn starting weights from which a few steps of Adam fit any sine wave from ten points.

The outer gradient flows back through the inner optimizer's steps. Memory stays flat, since each
task starts from a fresh optimizer state, and nothing with a graph outlives its outer step.
"""

import argparse
import math

import compat
from compat import nn
from compat.optim import differentiable

SHOTS, INNER_STEPS, INNER_RATE = 10, 2, 0.01


def network(width=40):
    return nn.Sequential(
        nn.Linear(1, width), nn.Tanh(), nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1)
    )


def draw_task(generator):
    """Return points of one wave to adapt on, and other points of it to be judged on."""
    amplitude, phase = compat.rand(2, generator=generator).tolist()
    x = compat.rand((2, SHOTS, 1), generator=generator) * 10 - 5
    y = (0.1 + 4.9 * amplitude) * compat.sin(x + math.pi * phase)
    return (x[0], y[0]), (x[1], y[1])


@compat.autograd.higher_order
def adapted_loss(model, params, task):
    """Return the loss after adapting `params` to the task, as a function of `params`."""

    def loss(params, x, y):
        return nn.functional.mse_loss(nn.functional_call(model, params, x), y)

    support, query = task
    # A large eps keeps the first steps smooth: with a tiny one they are the gradient's sign.
    adam = differentiable.adam(INNER_RATE, eps=0.1)
    state = adam.init(params)
    for _ in range(INNER_STEPS):
        grads = compat.grad(loss(params, *support), params.values(), create_graph=True)
        params, state = adam.step(params, grads, state)
    return loss(params, *query)


def outer_step(model, optimizer, tasks):
    optimizer.zero_grad()
    total = 0.0
    for task in tasks:
        loss = adapted_loss(model, dict(model.named_parameters()), task) / len(tasks)
        compat.backward(loss)
        total += loss.item()
    optimizer.step()
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--tasks", type=int, default=4, help="waves in each outer step")
    options = parser.parse_args()

    compat.manual_seed(0)
    model, generator = network(), compat.Generator(0)
    optimizer = compat.optim.Adam(model.parameters(), lr=0.005)
    total = 0.0
    for step in range(1, options.steps + 1):
        total += outer_step(model, optimizer, [draw_task(generator) for _ in range(options.tasks)])
        if step % 50 == 0:
            memory = compat.memory_allocated("cpu") / 2**20
            print(f"step {step:4}  loss after adapting {total / 50:.4f}  memory {memory:.2f} MiB")
            total = 0.0


if __name__ == "__main__":
    main()
