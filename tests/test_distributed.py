"""`compat.distributed`, in a world of one and in two real processes on loopback."""

import copy
import functools
import multiprocessing
import os
import socket
from unittest import mock

import pytest

import compat
from compat import distributed as dist, nn
from compat._devices.accelerators import AcceleratorDevice
from compat._distributed import collectives, group
from compat._distributed.launchers import launched_layout
from compat.testing import assert_close
from tests import ranks
from tests.helpers import ROOT, paddle_before, run, run_script, values

EXAMPLE = ROOT / "examples" / "data_parallel.py"


@pytest.fixture
def joinable(compat_backend):
    if paddle_before(3, 0):
        pytest.xfail("a group of processes needs Paddle 3.0")
    return compat_backend.name


def test_collectives_and_data_parallel_on_two_ranks(joinable):
    both = {"BOTH": "1"} if len(compat.available_backends()) > 1 else {}
    with mock.patch.dict(os.environ, both):
        before = dict(os.environ)
        outcomes = dist.spawn(ranks.run_checks, nprocs=2, device="cpu")
        assert os.environ == before
    assert [list(outcome) for outcome in outcomes] == [list(ranks.CHECKS)] * 2
    failures = [text for outcome in outcomes for text in outcome.values() if text]
    assert not failures, "\n".join(failures)
    assert not dist.is_initialized()


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ("raise", r"(?s)rank 1 of 2 failed.*in fail.*KeyError: 'the cause'"),
        ("die", "rank 1 ended with the signal 9"),
        ("return", "rank 0 is at barrier, and rank 1 at the end of its function"),
    ],
)
def test_a_failing_rank_ends_the_others(joinable, how, words):
    with pytest.raises(RuntimeError, match=words):
        dist.spawn(ranks.fail, (how,), nprocs=2, device="cpu")
    assert not multiprocessing.active_children()


FORKED_RANKS = """
    import contextlib, os, signal, socket, time, compat, pytest
    from compat import distributed as dist, nn
    from compat.torch import distributed as spelled, multiprocessing
    from tests.test_distributed import free_port

    def place(rank, port):
        os.environ.update(RANK=str(rank), WORLD_SIZE="2", MASTER_PORT=str(port))

    def fail_to_join(_, rank, port, words):
        place(rank, port)
        with pytest.raises(RuntimeError, match=words):
            dist.init("cpu", timeout=1)

    def outlive(rank, port, how):
        place(rank, port)
        dist.init("cpu", timeout=5)
        loss = compat.sum(dist.data_parallel(nn.Linear(1, 1))(compat.ones((1, 1))))
        if rank:
            os._exit(0) if how == "die" else time.sleep(7)
        with pytest.raises(compat.GradError, match="another rank has died"):
            compat.backward(loss)

    def interrupted(rank, port):
        # One of the limits: on torch, Ctrl-C takes effect only when the wait ends.
        place(rank, port)
        dist.init("cpu", timeout=60)
        pids = dist.all_gather_object(os.getpid())
        if rank:
            time.sleep(1.5)
            os.kill(pids[0], signal.SIGINT)
            time.sleep(3)
            return open("late", "w").close()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            with contextlib.suppress(RuntimeError):  # the other rank has ended by then
                dist.barrier()
            time.sleep(1)
        assert os.path.exists("late") == (compat.get_backend().name == "torch")

    def by_file(rank):
        spelled.init_process_group("gloo", f"file://{os.getcwd()}/note", rank=rank, world_size=2)
        spelled.all_reduce(x := compat.ones(1))
        assert x.tolist() == [2]
        spelled.destroy_process_group()

    def fork(work, *args, nprocs=1):
        return multiprocessing.start_processes(work, args, nprocs, False, start_method="fork")

    compat.ones(1)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        groups = [
            fork(fail_to_join, 0, taken.getsockname()[1], "in use"),
            fork(fail_to_join, 0, free_port(), "did not join|[Tt]imed out"),
            fork(fail_to_join, 1, free_port(), "was not at|[Tt]imed out"),
            fork(outlive, free_port(), "die", nprocs=2),
            fork(outlive, free_port(), "stall", nprocs=2),
            fork(interrupted, free_port(), nprocs=2),
            fork(by_file, nprocs=2),
        ]
        for group in groups:
            while not group.join():
                pass
    for work, error, words in [
        (lambda rank: 1 / rank and time.sleep(600), multiprocessing.ProcessRaisedException, "Zero"),
        (lambda _: os.kill(os.getpid(), 9), multiprocessing.ProcessExitedException, "SIGKILL"),
    ]:
        with pytest.raises(error, match=words):
            multiprocessing.start_processes(work, nprocs=2, start_method="fork")
"""


def test_ranks_that_are_absent_late_or_dead_are_errors(joinable, tmp_path):
    if paddle_before(3, 3):
        pytest.skip("compat.torch needs Paddle 3.3")
    env = {"COMPAT_BACKEND": joinable, "OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)}
    env |= {"MASTER_ADDR": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo"}
    run_script(FORKED_RANKS, env=env, cwd=tmp_path)


def test_falling_back_to_the_cpu_beside_a_device_warns(compat_backend, monkeypatch):
    kind = mock.Mock(type="cuda", **{"usable.return_value": [0], "count.return_value": 1})
    monkeypatch.setattr(group, "find_accelerator", lambda *_: AcceleratorDevice(kind, 0))
    monkeypatch.setattr(compat_backend._adapter.distributed, "start", start := mock.Mock())
    monkeypatch.setattr(group, "_joined", None)
    monkeypatch.setattr("compat._errors._warned", set())
    with mock.patch.dict(os.environ, TORCHRUN), pytest.warns(compat.CompatWarning, match="cuda:0"):
        dist.init(timeout=3)
    start.assert_called_once_with(mock.ANY, "cpu", None, timeout=3)


def test_ranks_on_an_accelerator_are_compared_only_where_they_wait_anyway(monkeypatch):
    """One of the limits."""
    monkeypatch.setattr(collectives, "_gather_array", gather := mock.Mock(return_value=[[0], [0]]))
    monkeypatch.setattr(
        collectives, "peer_group", lambda: group.Group(mock.Mock(), 0, 2, compat.Device("cuda:0"))
    )
    collectives.agree(collectives.peer_group(), "all_reduce")
    assert gather.call_count == 0
    dist.barrier()
    assert gather.call_count == 1


def test_spawn_explains_what_cannot_start(compat_backend, tmp_path):
    with pytest.raises(TypeError, match="top level of a module"):
        dist.spawn(lambda: 0, nprocs=2)
    with pytest.raises(ValueError, match="nprocs"):
        dist.spawn(print, nprocs=0)
    script = tmp_path / "unguarded.py"
    script.write_text("import compat\ncompat.distributed.spawn(print, nprocs=1)")
    result = run(script, env={"COMPAT_BACKEND": compat_backend.name})
    assert "only under if __name__" in result.stderr.splitlines()[-1]


def test_spawn_passes_tensors_and_the_backend(compat_backend):
    (result,) = dist.spawn(compat.negative, [compat.ones(2, dtype="bfloat16")], nprocs=1)
    assert compat.backend_of(result) is compat_backend
    assert_close(result, compat.full(2, -1, dtype="bfloat16"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@functools.cache
def trained_alone(backend, folder):
    result = run(EXAMPLE, "--save", folder / backend, env={"COMPAT_BACKEND": backend})
    assert result.returncode == 0, result.stderr
    return compat.load(folder / backend)


@pytest.mark.parametrize("launcher", ["spawn", "torch", "paddle"])
def test_two_processes_learn_what_one_does(joinable, launcher, tmp_path, tmp_path_factory):
    if launcher not in ("spawn", *compat.available_backends()):
        pytest.skip(f"needs {launcher}'s launcher")
    two = ["--nproc_per_node", 2]
    command = {
        "spawn": [EXAMPLE, "--nprocs", 2],
        "torch": ["-m", "torch.distributed.run", *two, "--master_port", free_port(), EXAMPLE],
        "paddle": ["-m", "paddle.distributed.launch", *two, "--host", "127.0.0.1", EXAMPLE],
    }[launcher]
    env = {"COMPAT_BACKEND": joinable, "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
    result = run(*command, "--save", tmp_path / "weights", env=env, cwd=tmp_path)
    assert "over 2 processes" in result.stdout, result.stdout + result.stderr
    assert result.returncode == 0, result.stderr
    expected = trained_alone(joinable, tmp_path_factory.getbasetemp())
    assert_close(compat.load(tmp_path / "weights"), expected, rtol=0, atol=1e-5)


def test_a_world_of_one(compat_device):
    x = compat.asarray([1.0, 2.0], device=compat_device)
    for joined in (False, True):
        assert (dist.is_initialized(), dist.get_rank(), dist.get_world_size()) == (joined, 0, 1)
        assert dist.all_reduce(x, "mean") is dist.broadcast(x) is x
        (gathered,) = dist.all_gather(x)
        compat.assign(gathered, 0.0)
        assert values(dist.all_gather_object({"x": x})[0]["x"]) == [1, 2]
        dist.barrier()
        dist.init()
    dist.shutdown()
    assert not dist.is_initialized()


@pytest.mark.old_paddle_may_refuse
def test_mistakes_show_in_a_world_of_one_too(compat_backend):
    with pytest.raises(ValueError, match="'mean'"):
        dist.all_reduce(compat.ones(1), "avg")
    with pytest.raises(TypeError, match="mean"):
        dist.all_reduce(compat.arange(2), "mean")
    with pytest.raises(TypeError, match="complex"):
        dist.all_reduce(compat.asarray(1j), "max")
    with pytest.raises(ValueError, match="timeout"):
        dist.init(timeout=0)
    with pytest.raises(ValueError, match="src"):
        dist.broadcast(compat.ones(1), 1)
    with pytest.raises(TypeError, match="tensor"):
        dist.all_gather([1.0])


def test_the_wrapper_stands_for_its_module(compat_backend):
    module = ranks.Branches(0)
    model = dist.data_parallel(module)
    assert model.module is module
    assert list(nn.Sequential(model).state_dict()) == [f"0.{key}" for key in module.state_dict()]
    assert list(map(id, model.parameters())) == list(map(id, module.parameters()))
    model.load_state_dict(ranks.Branches(1).state_dict())
    assert (values(module.seed), model.eval().training, module.training) == (1, False, False)
    with pytest.raises(TypeError, match=r"\.module"):
        copy.deepcopy(model)


TORCHRUN = {"RANK": "5", "WORLD_SIZE": "8", "LOCAL_RANK": "1", "LOCAL_WORLD_SIZE": "4"}
TORCHRUN |= {"MASTER_ADDR": "localhost", "MASTER_PORT": " 29500 "}
PADDLE = {"PADDLE_TRAINER_ID": "5", "PADDLE_TRAINERS_NUM": "8", "PADDLE_LOCAL_RANK": "1"}
PADDLE |= {"PADDLE_LOCAL_SIZE": "4", "PADDLE_TRAINER_ENDPOINTS": "localhost:29500,localhost:1"}


@pytest.mark.parametrize("variables", [TORCHRUN, PADDLE])
def test_a_launched_process_that_has_not_joined_is_no_world_of_one(variables):
    with mock.patch.dict(os.environ, variables):
        assert launched_layout() == (5, 8, 1, 4, "localhost", 29500)
        assert (dist.get_rank(), dist.get_world_size()) == (5, 8)
        with pytest.raises(RuntimeError, match=r"init\(\) first"):
            dist.barrier()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"RANK": "8"}, "outside a world of 8"),
        ({"RANK": ""}, "set the variable RANK"),
        ({"WORLD_SIZE": "two"}, "WORLD_SIZE must be a whole number"),
        ({"MASTER_ADDR": ""}, "set MASTER_ADDR"),
        ({"MASTER_PORT": "70000"}, "65535"),
        ({"MASTER_ADDR": "", "PADDLE_MASTER": "localhost"}, "HOST:PORT"),
    ],
)
def test_bad_variables_are_named(change, words):
    with mock.patch.dict(os.environ, TORCHRUN | change), pytest.raises(ValueError, match=words):
        dist.init()
