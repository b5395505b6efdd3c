"""Devices, streams and events. Tests with `compat_device` also run on every device present."""

import copy
import pickle
import time

import pytest
from hypothesis import given, strategies as st

import compat
from compat._devices.accelerators import find_accelerator
from tests.helpers import leaf, values


@pytest.mark.parametrize(
    ("spec", "text"),
    [
        ("cpu", "cpu"),
        ("cpu:0", "cpu"),
        (" GPU:1 ", "cuda:1"),
        ("cuda", "cuda"),
        (1, "cuda:1"),
        ("metax_gpu:02", "metax_gpu:2"),
    ],
)
def test_names(spec, text):
    device = compat.Device(spec)
    assert str(device) == text
    assert {device} == {
        compat.Device(text),
        pickle.loads(pickle.dumps(device)),
        copy.deepcopy(device),
    }
    assert (device.type, device.index) == (
        text.partition(":")[0],
        int(text[-1]) if ":" in text else None,
    )
    with pytest.raises(AttributeError):
        device.index = 3


@pytest.mark.parametrize(
    "spec",
    ["", "cuda:", "cuda:-1", "cuda:x", "cuda:0:1", "cpu:1", "cuda:²", "x" * 10**4, -1, True, None],
    ids=repr,
)
def test_bad_names(spec):
    with pytest.raises(compat.DeviceError, match="does not name a device"):
        compat.Device(spec)


def test_torch_spelling():
    assert compat.device("gpu", 1) == compat.Device("cuda:1")
    with pytest.raises(compat.DeviceError, match="once"):
        compat.device("cuda:0", 1)


CALLS = [
    compat.synchronize,
    compat.empty_cache,
    compat.memory_allocated,
    compat.max_memory_reserved,
    compat.reset_peak_memory_stats,
    compat.mem_get_info,
    compat.device_properties,
    compat.Stream,
    compat.current_stream,
    compat.set_default_device,
    compat.GradScaler,
    lambda device: compat.zeros(1, device=device),
    lambda device: compat.rand(1, device=device),
    lambda device: compat.asarray([1.0], device=device),
    lambda device: compat.to_device(compat.ones(1), device),
    lambda device: compat.track_memory(device).__enter__(),
    lambda device: compat.autocast(device).__enter__(),
]


@given(
    kind=st.sampled_from(["cuda", "gpu", "xpu", "mps", "npu", "simdev", "ipu"]),
    extra=st.integers(0, 2**70),
)
def test_an_absent_device_is_an_error(compat_device, kind, extra):
    count = compat.device_count(kind)
    for device in [f"{kind}:{count + extra}", *([] if count else [kind])]:
        for call in CALLS:
            with pytest.raises(compat.DeviceError, match="which has: cpu"):
                call(device)


def test_counts_agree_with_the_best_device(compat_device):
    assert compat.device_count(compat_device.type) > (compat_device.index or 0)
    assert (compat.best_device().type == "cpu") == (compat.device_count() == 0)


def test_new_tensors_go_to_the_default_device(compat_device):
    makers = [
        lambda: compat.zeros(2),
        lambda: compat.empty(2),
        lambda: compat.full((), 1.5),
        lambda: compat.eye(2),
        lambda: compat.arange(3),
        lambda: compat.arange(0.0, 1.0, 0.5),
        lambda: compat.linspace(0, 1, 3),
        lambda: compat.asarray([1, 2]),
        lambda: compat.rand(2),
        lambda: compat.randn(2),
        lambda: compat.randint(0, 3, 2),
        lambda: compat.randperm(3),
        lambda: compat.fft.fftfreq(4),
        lambda: compat.randn(2, generator=compat.Generator(0)),
    ]
    with compat.use_device(compat_device):
        assert compat.default_device() == compat_device
        assert {compat.device_of(make()) for make in makers} == {compat_device}
    assert {compat.device_of(make()) for make in makers} == {
        compat.default_device(),
        compat.Device("cpu"),
    }


def test_a_native_device_is_understood(compat_device):
    x = compat.ones(1, device=compat_device)
    assert compat.Device(x.place if hasattr(x, "place") else x.device) == compat_device


def test_a_move_keeps_its_input_and_its_gradient(compat_device):
    for source in compat.__array_namespace_info__().devices():
        x = leaf([1.0, 2.0], "float32", source)
        moved = compat.to_device({"x": x}, compat_device)["x"]
        assert (compat.device_of(x), compat.device_of(moved)) == (source, compat_device)
        assert (moved is x) == (source == compat_device)
        loss = compat.sum(moved * moved)
        compat.backward(loss, retain_graph=True)
        compat.backward(loss, retain_graph=True)
        assert (values(x.grad), compat.device_of(x.grad)) == ([4, 8], source)
        assert values(compat.grad(loss, x)[0]) == [2, 4]
        with pytest.raises(compat.GradError, match="freed"):
            compat.backward(loss)


@pytest.mark.compat_only("paddle")
def test_a_tensor_on_a_device_is_handed_over_after_a_wait(compat_backend, accelerator, monkeypatch):
    """The first half of `convert` and `bridge`. No simulator is known to both frameworks."""
    monkeypatch.setattr(compat_backend.native.utils.dlpack, "to_dlpack", lambda x: "a capsule")
    x = compat.ones(2, device=accelerator)
    assert compat_backend._adapter.creation.to_dlpack(x) == "a capsule"


def test_only_trees_are_moved(compat_backend):
    for other in (compat.nn.Linear(1, 1), {"x": compat.ones(1)}.values()):
        with pytest.raises(TypeError, match=r"module\.to"):
            compat.to_device(other, "cpu")
    assert compat.to_device(None, "cpu") is None


def test_a_type_alone_follows_the_current_device(accelerator):
    before = compat.device_of(compat.ones(1, device=accelerator.type))
    kind, index = find_accelerator(compat.get_backend()._adapter, accelerator)
    with kind.selected(index):
        assert compat.device_of(compat.ones(1, device=accelerator.type)) == accelerator
    assert compat.device_of(compat.ones(1, device=accelerator.type)) == before


def test_two_devices_in_one_call_are_refused(accelerator):
    if accelerator.type == "simdev" and compat.get_backend().name == "torch":
        pytest.xfail("torch's simulator borrows kernels that do not check")
    x = compat.ones((2, 2), device=accelerator)
    for other in set(compat.__array_namespace_info__().devices()) - {accelerator}:
        y = compat.ones((2, 2), device=other)
        for call in (compat.add, compat.matmul, lambda *both: compat.concat(both)):
            with pytest.raises(compat.DeviceError):
                call(x, y)


@pytest.mark.old_paddle_may_refuse
def test_a_move_has_a_second_derivative(compat_device):
    x = leaf([1.0, 2.0], "float32")
    moved = compat.to_device(x, compat_device)
    (slope,) = compat.grad(compat.sum(moved * moved * moved), x, create_graph=True)
    assert values(compat.grad(compat.sum(slope), x)[0]) == [6, 12]


def test_streams(compat_device):
    before = compat.current_stream(compat_device)
    stream = compat.Stream(compat_device)
    with compat.use_stream(stream):
        assert compat.current_stream(compat_device) == stream
        x = compat.ones(4, device=compat_device) * 2
    with stream:
        assert len({compat.current_stream(compat_device), stream}) == 1
    before.wait_stream(stream)
    stream.synchronize()
    assert stream.query()
    assert (stream.device, compat.current_stream(compat_device)) == (compat_device, before)
    assert values(x) == [2] * 4


def test_events_measure_milliseconds(compat_device):
    stream = compat.current_stream(compat_device)
    start, end = compat.Event(enable_timing=True), compat.Event(enable_timing=True)
    with pytest.raises(ValueError, match="record them first"):
        start.elapsed_time(end)
    began = time.perf_counter()
    start.record(stream)
    start.synchronize()
    time.sleep(0.02)
    stream.record_event(end).wait(stream)
    assert 19 < start.elapsed_time(end) <= (time.perf_counter() - began) * 1000
    assert end.query()
    with pytest.raises(ValueError, match="enable_timing"):
        start.elapsed_time(stream.record_event())


def test_the_cpu_describes_itself(compat_backend):
    assert compat.device_properties("cpu").total_memory == compat.mem_get_info("cpu")[1] > 0
    assert compat.Stream("cpu").handle == 0


@pytest.mark.parametrize("kind", ["cuda", "xpu"])
def test_namespaces_without_their_device(compat_backend, kind):
    namespace = getattr(compat, kind)
    if namespace.is_available():
        pytest.skip(f"{kind} is present")
    quiet = "device_count is_current_stream_capturing empty_cache memory_allocated"
    quiet += " memory_reserved max_memory_allocated max_memory_reserved"
    assert {getattr(namespace, name)() for name in quiet.split()} == {0}
    assert (namespace.mem_get_info(), namespace.reset_peak_memory_stats()) == ((0, 0), None)
    loud = "current_device get_device_name get_device_properties get_device_capability"
    loud += " synchronize Stream Event current_stream"
    calls = [getattr(namespace, name) for name in loud.split()]
    for call in [
        *calls,
        lambda: namespace.set_device(0),
        namespace.device(0).__enter__,
        namespace.stream(None).__enter__,
    ]:
        with pytest.raises(compat.DeviceError):
            call()
