"""What the tests of both compilers trace."""

import compat
from compat.nn import functional


def ten_calls(x, weight):
    y = functional.linear(compat.reshape(x, (2, 4)), weight)
    y = compat.add(compat.tanh(y), compat.multiply(y, 0.5))
    y = compat.concat([y, compat.zeros((2, 1))], axis=1)
    return compat.sum(compat.where(compat.greater(y, 0), y, 0), axis=1)


def layers_and_mixed_dtypes(x, weight):
    labels = compat.argmax(weight, axis=0)
    y = functional.layer_norm(functional.gelu(compat.take(weight, labels, axis=0)), 4)
    y = compat.divide(compat.sqrt(compat.abs(y)), compat.add(compat.arange(4), 1))
    return functional.cross_entropy(functional.softmax(y, 1), labels) + compat.sum(compat.mean(x))


FUNCTIONS = [ten_calls, layers_and_mixed_dtypes]


def arguments():
    generator = compat.Generator(0)
    return compat.randn(8, generator=generator), compat.randn((3, 4), generator=generator)
