"""Which kernels the commonest calls take on a simulated device. Collected with `--simulator`."""

import numpy as np
import pytest

import compat
import compat.nn.functional as F
from tests import simulators
from tests.helpers import leaf, values

VIEWS = {"reshape", "squeeze", "unsqueeze", "flatten", "view_shape", "empty", "to_host"}


@pytest.fixture
def kernels_of(accelerator):
    if not simulators.profile:
        pytest.skip("only a simulator with a profile keeps a log")

    def logged(function, *args, **kwargs):
        with simulators.logged() as entries:
            function(*args, **kwargs)
        return [entry for entry in entries if entry[0] not in VIEWS]

    return logged


@pytest.mark.parametrize("function", [F.relu, F.silu, F.leaky_relu, compat.sqrt])
def test_no_repair_of_a_cpu_kernel_is_paid_for(function, kernels_of, accelerator):
    ((name, dtype),) = kernels_of(function, compat.ones(4, device=accelerator))
    assert (function.__name__ in name or "clamp_min" in name, dtype) == (True, "other")


@pytest.mark.compat_only("paddle")
@pytest.mark.usefixtures("kernels_of")
def test_16_bits_reach_the_devices_product_unwidened(compat_backend, accelerator, monkeypatch):
    x = compat.ones((2, 2), dtype="float16", device=accelerator)
    for owner in (compat_backend.native, compat_backend.native._C_ops):
        monkeypatch.setattr(owner, "cast", None)  # the simulator has kept its own
    y = compat.matmul(x, x)
    monkeypatch.undo()
    assert values(y) == [[2, 2], [2, 2]]


@pytest.mark.compat_only("paddle")
def test_a_lookup_takes_a_kernel_that_checks_its_indices(kernels_of, accelerator):
    table, indices = compat.ones((3, 2), device=accelerator), compat.arange(2, device=accelerator)
    for call in (lambda: F.embedding(indices, table), lambda: compat.take(table, indices, axis=0)):
        names = {name for name, _ in kernels_of(call)}
        assert names & {"embedding", "gather"}
        assert "index_select" not in names


@pytest.mark.parametrize("dtype", ["int64", "bool", "float16"])
def test_allclose_brings_no_float64(dtype, kernels_of, accelerator):
    x = compat.ones(2, dtype=dtype, device=accelerator)
    assert "float64" not in {kind for _, kind in kernels_of(compat.allclose, x, x)}


def test_ranges_are_made_on_the_device(kernels_of, accelerator):
    for call, args in [(compat.arange, (2, 9)), (compat.linspace, (0, 1, 5))]:
        names = [name for name, _ in kernels_of(call, *args, device=accelerator)]
        assert names
        assert "to_device" not in names


@pytest.mark.compat_only("paddle")
@pytest.mark.parametrize("name", ["log1p", "expm1", "sinh", "cosh", "trunc"])
def test_what_an_xpu_lacks_is_composed_to_the_last_digits(name, kernels_of, accelerator):
    sizes = np.concatenate([np.geomspace(1e-30, 88, 200), [0, 1, 1 - 2**-24, 89.4, np.inf]])
    points = np.concatenate([sizes, -sizes, [np.nan]]).astype("float32")
    function, x = getattr(compat, name), leaf(points, "float32", accelerator)
    assert not any(simulators.profile.lacks(*kernel) for kernel in kernels_of(function, x))
    y = function(x)
    (slope,) = compat.grad(y, x, compat.ones_like(y))
    slopes = {"log1p": lambda a: 1 / (1 + a), "expm1": np.exp, "sinh": np.cosh, "cosh": np.sinh}
    with np.errstate(all="ignore"):
        wide = points.astype("float64")
        expected = getattr(np, name)(wide).astype("float32")
        expected_slope = slopes.get(name, np.zeros_like)(wide).astype("float32")
    np.testing.assert_allclose(compat.to_numpy(y), expected, 1e-6, 1e-38)
    finite = np.isfinite(expected) & (np.abs(points) < 89)
    np.testing.assert_allclose(compat.to_numpy(slope)[finite], expected_slope[finite], 2e-6, 2e-7)


@pytest.mark.compat_only("paddle")
@pytest.mark.usefixtures("kernels_of")
def test_a_traced_function_brings_no_float64(compat_backend, accelerator):
    native = compat_backend.native
    spec = native.static.InputSpec([100_000], "float32")  # so long that the CPU would widen it
    traced = native.jit.to_static(
        native.jit.not_to_static(lambda x: compat.var(x)), input_spec=[spec], full_graph=True
    )
    program = str(traced.concrete_program.main_program)
    assert ("f32" in program, "f64" in program) == (True, False)
