"""A loader's worker processes: what they send, how they fail, and when they end."""

import multiprocessing
import os
import time

import pytest

import compat
from compat.data import DataLoader, TensorDataset
from tests import datasets
from tests.datasets import Numbers
from tests.helpers import dtype_of, run, values

pytestmark = pytest.mark.old_paddle_may_refuse


@pytest.fixture(autouse=True)
def _no_worker_is_left():
    yield
    assert not multiprocessing.active_children()


def forked(dataset, **options):
    return DataLoader(dataset, **{"num_workers": 2, **options}, multiprocessing_context="fork")


class Counting:
    def __init__(self, context):
        self.counter = context.Value("i", 0)

    def __call__(self, number):
        with self.counter.get_lock():
            self.counter.value += 1


def test_spawned_workers_get_tensors_and_shared_values():
    context = multiprocessing.get_context("spawn")
    init, rows = Counting(context), compat.reshape(compat.arange(60_000), (3, -1))
    loader = DataLoader(
        TensorDataset(rows), 2, num_workers=1, worker_init_fn=init, multiprocessing_context=context
    )
    assert values(compat.concat([x for (x,) in loader])) == values(rows)
    assert init.counter.value == 1


def test_what_cannot_be_spawned_is_named():
    loader = DataLoader([1], num_workers=1, collate_fn=lambda x: x, multiprocessing_context="spawn")
    with pytest.raises(TypeError, match="top level of a module"):
        iter(loader)


@pytest.mark.parametrize("size", [0, 3, 70_000])
@pytest.mark.parametrize("dtype", ["bool", "bfloat16", "float16", "int64", "complex64"])
def test_tensors_arrive_whole_and_writable(dtype, size):
    x = compat.astype(compat.reshape(compat.arange(2 * size) % 3, (size, 2)), dtype)
    strided = compat.matrix_transpose(x)
    (found,) = forked([{"x": strided, "name": "a"}], batch_size=None, num_workers=1)
    assert (dtype_of(found["x"]), values(found["x"])) == (dtype, values(strided))
    assert compat.backend_of(found["x"]) is compat.get_backend()
    assert not compat.any(compat.assign(found["x"], False))


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="counts open files as Linux does")
def test_hoarded_batches_do_not_use_up_file_descriptors():
    before = len(os.listdir("/proc/self/fd"))
    batches = list(forked(Numbers(200, lambda i: compat.full(20_000, i))))
    assert len(os.listdir("/proc/self/fd")) < before + 100
    assert [int(x[0, -1]) for x in batches] == list(range(200))


def test_an_exception_reaches_the_caller_and_the_epoch_goes_on():
    batches = iter(forked(Numbers(4, datasets.fail_at_two), batch_size=None))
    assert [next(batches), next(batches)] == [0, 1]
    with pytest.raises(KeyError, match=r"(?s)worker 0:\n.*fail_at_two.*sample two"):
        next(batches)
    assert list(batches) == [3]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"worker_init_fn": lambda number: 1 / 0}, ZeroDivisionError, "worker 0"),
        ({"collate_fn": lambda batch: b"\xff".decode()}, RuntimeError, "UnicodeDecodeError"),
        ({"collate_fn": lambda batch: (x for x in batch)}, TypeError, "pickle"),
    ],
)
def test_other_failures_are_reported(options, error, message):
    batches = iter(forked([1], **options))
    with pytest.raises(error, match=message):
        next(batches)
    assert not list(batches)


def test_a_killed_worker_is_an_error_and_the_next_epoch_has_new_ones():
    dataset = Numbers(6, datasets.die_at_two)
    loader = forked(dataset, batch_size=None, persistent_workers=True)
    with pytest.raises(RuntimeError, match=r"worker 0 .* signal 9"):
        list(loader)
    assert not multiprocessing.active_children()
    dataset.action = None
    assert list(loader) == list(range(6))


def test_a_timeout_ends_a_stuck_worker():
    with pytest.raises(RuntimeError, match=r"timed out after 0\.2 seconds"):
        list(forked(Numbers(4, datasets.stall_at_zero), timeout=0.2))


def test_out_of_order_batches_pass_a_stuck_worker():
    batches = iter(forked(Numbers(8, datasets.stall_at_zero), batch_size=None, in_order=False))
    assert [next(batches) for _ in range(6)] == [1, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("persistent", [False, True])
def test_workers_persist_only_if_asked(persistent):
    loader = forked(Numbers(4, datasets.process_id), batch_size=None, persistent_workers=persistent)
    next(iter(loader))
    assert len({*loader, *loader}) == (2 if persistent else 4)


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rpartition(")")[2].split()[0] != "Z"
    except FileNotFoundError:
        return False


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="finds processes as Linux does")
def test_workers_end_when_the_main_process_is_killed(compat_backend):
    code = """if True:
        import os
        from compat.data import DataLoader
        from tests.datasets import Numbers, process_id
        batches = iter(DataLoader(Numbers(99, process_id), None, num_workers=2))
        print(next(batches), next(batches), flush=True)
        os.kill(os.getpid(), 9)
    """
    pids = run("-c", code, env={"COMPAT_BACKEND": compat_backend.name}).stdout.split()
    assert len(pids) == 2
    deadline = time.monotonic() + 30
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.1)
