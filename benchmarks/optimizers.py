"""Times a step of each optimizer beside the framework's own, on small and on large parameters."""

from timing import compare, for_each_backend

import compat

# Each with its settings, and Paddle's name and settings for the nearest that it has.
OPTIMIZERS = {
    "SGD": ({"momentum": 0.9}, "Momentum"),
    "Adam": ({}, "Adam"),
    "AdamW": ({}, "AdamW"),
    "RMSprop": ({}, "RMSProp"),
    "Adagrad": ({}, "Adagrad"),
    "Adadelta": ({}, "Adadelta"),
    "Adamax": ({}, "Adamax"),
    "NAdam": ({}, "NAdam"),
    "RAdam": ({}, "RAdam"),
}
SIZES = {"20 of 64": (20, 64), "4 of 250,000": (4, 250_000)}


def parameters(count, size):
    made = [compat.nn.Parameter(compat.rand(size)) for _ in range(count)]
    for x in made:
        compat.backward(compat.sum(x * x))
    return made


def report(backend):
    cases = {}
    for name, (settings, paddles_name) in OPTIMIZERS.items():
        for label, size in SIZES.items():
            if backend.name == "torch":
                native = getattr(backend.native.optim, name)(parameters(*size), 1e-3, **settings)
            else:
                kind = getattr(backend.native.optimizer, paddles_name)
                native = kind(1e-3, parameters=parameters(*size))
            ours = getattr(compat.optim, name)(parameters(*size), 1e-3, **settings)
            cases[f"{name}, {label}"] = [native.step, ours.step]
    return compare(backend, cases, rounds=9)


if __name__ == "__main__":
    for_each_backend(report, __doc__)
