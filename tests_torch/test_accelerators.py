"""The routing to CUDA, XPU and MPS, with fakes held to the real modules' names and signatures."""

from importlib import import_module
from types import SimpleNamespace
from unittest import mock

import pytest
import torch

import compat

STATISTICS = ["memory_allocated", "memory_reserved", "max_memory_allocated", "max_memory_reserved"]


def fake_module(monkeypatch, kind, count):
    """Replace each function of `torch.<kind>` with one of the same signature."""
    module = getattr(torch, kind)
    fake = mock.create_autospec(module)
    for name, value in vars(module).copy().items():
        if (
            callable(value)
            and not name.startswith("_")
            and not name.endswith(("Storage", "Tensor"))  # which are slow to imitate
            and getattr(value, "__module__", "").startswith(module.__name__)
        ):
            monkeypatch.setattr(module, name, getattr(fake, name))
    fake.is_available.return_value, fake.device_count.return_value = True, count
    return fake


@pytest.fixture(params=["cuda", "xpu"])
def gpu(request, monkeypatch):
    if torch.accelerator.is_available():
        pytest.skip("a real accelerator is present")
    fake = fake_module(monkeypatch, request.param, 2)
    fake.is_initialized.return_value, fake.current_device.return_value = True, 1
    return SimpleNamespace(kind=request.param, native=fake, ours=getattr(compat, request.param))


def test_the_current_device_is_the_best(gpu):
    assert (str(compat.best_device()), compat.device_count(), gpu.ours.current_device()) == (
        f"{gpu.kind}:1",
        2,
        1,
    )
    with gpu.ours.device(0):
        gpu.ours.synchronize()
    gpu.native.device.assert_called_once_with(0)
    gpu.native.set_device.assert_not_called()  # going back with it would start that device
    gpu.native.synchronize.assert_called_once_with(1)
    for device in (2, "cpu", "mps"):
        with pytest.raises(compat.DeviceError):
            gpu.ours.synchronize(device)


def test_empty_cache_counts_every_device(gpu):
    gpu.native.memory_reserved.side_effect = lambda index: (
        [10, 300][index] * (not gpu.native.empty_cache.called)
    )
    assert compat.empty_cache() == 310
    gpu.native.empty_cache.assert_called_once_with()


def test_an_unused_accelerator_is_not_started(gpu):
    gpu.native.is_initialized.return_value = False
    assert (
        compat.empty_cache(),
        gpu.ours.empty_cache(),
        gpu.ours.is_current_stream_capturing(),
    ) == (0, 0, False)
    compat.reset_peak_memory_stats()
    starting = {
        "empty_cache",
        "current_device",
        "reset_peak_memory_stats",
        "is_current_stream_capturing",
    }
    assert not starting & {call[0] for call in gpu.native.method_calls}


@pytest.mark.parametrize("statistic", STATISTICS)
def test_statistics(gpu, statistic):
    getattr(gpu.native, statistic).side_effect = lambda index: 100 + index
    assert (getattr(gpu.ours, statistic)(0), getattr(compat, statistic)()) == (100, 101)


def test_free_memory_and_peaks(gpu):
    gpu.native.mem_get_info.return_value = (1, 2)
    assert gpu.ours.mem_get_info(0) == (1, 2)
    gpu.ours.reset_peak_memory_stats(0)
    gpu.native.mem_get_info.assert_called_once_with(0)
    gpu.native.reset_peak_memory_stats.assert_called_once_with(0)


@pytest.mark.parametrize("hip", [None, "6.2"])
def test_properties(gpu, monkeypatch, hip):
    monkeypatch.setattr(torch.version, "hip", hip)
    gpu.native.get_device_properties.return_value = SimpleNamespace(
        name="Card", total_memory=8, major=9, minor=0
    )
    vendor, capability = (
        ("Intel", None) if gpu.kind == "xpu" else ("AMD" if hip else "NVIDIA", (9, 0))
    )
    assert tuple(compat.device_properties()) == ("Card", vendor, 8, capability)
    assert (gpu.ours.get_device_name(), gpu.ours.get_device_capability(0)) == ("Card", capability)


def test_streams_and_events(gpu):
    native = gpu.native.Stream.return_value
    setattr(native, {"cuda": "cuda_stream", "xpu": "sycl_queue"}[gpu.kind], 77)
    gpu.native.Event.return_value.elapsed_time.return_value = 2.5
    stream, start, end = (
        gpu.ours.Stream(0, priority=-1),
        gpu.ours.Event(True),
        gpu.ours.Event(True),
    )
    gpu.native.Stream.assert_called_once_with(torch.device(gpu.kind, 0), priority=-1)
    with gpu.ours.stream(stream):
        start.record(stream)
        stream.record_event(end).wait(stream)
    assert (stream.handle, start.elapsed_time(end)) == (77, 2.5)
    assert gpu.native.set_stream.call_args_list == [
        mock.call(native),
        mock.call(gpu.native.current_stream.return_value),
    ]
    native.wait_event.assert_called_once_with(gpu.native.Event.return_value)


def test_mps(monkeypatch):
    mps = fake_module(monkeypatch, "mps", 1)
    mps.current_allocated_memory.return_value, mps.recommended_max_memory.return_value = 5, 100
    mps.driver_allocated_memory.side_effect = lambda: 10 if mps.empty_cache.called else 30
    assert (
        compat.memory_allocated("mps"),
        compat.mem_get_info("mps"),
        compat.empty_cache("mps"),
    ) == (5, (70, 100), 20)
    assert compat.device_properties("mps").vendor == "Apple"
    compat.Stream("mps").record_event()
    mps.synchronize.assert_called_once_with()
    with pytest.raises(compat.UnsupportedError, match="max_memory_allocated for mps"):
        compat.max_memory_allocated("mps")


def test_the_out_of_memory_class():
    assert compat.is_oom(torch.OutOfMemoryError("anything"))


def test_a_state_is_restored_whatever_torchs_default_device(gpu):
    gpu.native.get_rng_state.return_value = torch.tensor([1, 2], dtype=torch.uint8)
    state = compat.get_rng_state()
    with torch.device("meta"):
        compat.set_rng_state(state)
    assert gpu.native.set_rng_state.call_args.args[0].tolist() == [1, 2]


def test_a_state_from_more_devices_than_are_visible_is_restored(gpu):
    gpu.native.get_rng_state.return_value = torch.tensor([1, 2], dtype=torch.uint8)
    state = compat.get_rng_state()
    gpu.native.device_count.return_value, gpu.native.current_device.return_value = 1, 0
    compat.set_rng_state(state)
    gpu.native.set_rng_state.assert_called_once()


def test_a_state_from_before_a_devices_first_use_rewinds_it(gpu):
    gpu.native.is_initialized.return_value = False
    compat.manual_seed(5)
    state = compat.get_rng_state()
    gpu.native.is_initialized.return_value = True
    gpu.native.reset_mock()
    compat.set_rng_state(state)
    gpu.native.manual_seed_all.assert_called_with(5)


def test_a_compiled_function_may_name_a_device(monkeypatch):
    if torch.accelerator.is_available():
        pytest.skip("a real accelerator is present")
    kind = compat.get_backend()._adapter.devices.accelerators()["mps"]
    monkeypatch.setattr(torch.mps, "is_available", torch.compiler.disable(lambda: True))
    monkeypatch.setattr(torch.mps, "device_count", torch.compiler.disable(lambda: 1))
    monkeypatch.setattr(type(kind), "place", lambda self, index: torch.device("cpu"))

    @torch.compile(fullgraph=True, backend="eager")
    def shifted(x):
        return x + compat.arange(3, device="mps")

    assert [shifted(torch.ones(3)).tolist() for _ in range(2)] == [[1, 2, 3]] * 2


def test_an_xpu_says_whether_it_has_float64(monkeypatch):
    fake_module(monkeypatch, "xpu", 1).get_device_properties.return_value.has_fp64 = False
    monkeypatch.setattr(torch.xpu, "current_device", lambda: 0)
    dtypes = compat.__array_namespace_info__().dtypes(device="xpu", kind="real floating")
    assert list(dtypes) == ["float32"]


def test_torchs_spellings_reach_the_device(gpu):
    module = getattr(import_module("compat.torch"), gpu.kind)
    handle = {"cuda": "cuda_stream", "xpu": "sycl_queue"}[gpu.kind]
    setattr(gpu.native.current_stream.return_value, handle, 77)
    assert getattr(module.current_stream(), handle) == 77
    module.manual_seed(5)
    gpu.native.manual_seed.assert_called_once_with(5)
    gpu.native.memory_stats.return_value = {"num_ooms": 2}
    gpu.native.memory_allocated.return_value = 9
    nested = module.memory_stats_as_nested_dict(0)
    assert (nested["num_ooms"], nested["allocated_bytes"]["all"]["current"]) == (2, 9)
