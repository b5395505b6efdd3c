"""`torch.cuda`, `torch.accelerator`, `torch.amp` and their kin in `compat.torch`."""

import math
import warnings
from operator import attrgetter

import pytest

import compat
import compat.torch as torch
from compat.torch._functions.devices import caught
from tests.helpers import current_torch, dtype_of, paddle_before, values


@pytest.fixture(autouse=True)
def _new_paddle(compat_backend):
    if paddle_before(3, 3):
        pytest.xfail("compat.torch is for Paddle 3.3 and later")


def outcome(call):
    try:
        result = call()
    except (AssertionError, AttributeError, RuntimeError, ValueError):
        return "raises"
    return dict(result) if isinstance(result, dict) else result


def entered(block):
    with block:
        return "entered"


WITHOUT_A_DEVICE = [
    *[
        f"{module}.{call}"
        for module in ("cuda", "xpu")
        for call in (
            *("is_available()", "device_count()", "is_initialized()", "current_device()"),
            *("init()", "synchronize()", "current_stream()", "Stream()", "get_device_name()"),
            *("manual_seed(1)", "manual_seed_all(1)", "seed_all()", "get_rng_state_all()"),
            *("empty_cache()", "memory_stats()", "memory_allocated()", "max_memory_reserved()"),
            *("mem_get_info()", "set_rng_state_all([])", "get_rng_state()"),
        )
    ],
    *("cuda.set_device(-1)", "cuda.set_device(0)", "cuda.is_bf16_supported()"),
    *("cuda.device(-1)", "cuda.device(0)", "cuda.stream(None)", "cuda.device_of(torch.ones(1))"),
    *("accelerator.is_available()", "accelerator.device_count()", "accelerator.synchronize()"),
    *("accelerator.current_accelerator()", "accelerator.current_device_index()"),
    *("mps.is_available()", "mps.device_count()", "mps.manual_seed(1)"),
    *("cpu.is_available()", "cpu.device_count()", "cpu.current_device()", "cpu.synchronize()"),
    *("cpu.stream(torch.cpu.Stream())", "get_device_module() is torch.cpu"),
    *("is_autocast_enabled()", "is_autocast_enabled('cpu')", "is_autocast_cache_enabled()"),
    *("get_autocast_dtype('cpu') == torch.bfloat16", "get_autocast_dtype('cuda') == torch.half"),
    *("amp.is_autocast_available('cuda')", "amp.is_autocast_available('meta')"),
    *("autocast('cuda')", "autocast('cpu', enabled=False)", "autocast('nowhere')"),
    *("autocast(torch.device('cpu'))", "cuda.amp.autocast(False)"),
    *("GradScaler().is_enabled()", "cuda.amp.GradScaler().get_scale()"),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("call", WITHOUT_A_DEVICE)
def test_without_a_device_the_answers_are_torchs(call):
    if compat.device_count():
        pytest.skip("an accelerator is present")
    native = current_torch()

    def run(module):
        result = eval(f"torch.{call}", {"torch": module})
        return entered(result) if hasattr(result, "__enter__") else result

    assert outcome(lambda: run(torch)) == outcome(lambda: run(native))


@pytest.fixture
def accelerator(accelerator):
    with torch.accelerator.device_index(accelerator.index):
        yield torch.device(accelerator)


def test_the_current_accelerator(accelerator):
    assert torch.accelerator.current_accelerator() == torch.device(accelerator.type)
    assert torch.accelerator.current_device_index() == accelerator.index
    assert compat.device_of(torch.ones(1, device=accelerator.type)) == accelerator
    assert torch.accelerator.current_stream().device == accelerator


def test_a_devices_seed_and_state_leave_the_cpus_draws_alone(accelerator):
    from compat.torch.accelerator import _present as module

    def draw():
        return values(torch.rand(4, device=accelerator))

    torch.manual_seed(0)
    module.manual_seed_all(5)
    assert module.initial_seed() == 5
    assert values(torch.randint(10, (4,))) == [4, 9, 3, 0]
    state = module.get_rng_state()
    assert (dtype_of(state), compat.device_of(state).type) == ("uint8", "cpu")
    first = draw()
    module.set_rng_state(state)
    assert accelerator.type == "simdev" or draw() == first  # a simulator draws with the CPU's


def test_pinning_copies(compat_device):
    x = compat.arange(3)
    pinned = torch.Tensor.pin_memory(x)
    assert values(torch.Tensor.to(pinned, compat_device, non_blocking=True)) == [0, 1, 2]
    assert compat.data_ptr(pinned) != compat.data_ptr(x)
    assert not torch.Tensor.is_pinned(x)


def test_autocast_says_whether_it_narrows(compat_device):
    kind, x = compat_device.type, compat.ones((2, 2), device=compat_device)

    def product():
        return torch.is_autocast_enabled(kind), dtype_of(torch.matmul(x, x))

    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        with torch.autocast(kind, torch.bfloat16):
            inside = product()
            assert torch.get_autocast_dtype(kind) == torch.bfloat16
            assert torch.autocast(kind, enabled=False)(product)() == (False, "float32")
            assert product() == inside
    assert (*inside, len(warned)) in [(True, "bfloat16", 0), (False, "float32", 1)]
    assert product() == (False, "float32")


@pytest.mark.filterwarnings("ignore:autocast to bfloat16 has no effect")
@pytest.mark.parametrize("cast_inputs", [None, "float32"])
def test_a_function_keeps_its_autocast_for_backward(cast_inputs):
    seen = []

    class Double(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type="cpu", cast_inputs=cast_inputs)
        def forward(ctx, x):
            seen.append((torch.is_autocast_enabled("cpu"), dtype_of(x)))
            return compat.multiply(x, 2)

        @staticmethod
        @torch.amp.custom_bwd(device_type="cpu")
        def backward(ctx, gradient):
            seen.append(torch.is_autocast_enabled("cpu"))
            return compat.multiply(gradient, 2)

    x = compat.asarray([1.0], dtype="bfloat16", requires_grad=True)
    with torch.autocast("cpu"):
        on, y = torch.is_autocast_enabled("cpu"), Double.apply(x)
    compat.backward(compat.sum(y))
    narrows = on and cast_inputs is None
    assert seen == [(narrows, cast_inputs if on and cast_inputs else "bfloat16"), narrows]


def test_the_scaler_trains_and_skips(compat_device):
    weight = torch.nn.Parameter(torch.ones(2, device=compat_device))
    optimizer = torch.optim.SGD([weight], 0.25)
    scaler = torch.amp.GradScaler(compat_device.type, init_scale=8)
    scaler.set_backoff_factor(0.25)
    for factor in (1, math.inf):
        optimizer.zero_grad()
        compat.backward(scaler.scale(compat.sum(weight * factor)))
        scaler.step(optimizer)
        scaler.update()
    assert (values(weight), scaler.get_scale()) == ([0.75, 0.75], 2)


@pytest.mark.parametrize("name", ["OutOfMemoryError", "cuda.OutOfMemoryError"])
def test_except_catches_paddles_out_of_memory(name):
    out_of_memory = attrgetter(name)(torch)

    def handled(error, classes):
        try:
            try:
                raise error
            except caught(classes) as found:
                return str(found)
        except MemoryError:
            return None

    text = "ResourceExhaustedError: Out of memory error on GPU 0."
    for classes in (out_of_memory, RuntimeError, (KeyError, out_of_memory)):
        assert handled(MemoryError(text), classes).startswith("CUDA out of memory.")
        assert handled(MemoryError(), classes) is None
    assert handled(MemoryError(text), ValueError) is None
    assert isinstance(MemoryError(text), out_of_memory)
    assert not isinstance(RuntimeError("another"), out_of_memory)
