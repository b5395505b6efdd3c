"""Times the functions of trees beside a plain loop, at two sizes to show that cost is linear."""

from timing import compare, for_each_backend

import compat
from compat.optim import differentiable


def cases(count):
    tree = {f"layer {i}": [compat.ones(2), compat.ones(2)] for i in range(count // 2)}
    sgd = differentiable.sgd(0.1)
    state = sgd.init(tree)

    def loop(function):
        return lambda: {key: [function(x) for x in pair] for key, pair in tree.items()}

    return {
        f"detach, {count:,} leaves": [loop(lambda x: x.detach()), lambda: compat.detach(tree)],
        f"to_device, {count:,} leaves": [
            loop(lambda x: x.to("cpu")),
            lambda: compat.to_device(tree, "cpu"),
        ],
        f"differentiable SGD, {count:,} leaves": [
            loop(lambda x: x - 0.1 * x),
            lambda: sgd.step(tree, tree, state),
        ],
    }


def report(backend):
    return compare(backend, {**cases(1_000), **cases(10_000)}, rounds=10)


if __name__ == "__main__":
    for_each_backend(report, __doc__)
