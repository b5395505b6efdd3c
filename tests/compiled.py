"""What the tests of both compilers trace."""

from functools import partial
from operator import index

import compat
from compat.nn import functional
from tests.table.rows import mapped, results_of

WRONG = "wrong"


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


def any_batch(x):
    y = compat.reshape(compat.roll(compat.tril(x), 1, axis=0), (-1, 2, 2))
    y = compat.concat([y, compat.zeros_like(y)], axis=1)
    return compat.mean(compat.stack(compat.split(y, size=2, axis=1)), axis=-1)


def needs_the_batch_size(x):
    rows = compat.reshape(x, (x.shape[0], -1))
    last = compat.unstack(x)[-1] + compat.split(x, size=1)[-1]
    return compat.sum(compat.diff(rows, axis=0)) + compat.var(x) + last


FUNCTIONS = [ten_calls, layers_and_mixed_dtypes]


def arguments():
    generator = compat.Generator(0)
    return compat.randn(8, generator=generator), compat.randn((3, 4), generator=generator)


def outcome(traced, eager):
    """Return None if the two calls agree, or else a line on the error or the difference."""
    try:
        expected = eager()
    except Exception:
        return None  # a draw that is a mistake
    try:
        result = traced()
    except Exception as error:
        return f"{type(error).__name__}: {' '.join(str(error).split())[:110]}"
    try:
        pair = [results_of(value) for value in (result, expected)]
        compat.testing.assert_close(*pair, atol=1e-4, rtol=1e-4, equal_nan=True)
    except AssertionError as error:
        return f"{WRONG}: {' '.join(str(error).split())[:110]}"
    return None


def exported(function, arguments, unknown, alone):
    """Return the result of Paddle's graph of a call, traced with some sizes left unknown.

    They are the axis `unknown` of the first tensor and, unless `alone`, of those like it.
    """
    import paddle

    from compat.torch._types import TracedSize

    tensors = []
    mapped(tensors.append, arguments, paddle.Tensor)
    first, specs = tensors[0].shape, []
    for x in tensors:
        shape = list(x.shape)
        alike = len(shape) == len(first) and shape[unknown] == first[unknown]
        if alike and not (alone and specs):
            shape[unknown] = None
        specs.append(paddle.static.InputSpec(shape, x.dtype, stop_gradient=True))
    raised = []

    @paddle.jit.not_to_static
    def call(values):
        remaining = iter(values)
        args, kwargs = mapped(lambda _: next(remaining), arguments, paddle.Tensor)
        try:
            # A size that is unknown is a placeholder, which refuses to be a number.
            return results_of(mapped(index, function(*args, **kwargs), TracedSize))
        except Exception as error:  # which Paddle would reword
            raised.append(error)
            return values[0] * 1

    result = paddle.jit.to_static(call, input_spec=[specs], full_graph=True)(tensors)
    if raised:
        raise raised[0]
    return result


def with_unknown_sizes(row, arguments, batch_only=True):
    """Yield the `outcome` of a row with its first axis unknown, or with each axis in turn."""
    import paddle

    tensors = []
    mapped(tensors.append, arguments, paddle.Tensor)

    def function(*args, **kwargs):
        return row.actual(args, kwargs)

    axes = range(tensors[0].ndim if tensors else 0)
    for axis in axes[:1] if batch_only else axes:
        for alone in (False,) if batch_only or len(tensors) == 1 else (False, True):
            traced = partial(exported, function, arguments, axis, alone)
            yield outcome(traced, partial(row.actual, *arguments))
