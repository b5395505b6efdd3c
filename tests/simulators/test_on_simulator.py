"""compat's statistics against the simulator's own counts. Collected only with `--simulator`."""

import gc
import json
import runpy
import sys

import pytest

import compat
from tests import simulators
from tests.helpers import MIB, ROOT, paddle_before, run_script
from tests.test_memory import block

DEVICES = ["simdev:0", "simdev:1"]
pytestmark = [pytest.mark.usefixtures("simulator"), pytest.mark.old_paddle_may_refuse]


@pytest.fixture
def simulator(compat_backend):
    gc.collect()
    if not paddle_before(3, 2):
        compat.empty_cache()
        assert held() == [0, 0]


def held():
    return [simulators.held(index) for index in (0, 1)]


def test_it_is_found():
    assert (compat.device_count(), compat.device_count("simdev"), compat.best_device()) == (
        2,
        2,
        compat.Device("simdev:0"),
    )
    assert not compat.cuda.is_available()
    assert compat.device_of(compat.ones(1)) == compat.Device("cpu")


@pytest.mark.parametrize("index", [0, 1])
@pytest.mark.parametrize("named", [False, True])
def test_empty_cache_returns_what_the_device_gave_back(index, named):
    tensors = [block(16, DEVICES[index]) for _ in range(3)]
    del tensors
    before = held()
    if paddle_before(3, 2):
        with pytest.warns(compat.CompatWarning, match=r"needs Paddle 3\.2"):
            assert compat.empty_cache() == 0
        return
    assert before[index] >= 48 * MIB
    assert [compat.memory_reserved(device) for device in DEVICES] == before
    assert compat.empty_cache(DEVICES[index] if named else None) == sum(before)
    assert held() == [compat.memory_reserved(device) for device in DEVICES] == [0, 0]


def test_each_device_has_its_own_statistics():
    block(32, DEVICES[0])
    block(8, DEVICES[1])
    compat.reset_peak_memory_stats(DEVICES[1])
    kept = block(4, DEVICES[1])
    assert [compat.memory_allocated(device) for device in (None, *DEVICES)] == [0, 0, 4 * MIB]
    assert compat.max_memory_allocated(DEVICES[0]) >= 32 * MIB
    assert compat.max_memory_allocated(DEVICES[1]) == 4 * MIB
    assert compat.device_of(kept) == compat.Device(DEVICES[1])


def test_a_tracker_leaves_the_devices_peak_true():
    compat.reset_peak_memory_stats(DEVICES[1])
    block(32, DEVICES[1])
    with compat.track_memory(DEVICES[1]):
        block(1, DEVICES[1])
    assert compat.max_memory_allocated(DEVICES[1]) == 32 * MIB


def test_synchronize_reaches_its_device():
    before = [simulators.waits(index) for index in (0, 1)]
    compat.synchronize(DEVICES[1])
    assert [simulators.waits(index) for index in (0, 1)] == [before[0], before[1] + 1]


@pytest.mark.filterwarnings("ignore:empty_cache released nothing.* needs Paddle 3.2")
def test_retry_recovers_from_a_full_device():
    sizes, start = [], compat.memory_allocated(DEVICES[1])

    def step(size, each):
        sizes.append((size, compat.memory_allocated(DEVICES[1]) - start))
        return len([block(each, DEVICES[1]) for _ in range(size)])

    assert compat.retry_on_oom(step, batch_size=16)(40) == 4
    assert sizes == [(16, 0), (8, 0), (4, 0)]
    with pytest.raises((MemoryError, RuntimeError)) as caught:
        compat.retry_on_oom(step, batch_size=2)(2 * simulators.CAPACITY // MIB)
    assert compat.is_oom(caught.value)


def test_the_quick_start_has_the_cpus_losses(monkeypatch, tmp_path):
    losses = []
    for device in ("cpu", DEVICES[1]):
        monkeypatch.setattr(
            sys, "argv", ["quickstart", "--device", device, "--results", str(tmp_path / "out")]
        )
        monkeypatch.setattr(compat, "empty_cache", lambda device: 0)  # which an old Paddle warns of
        runpy.run_path(str(ROOT / "examples/quickstart.py"), run_name="__main__")
        results = json.loads((tmp_path / "out").read_text())
        assert results["device"] == device
        losses.append(results["losses"])
    assert losses[1] == pytest.approx(losses[0], abs=1e-5)


def test_the_drop_in_example_trains_and_gives_its_memory_back(compat_backend):
    if paddle_before(3, 3):
        pytest.xfail("adoption needs Paddle 3.3")
    name, example = compat_backend.name, ROOT / "examples/drop_in"
    code = f"""
        import gc, sys
        from tests import simulators
        simulators.start("{name}")
        import compat
        compat.set_backend("{name}")
        compat.adopt("train", "model")
        sys.path.insert(0, r"{example}")
        import train
        train.EPOCHS = 2
        train.main()
        gc.collect()
        used = simulators.held(0)
        train.torch.accelerator.empty_cache()
        print(used, simulators.held(0), simulators.held(1))
    """
    *_, accuracy, memory = run_script(code, cwd=ROOT, env={"OMP_NUM_THREADS": "1"}).splitlines()
    used, *left = map(int, memory.split())
    assert float(accuracy.split()[-1].rstrip("%")) > 80
    assert (used > 0, left) == (True, [0, 0])


# Last, since Paddle keeps for good a block that was allocated on another stream.
def test_a_stream_brings_its_device_along():
    stream = compat.Stream(DEVICES[1])
    assert stream.handle not in (0, compat.current_stream(DEVICES[1]).handle)
    with compat.use_stream(stream):
        assert (compat.best_device(), compat.current_stream()) == (stream.device, stream)
        assert compat.device_of(compat.ones(1, device="simdev")) == stream.device
    assert compat.best_device() == compat.Device(DEVICES[0])
