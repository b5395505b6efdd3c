"""Every row of the table on an accelerator, against the same call on the CPU.

The CPU's answers are held to NumPy's and torch's elsewhere. Each test goes through all rows, and
lists those that fail. `COMPAT_TEST_ROWS` is a pattern that chooses some.
"""

import os
import random
import re
import warnings
from contextlib import nullcontext, suppress
from functools import partial

import numpy as np
import pytest

import compat
from tests.helpers import dtype_of, old_paddle_may_refuse, paddle_before
from tests.table import ROWS, TORCH_ROWS, Draw
from tests.table.against_torch import assert_like
from tests.table.rows import LongDraw, TorchRow, as_tensors, flattened, mapped, tensors_of

REFUSALS = (RuntimeError, ValueError, TypeError, IndexError)
ON_THE_HOST = ("torch.frombuffer", "torch.Tensor.cpu")
# Where Paddle borrows a CPU kernel, it leaves an empty result or an embedding's gradient there.
LEFT_BEHIND = ("linalg.trace", "nn.functional.embedding_bag", "torch.geqrf")


def chosen_rows():
    rows = [*ROWS.values(), *([] if paddle_before(3, 3) else TORCH_ROWS.values())]
    return [row for row in rows if re.search(os.environ.get("COMPAT_TEST_ROWS", ""), row.name)]


def usual_dtype(row):
    return next((d for d in ("float32", "int64", "complex64") if d in row.dtypes), row.dtypes[0])


def drawn(row, dtype, seed=0, **options):
    return row.draw(Draw(random.Random(seed), dtype, **{"smooth": True, **options}))


def placing(row, device):
    """torch's rows make tensors of their own. compat's must keep away from the default device."""
    return compat.use_device(device) if isinstance(row, TorchRow) else nullcontext()


def may_be_on_the_host(row, device):
    borrows = compat.get_backend().name == "paddle" and compat.Device(device).type != "cuda"
    return row.name in ON_THE_HOST or (borrows and row.name in LEFT_BEHIND)


def outcome(row, arguments, dtype, device, differentiate):
    """Return the results, the arguments afterwards and, if asked, the gradients."""
    given, kind = as_tensors(arguments, dtype, device), compat.Device(device).type
    varied = [x for x in tensors_of(given) if differentiate and "float" in dtype_of(x)]
    for x in varied:
        compat.set_requires_grad(x)
    with placing(row, device):
        results = flattened(row.actual(*given))
    outputs = [y for y in tensors_of(results) if compat.requires_grad(y)][:1] if varied else []
    for y in outputs:
        weights = np.random.default_rng(0).integers(2, 9, tuple(y.shape)) / 4
        seed = compat.asarray(weights.astype("float32"), device=compat.device_of(y))
        found = compat.grad(y, varied, compat.astype(seed, y.dtype), materialize_grads=True)
        # Paddle's own reshape puts its gradient on the current device, where a kernel is borrowed.
        kinds = {compat.device_of(g).type for g in found if 0 not in g.shape}
        assert kinds <= {kind} or may_be_on_the_host(row, device), "a gradient is on the CPU"
        results += compat.to_device(list(found), device)
    return [*results, *tensors_of(given)]


def uses(arguments, results, *names):
    text = " ".join([repr(arguments), *[dtype_of(y) for y in tensors_of(results)]])
    return any(name in text for name in names)


def compare(row, arguments, dtype, device, differentiate=False):
    """Return whether the call could be compared."""
    try:
        expected = outcome(row, arguments, dtype, "cpu", differentiate)
    except REFUSALS:
        return False  # the draw is a mistake, which an accelerator may not notice
    held = compat.__array_namespace_info__().dtypes(device=device)
    lacking = {"float64", "complex64", "complex128"} - held.keys()
    if uses(arguments, expected, *lacking):
        return False
    actual = outcome(row, arguments, dtype, device, differentiate)
    assert len(actual) == len(expected)
    for got, want in zip(actual, expected, strict=True):
        if compat.is_tensor(got):
            home = compat.device_of(got)
            if home != device and 0 not in got.shape and not may_be_on_the_host(row, device):
                raise AssertionError(f"a result is on {home}")
        elif row.name == "torch.get_device":
            continue
        assert_like(got, want, dtype, f"{dtype} {arguments}", 4 * getattr(row, "tolerance", 1))
    return True


def for_each_row(check):
    failures = []
    for row in chosen_rows():
        try:
            with warnings.catch_warnings(), old_paddle_may_refuse():
                warnings.simplefilter("ignore")
                check(row)
        except Exception as error:
            if "COMPAT_TEST_ROWS" in os.environ:
                raise
            failures.append(
                f"{row.name}: {type(error).__name__} {' '.join(str(error).split())[:170]}"
            )
    if failures:
        pytest.fail("\n".join([f"{len(failures)} rows fail", *failures]), pytrace=False)


def test_values_and_gradients(accelerator):
    def check(row):
        dtype = usual_dtype(row)
        if not (row.gradient and compare(row, drawn(row, dtype, 1), dtype, accelerator, True)):
            compare(row, drawn(row, dtype), dtype, accelerator)

    for_each_row(check)


def with_each_oddity(rng, values):
    values = np.array(values)
    spots = rng.permutation(values.size)[:3]
    values.flat[spots] = [np.nan, np.inf, -np.inf][: len(spots)]
    return values


def test_nan_and_infinities(accelerator):
    def check(row):
        if row.special and "float32" in row.dtypes:
            draw = LongDraw(random.Random(2), "float32", special=True)
            draw._with_oddities = partial(with_each_oddity, draw.rng)
            compare(row, row.draw(draw), "float32", accelerator)

    for_each_row(check)


def test_16_bits_and_integers(accelerator):
    def check(row):
        halves = [name for name in ("float16", "bfloat16") if name in row.dtypes]
        for dtype in [*halves[len(row.name) % 2 :][:1], *{"int64"} & {*row.dtypes[1:]}]:
            compare(row, drawn(row, dtype, 3), dtype, accelerator)

    for_each_row(check)


# These read only a shape or a dtype of one tensor, copy between devices, take their indices or
# lengths from the host as torch does, or treat each tensor by itself. A beta of 0 drops a term.
MAY_MIX = re.compile(
    r"_foreach_|_as$|atleast_|broadcast_|meshgrid|same_size|result_type|copy_|etitem__|index_put"
    r"|ctc_loss|segment_reduce|grouped_mm|torch\.(b?add|_softmax_backward)"
    r"|torch.stft"  # on the CPU it takes a view, which the simulator turns off
)


@pytest.mark.compat_only("paddle")  # torch makes this check itself
def test_a_tensor_left_on_the_cpu_is_refused(accelerator):
    def check(row):
        dtype = usual_dtype(row)
        arguments = drawn(row, dtype)
        shapes = [tuple(x.shape) for x in tensors_of(as_tensors(arguments, dtype))]
        if len(shapes) < 2 or MAY_MIX.search(row.name) or not all(s and all(s) for s in shapes):
            return
        for place in range(len(shapes)):
            devices = iter(["cpu" if i == place else accelerator for i in range(len(shapes))])
            given = mapped(
                lambda a, devices=devices: as_tensors(a, dtype, next(devices)), arguments
            )
            with suppress(compat.DeviceError):
                row.actual(*given)
                raise AssertionError(f"it took tensor {place} from the CPU")

    for_each_row(check)
