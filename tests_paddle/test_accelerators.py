"""The routing to CUDA and XPU, with fakes held to the installed Paddle's names and signatures.

Places are faked too: building a real one here would end the process on some versions.
"""

import ctypes
import os
from importlib import import_module
from types import SimpleNamespace
from unittest import mock

import paddle
import pytest

import compat
from compat._contract.distributed import Layout
from tests.helpers import paddle_before, run

XPU_STATISTICS = [
    "memory_allocated",
    "memory_reserved",
    "max_memory_allocated",
    "max_memory_reserved",
    "memory_total",
]


def fake_build(monkeypatch, kind):
    """Pretend to be a build for `kind` with two devices, of which the second is current."""
    if compat.device_count():
        pytest.skip("a real accelerator is present")
    module, fakes = getattr(paddle.device, kind), SimpleNamespace()
    for owner, names in (
        (module, {"device_count", *module.__all__}),
        (paddle.device, ["Stream", "Event", "current_stream", "set_stream", "synchronize"]),
        (paddle, ["get_device", "set_device"]),
    ):
        for name in names:
            setattr(fakes, name, mock.create_autospec(getattr(owner, name)))
            monkeypatch.setattr(owner, name, getattr(fakes, name))
    for other in ("cuda", "xpu"):
        monkeypatch.setattr(paddle, f"is_compiled_with_{other}", lambda other=other: other == kind)
    for place in ("CUDAPlace", "XPUPlace"):
        monkeypatch.setattr(paddle, place, mock.Mock())
    fakes.prefix = {"cuda": "gpu", "xpu": "xpu"}[kind]
    fakes.device_count.return_value, fakes.get_device.return_value = 2, f"{fakes.prefix}:1"
    return fakes


@pytest.fixture(params=["cuda", "xpu"])
def gpu(request, monkeypatch):
    fakes = fake_build(monkeypatch, request.param)
    fakes.kind, fakes.ours = request.param, getattr(compat, request.param)
    return fakes


def test_calls_name_their_device_as_text(gpu):
    assert (str(compat.best_device()), gpu.ours.current_device()) == (f"{gpu.kind}:1", 1)
    with gpu.ours.device(0):
        gpu.ours.synchronize(0)
    gpu.synchronize.assert_called_once_with(f"{gpu.prefix}:0")
    assert gpu.set_device.call_args_list == [
        mock.call(f"{gpu.prefix}:0"),
        mock.call(f"{gpu.prefix}:1"),
    ]
    with pytest.raises(compat.DeviceError):
        gpu.ours.set_device(2)


def test_a_device_that_the_launcher_left_out(gpu, monkeypatch):
    monkeypatch.setenv(f"FLAGS_selected_{gpu.prefix}s", "1")
    with pytest.raises(compat.DeviceError, match="FLAGS_selected"):
        compat.zeros(1, device=f"{gpu.kind}:0")


def test_a_rank_tells_paddles_core_its_one_device(gpu, monkeypatch):
    """Or else `empty_cache` would start every device. The core reads its variable at import."""
    if paddle_before(3, 0):
        pytest.xfail("a group of processes needs Paddle 3.0")
    adapter = compat.get_backend()._adapter.distributed
    monkeypatch.setattr(paddle, "set_flags", set_flags := mock.Mock())
    monkeypatch.setattr(paddle.distributed, "init_parallel_env", mock.Mock())
    monkeypatch.setattr(paddle.distributed, "is_initialized", lambda: True)
    monkeypatch.setattr(adapter, "_rendezvous", mock.Mock(), raising=False)
    with mock.patch.dict(os.environ):
        adapter.start(Layout(1, 2, 1, 2, "127.0.0.1", 1), gpu.kind, 1)
    set_flags.assert_called_once_with({f"FLAGS_selected_{gpu.prefix}s": "1"})


def test_empty_cache_looks_at_every_device_and_skips_idle_ones(gpu):
    if not hasattr(gpu, "memory_reserved"):
        pytest.xfail("XPU statistics need Paddle 3.2")
    gpu.memory_reserved.side_effect = lambda index: [300, 0][index] * (not gpu.empty_cache.called)
    assert [compat.empty_cache(), compat.empty_cache()] == [300, 0]
    gpu.empty_cache.assert_called_once_with()


@pytest.mark.old_paddle_may_refuse
def test_statistics_and_peaks(gpu):
    for name in XPU_STATISTICS[:4]:
        getattr(gpu, name, mock.Mock()).side_effect = lambda index, name=name: len(name) + index
        assert (getattr(gpu.ours, name)(0), getattr(compat, name)()) == (len(name), len(name) + 1)
    compat.reset_peak_memory_stats()
    gpu.reset_max_memory_allocated.assert_called_once_with(1)
    gpu.reset_max_memory_reserved.assert_called_once_with(1)


def test_xpu_without_statistics_is_still_emptied(monkeypatch):
    gpu = fake_build(monkeypatch, "xpu")
    if not hasattr(gpu, "empty_cache"):
        pytest.xfail("the call needs Paddle 3.0")
    for name in XPU_STATISTICS:
        monkeypatch.delattr(paddle.device.xpu, name, raising=False)
    assert compat.xpu.empty_cache() == 0
    gpu.empty_cache.assert_called_once_with()
    assert tuple(compat.device_properties("xpu")) == (None, "Kunlunxin", None, None)


def test_xpu_without_the_call_warns_once(monkeypatch):
    fake_build(monkeypatch, "xpu")
    for name in ["empty_cache", *XPU_STATISTICS]:
        monkeypatch.delattr(paddle.device.xpu, name, raising=False)
    with pytest.warns(compat.CompatWarning, match=r"needs Paddle 3\.0") as caught:
        assert [compat.empty_cache(), compat.xpu.empty_cache()] == [0, 0]
    assert len(caught) == 1


@pytest.mark.old_paddle_may_refuse
def test_xpu_free_memory(monkeypatch):
    gpu = fake_build(monkeypatch, "xpu")
    getattr(gpu, "memory_total", mock.Mock()).return_value = 100
    getattr(gpu, "memory_used", mock.Mock()).return_value = 30
    assert compat.xpu.mem_get_info() == (70, 100)


@pytest.mark.parametrize("rocm", [False, True])
def test_cuda_properties(monkeypatch, rocm):
    gpu = fake_build(monkeypatch, "cuda")
    monkeypatch.setattr(paddle, "is_compiled_with_rocm", lambda: rocm)
    gpu.get_device_properties.return_value = SimpleNamespace(
        name="Card", total_memory=8, major=9, minor=0
    )
    assert tuple(compat.device_properties("gpu:0")) == (
        "Card",
        "AMD" if rocm else "NVIDIA",
        8,
        (9, 0),
    )
    gpu.get_device_properties.assert_called_once_with(0)


def test_streams_and_events(monkeypatch):
    gpu = fake_build(monkeypatch, "cuda")
    monkeypatch.setattr(paddle, "empty", gpu.set_device)  # to see its place among those calls
    stream = compat.cuda.Stream(0, priority=-1)
    gpu.Stream.assert_called_once_with("gpu:0", 1)
    gpu.Stream.return_value._as_parameter_ = ctypes.c_void_p(77)
    stream.record_event().wait(stream)
    # An event is made on the driver's current device, which only an operation changes.
    assert [call.args[0] for call in gpu.set_device.call_args_list] == ["gpu:0", [1], "gpu:1"]
    with compat.cuda.stream(stream):
        assert stream.handle == 77
    assert gpu.set_stream.call_args_list == [
        mock.call(gpu.Stream.return_value),
        mock.call(gpu.current_stream.return_value),
    ]
    gpu.Event.return_value.record.assert_called_once_with(gpu.Stream.return_value)


def test_torchs_spellings_reach_the_device(gpu, monkeypatch):
    if paddle_before(3, 3):
        pytest.xfail("compat.torch is for Paddle 3.3 and later")
    torch = import_module("compat.torch")
    module, adapter = getattr(torch, gpu.kind), compat.get_backend()._adapter
    monkeypatch.setattr(adapter.devices.accelerators()["xpu"], "_streams", {})
    gpu.current_stream.return_value._as_parameter_ = ctypes.c_void_p(77)
    handle = {"cuda": "cuda_stream", "xpu": "sycl_queue"}[gpu.kind]
    assert (module.is_available(), getattr(module.current_stream(), handle)) == (True, 77)
    assert torch.accelerator.current_accelerator() == torch.device(gpu.kind)
    for name in XPU_STATISTICS[:4]:
        getattr(gpu, name).return_value = len(name)
    assert module.memory_stats(0)["allocated_bytes.all.peak"] == len("max_memory_allocated")
    torch.accelerator.empty_cache()
    gpu.empty_cache.assert_called_once_with()
    monkeypatch.setattr(adapter.devices, "move", move := mock.Mock(return_value=compat.ones(1)))
    getattr(torch.Tensor, gpu.kind)(compat.ones(1), 0, non_blocking=True)
    place = paddle.CUDAPlace if gpu.kind == "cuda" else paddle.XPUPlace
    move.assert_called_once_with(mock.ANY, place.return_value, True)
    place.assert_called_with(0)


def test_xpu_streams_keep_their_identity(monkeypatch):
    """Paddle's current stream is one object that follows each change, and has no `query`."""
    gpu = fake_build(monkeypatch, "xpu")
    if paddle_before(3, 2):
        with pytest.raises(compat.UnsupportedError, match=r"3\.2"):
            compat.xpu.Stream().handle  # noqa: B018
        return

    def native(handle):
        pointer = ctypes.c_void_p(handle)
        stream = mock.Mock(_as_parameter_=pointer, chooses=pointer)
        stream.query.side_effect = RuntimeError
        return stream

    live = gpu.current_stream.return_value = native(1)
    gpu.Stream.side_effect = [native(2), native(3)]
    gpu.set_stream.side_effect = lambda chosen: setattr(live, "_as_parameter_", chosen.chooses)
    monkeypatch.setattr(compat.get_backend()._adapter.devices.accelerators()["xpu"], "_streams", {})

    first, outer, inner = compat.xpu.current_stream(), compat.xpu.Stream(), compat.xpu.Stream()
    with outer:
        with inner:
            assert (first.handle, compat.xpu.current_stream()) == (1, inner)
        assert live._as_parameter_.value == 2
        assert first.query()
        gpu.synchronize.assert_called_once_with("xpu:1")
    assert (live._as_parameter_.value, compat.xpu.current_stream()) == (1, first)
    gpu.current_stream.assert_called_once()  # each call would wait for the device


def test_autocast_warns_on_a_gpu_too_old_for_bfloat16(monkeypatch):
    fake_build(monkeypatch, "cuda")
    monkeypatch.setattr(paddle, "matmul", mock.Mock(side_effect=ValueError("(InvalidArgument)")))
    with (
        pytest.warns(compat.CompatWarning, match="no bfloat16"),
        compat.autocast("cuda", "bfloat16"),
    ):
        pass


def test_an_unwritable_home_is_named(tmp_path):
    (tmp_path / ".cache").write_text("a file, where Paddle wants a folder")
    result = run("-c", "import compat; compat.set_backend('paddle')", env={"HOME": str(tmp_path)})
    assert "Reinstall" not in result.stderr
    assert "set HOME" in result.stderr or (paddle_before(3, 3) and not result.returncode)
