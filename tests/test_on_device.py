"""Every tensor function on every device present, away from the default one."""

import random

import pytest

import compat
from tests.helpers import old_paddle_may_refuse, paddle_before
from tests.table import ROWS, Draw
from tests.table.checks import check_derivatives, check_values
from tests.table.orders import DIFFERENTIABLE
from tests.table.rows import as_tensors

READS = ("item", "tolist", "numpy", "__bool__", "__int__", "__float__", "__index__", "__array__")


@pytest.mark.parametrize("name", ROWS)
def test_stays_on_its_device_and_makes_no_card_wait(
    compat_backend, compat_device, name, monkeypatch
):
    if paddle_before(3, 3) and compat.device_count():
        pytest.xfail("an older Paddle puts temporaries on its own current device")
    row = ROWS[name]
    dtype = next(dtype for dtype in ("float32", "int64", "complex64") if dtype in row.dtypes)

    def draw(seed, dtype=dtype):
        return Draw(random.Random(seed), dtype, smooth=True)

    with old_paddle_may_refuse():
        for seed in range(3):
            check_values(row, draw(seed), compat_device)
        if name in DIFFERENTIABLE and compat_device.type != "mps":  # it has no float64
            check_derivatives(row, draw(0, "float64"), device=compat_device)
        if compat_device.type != "cpu" and not row.reads:
            calls = [as_tensors(row.draw(draw(seed)), dtype, compat_device) for seed in range(3)]
            for method in READS:
                monkeypatch.setattr(
                    compat_backend.native.Tensor,
                    method,
                    lambda *_, m=method: pytest.fail(f"read by {m}"),
                )
            for call in calls:
                row.actual(*call)
