"""Memory statistics, tracking and recovery."""

import gc
import weakref

import pytest

import compat
from tests.helpers import MIB, run_script


def block(mebibytes, device):
    return compat.ones(mebibytes * MIB // 4, device=device)


@pytest.mark.old_paddle_may_refuse
def test_statistics_follow_a_tensor(compat_device):
    block(1, compat_device)
    gc.collect()
    compat.empty_cache("cpu")
    compat.reset_peak_memory_stats(compat_device)
    start = compat.memory_allocated(compat_device)
    x = block(64, compat_device)
    assert compat.memory_allocated(compat_device) - start == pytest.approx(64 * MIB, rel=0.02)
    assert compat.memory_reserved(compat_device) >= 64 * MIB
    del x
    compat.empty_cache("cpu")  # the CPU's peak would count freed memory that is still resident
    block(96, compat_device)  # comes and goes between two readings
    assert compat.memory_allocated(compat_device) - start == pytest.approx(0, abs=MIB)
    assert compat.max_memory_allocated(compat_device) - start == pytest.approx(96 * MIB, rel=0.1)
    assert compat.max_memory_reserved(compat_device) >= 96 * MIB
    compat.reset_peak_memory_stats(compat_device)
    assert compat.max_memory_allocated(compat_device) - start == pytest.approx(0, abs=4 * MIB)


@pytest.mark.old_paddle_may_refuse
def test_statistics_by_torchs_keys(compat_device):
    start = compat.memory_allocated(compat_device)
    kept = block(32, compat_device)
    now = compat.memory_stats(compat.device_of(kept))["allocated_bytes.all.current"]
    assert now - start == pytest.approx(32 * MIB, rel=0.05)
    title, allocated, reserved = compat.memory_summary(compat_device, True).splitlines()
    assert str(compat_device) in title
    assert float(allocated.split()[1].replace(",", "")) == pytest.approx(now / MIB, abs=1)
    assert reserved.startswith("reserved")


def test_empty_cache_gives_back_the_heap(compat_backend):
    code = """
        import os, compat
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        pairs = [(compat.ones(16384), compat.ones(1)) for _ in range(3200)]  # 200 MiB
        survivors = [small for _, small in pairs]
        del pairs
        before = resident()
        print(compat.empty_cache("cpu"), before - resident())
    """
    released, fall = map(int, run_script(code, env={"COMPAT_BACKEND": compat_backend.name}).split())
    assert fall > 150 * MIB
    assert released == pytest.approx(fall, abs=MIB)


@pytest.mark.old_paddle_may_refuse
def test_trackers_nest(compat_device, capfd):
    with compat.track_memory(compat_device) as outer:
        block(48, compat_device)
        kept = block(8, compat_device)
        with compat.track_memory(compat_device) as inner:
            doubled = kept * 2
            view = compat.reshape(doubled, (2, -1))
            block(16, compat_device)
            compat.reset_peak_memory_stats(compat_device)
    del kept, doubled, view
    statistics = [statistic / MIB for statistic in (inner.net, inner.peak, outer.net, outer.peak)]
    assert statistics == pytest.approx([8, 24, 16, 48], rel=0.01)
    assert capfd.readouterr() == ("", "")


def test_is_oom_knows_the_hosts_error(compat_backend):
    with pytest.raises((MemoryError, RuntimeError)) as caught:
        compat.empty(2**50)
    assert compat.is_oom(caught.value)


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (RuntimeError("MPS backend out of memory (MPS allocated: 9 GB)"), True),
        (RuntimeError("NPU out of memory. Tried to allocate 2 GiB"), True),
        (OSError("(External) ResourceExhaustedError: Out of memory error on GPU 0."), True),
        (RuntimeError("UR backend returns: 39 (UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)"), True),
        (OSError("(External) conv2d XDNN Error, XDNN_NO_ENOUGH_WORKSPACE"), True),
        (RuntimeError("Invalid buffer size: 14.75 GB"), True),
        (OSError("(External) CUBLAS error(3). [Hint: 'CUBLAS_STATUS_ALLOC_FAILED'"), True),
        (OSError("(External) CUDA error(2), out of memory."), True),
        (RuntimeError("cuFFT error: CUFFT_ALLOC_FAILED"), True),
        (RuntimeError("cusolver error: CUSOLVER_STATUS_ALLOC_FAILED"), True),
        (RuntimeError("CUDA driver error: out of memory"), True),
        (RuntimeError('NVML_SUCCESS == r INTERNAL ASSERT FAILED at "CUDACachingAllocator'), True),
        (RuntimeError("CUDA error: CUBLAS_STATUS_EXECUTION_FAILED"), False),
        (RuntimeError("Storage size calculation overflowed"), False),
        (RuntimeError("the cache is out of memory pages"), False),
        (ValueError("CUDA out of memory"), False),
    ],
)
def test_is_oom_by_text(error, expected):
    assert compat.is_oom(error) is expected


def test_retry_halves_and_holds_nothing(compat_backend):
    tries = []

    @compat.retry_on_oom(batch_size=20)
    def step(size, *, limit):
        assert all(held() is None for _, held in tries)
        held = compat.ones(size)
        tries.append((size, weakref.ref(held)))
        return compat.empty(2**50 if size > limit else size)

    assert tuple(step(limit=6).shape) == (5,)
    with pytest.raises((MemoryError, RuntimeError)) as caught:
        step(limit=0)
    assert compat.is_oom(caught.value)
    assert [size for size, _ in tries] == [20, 10, 5, 20, 10, 5, 2, 1]


def test_retry_passes_other_errors_at_once():
    sizes = []
    with pytest.raises(ZeroDivisionError):
        compat.retry_on_oom(lambda size: sizes.append(size) or 1 / 0, batch_size=8)()
    assert sizes == [8]
    with pytest.raises(ValueError, match="at least 1"):
        compat.retry_on_oom(print, batch_size=0)
