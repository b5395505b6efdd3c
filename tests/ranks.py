"""What each rank runs in the distributed tests. Each check asserts for itself."""

import copy
import dataclasses
import os
import signal
import time
import traceback

import numpy as np
import pytest

import compat
from compat import distributed as dist, nn
from compat._grad import backprop
from compat.testing import assert_close
from tests.helpers import dtype_of, other, paddle_before

REALS = ["bool", "uint8", "int8", "int16", "int32", "int64"]
FLOATS = ["float16", "bfloat16", "float32", "float64"]
COMPLEXES = ["complex64", "complex128"]
CHECKS = {}


def check(function):
    CHECKS[function.__name__] = function
    return function


def run_checks():
    """Return each check's traceback, or None. Starting processes is slow, so they share one go."""
    outcomes = {}
    for name, function in CHECKS.items():
        try:
            outcomes[name] = function(dist.get_rank())
        except (Exception, pytest.fail.Exception):
            outcomes[name] = traceback.format_exc()
    return outcomes


@check
def every_reduction_of_every_dtype(rank):
    for dtype in REALS + FLOATS + COMPLEXES:
        parts = np.array([[[1, 5, 0], [0, 2, 3]], [[4, 2, 0], [7, 6, 3]]])
        parts = parts * (1 + 2j) if dtype in COMPLEXES else parts
        ops = ["sum"] + ["mean"] * (dtype not in REALS)
        for op in ops + ["max", "min", "prod"] * (dtype not in COMPLEXES):
            x = compat.asarray(parts[rank], dtype=dtype, copy=True)
            assert dist.all_reduce(x, op) is x
            assert dtype_of(x) == dtype
            expected = getattr(np, op)(parts, axis=0)
            assert_close(x, expected.astype(bool) if dtype == "bool" else expected)


@check
def extreme_values(rank):
    assert_close(dist.all_reduce(compat.full(2, 60000, dtype="float16"), "mean"), [60000] * 2)
    assert_close(dist.all_reduce(compat.asarray(2**60 + rank)), 2**61 + 1)
    for op, last in (("max", 2), ("min", 1)):
        x = compat.asarray([[np.nan, 1, 1], [1, np.nan, 2]][rank])
        assert_close(dist.all_reduce(x, op), [np.nan, np.nan, last])


@check
def views_leave_their_neighbours_alone(rank):
    x = compat.full((3, 3), rank + 1.0)
    dist.all_reduce(x[:, 0])
    dist.broadcast(x[2, 1:], src=1)
    own = rank + 1
    assert_close(x, [[3, own, own], [3, own, own], [3, 2, 2]])
    assert_close(dist.all_gather(x[:, 1]), [[1, 1, 2], [2, 2, 2]])


@check
def broadcast_and_gather_of_every_dtype_and_shape(rank):
    for dtype in REALS + FLOATS + COMPLEXES:
        for shape in [(), (2, 1), *[(0, 2)] * (not paddle_before(3, 3))]:
            expected = [compat.full(shape, value, dtype=dtype) for value in (0, 1)]
            x = compat.full(shape, rank, dtype=dtype)
            assert_close(dist.all_gather(x), expected)
            assert dist.broadcast(x, 1) is x
            assert_close(x, expected[1])


@check
def gradients_are_left_out(rank):
    x = compat.full(2, rank + 1.0, requires_grad=True)
    assert_close(dist.all_reduce(x, "mean"), [1.5, 1.5])
    assert compat.requires_grad(x)
    assert x.is_leaf
    assert not compat.requires_grad(dist.all_gather(x * 2)[rank])


@check
def objects_of_any_size(rank):
    def parcel(rank):
        return {"text": "é" * 5000 * rank, "x": compat.ones(rank + 1, dtype="bfloat16")}

    assert_close(dist.all_gather_object(parcel(rank)), [parcel(0), parcel(1)])


@check
def the_other_frameworks_tensors(rank):
    if os.environ.get("BOTH"):
        x = compat.convert(compat.full((2, 2), rank + 1.0), other())
        assert_close(dist.all_reduce(x, "mean"), np.full((2, 2), 1.5))
        assert compat.backend_of(dist.all_gather(x)[0]).name == other()


@check
def ranks_out_of_step_all_raise_and_go_on(rank):
    with pytest.raises(RuntimeError, match=r"rank 0 is at .*\(1,\), and rank 1 at .*\(2,\)"):
        dist.all_reduce(compat.ones(rank + 1))
    with pytest.raises(RuntimeError, match=r"at barrier, and rank 1 at broadcast"):
        dist.broadcast(compat.ones(1)) if rank else dist.barrier()
    with pytest.raises(RuntimeError, match="out of step"):
        dist.data_parallel(nn.Linear(2, 2 + rank))
    assert dist.all_gather_object(rank) == [0, 1]


@dataclasses.dataclass
class Output:
    scores: object


class Branches(nn.Module):
    def __init__(self, seed):
        super().__init__()
        compat.manual_seed(seed)
        self.scale = nn.Parameter(compat.rand(()))
        self.body, self.tied = nn.Linear(3, 3), nn.Linear(3, 3)
        self.tied.weight = self.body.weight
        self.heads = nn.ModuleList(nn.Linear(3, 1) for _ in range(3))
        self.frozen = nn.Linear(3, 3).requires_grad_(False)
        self.register_buffer("seed", compat.asarray(seed))

    def forward(self, x, *, head):
        hidden = self.tied(compat.tanh(self.body(self.frozen(x)))) * self.scale
        return Output(compat.mean(self.heads[head](hidden)))


def gradients(model):
    return {name: x.grad for name, x in model.named_parameters()}


@check
def data_parallel_averages_gradients_with_unused_parameters(rank):
    alone, model = Branches(0), dist.data_parallel(Branches(rank))
    assert_close(model.state_dict(), alone.state_dict())
    data = compat.randn((2, 4, 3), generator=compat.Generator(0))
    for heads in [(0, 1), (0, 0), (1, 0), (2, 2)]:
        for module in (model, alone):
            module.zero_grad()
        compat.backward(model(data[rank], head=heads[rank]).scores)
        for part, head in zip(data, heads, strict=True):
            compat.backward(alone(part, head=head).scores / 2)
        assert_close(gradients(model), gradients(alone))


@check
def data_parallel_accumulates(rank):
    alone, model = Branches(0), dist.data_parallel(Branches(0))
    data = compat.randn((3, 2, 4, 3), generator=compat.Generator(0))
    with model.no_sync():
        compat.backward(model(data[0, rank], head=1).scores)
    for step in (1, 2):
        with compat.no_grad():
            model(data[step, rank], head=2)
        compat.backward(model(data[step, rank], head=0).scores)
    for step, head in enumerate((1, 0, 0)):
        compat.backward(alone(data[step], head=head).scores)
    assert_close(gradients(model), gradients(alone))


@check
def data_parallel_keeps_each_ranks_buffers(rank):
    model = dist.data_parallel(nn.BatchNorm1d(1, momentum=0.5))
    for _ in range(2):
        compat.backward(compat.sum(model(compat.full((2, 1), 4.0 * rank))))
    assert_close(model.module.running_mean, [3 * rank])
    with pytest.raises(compat.UnsupportedError, match="float32"):
        dist.data_parallel(nn.Linear(1, 1).half())
    assert_close(dist.data_parallel(nn.Tanh())(compat.zeros(1)), [0])


class Heads(nn.Module):
    def __init__(self):
        super().__init__()
        self.main, self.extra = nn.Linear(1, 1), nn.Linear(1, 1)

    def forward(self, x):
        return compat.sum(compat.tanh(self.main(x))), compat.sum(self.extra(x))


def two_passes(model, x):
    loss = model(x)[0]
    compat.backward(loss, retain_graph=True)
    compat.backward(loss * 10)


def two_forwards(model, x):
    first, second = model(x), model(2 * x)
    compat.backward(first[0])
    compat.backward(second[1])


def penalty_alone(model, x):
    x = compat.asarray(x, copy=True, requires_grad=True)
    with compat.autograd.higher_order():
        (slope,) = compat.grad(model(x)[0], x, create_graph=True)
    compat.backward(compat.sum(slope * slope))


def recomputed(model, x):
    compat.backward(compat.autograd.checkpoint(model, x)[0])


def without_a_forward(model, x):
    compat.backward(sum(compat.sum(p * x[0]) for p in model.parameters()))


def natively(model, x):
    model(x)[0].backward()


def with_a_graph(model, x):
    with compat.autograd.higher_order():
        backprop.accumulate([model(x)[0]], None, None, True, True)


@check
def every_backward_pass_is_averaged(rank):
    data = [compat.full((1, 1), value) for value in (1.0, 3.0)]
    for passes in (
        two_passes,
        two_forwards,
        penalty_alone,
        recomputed,
        without_a_forward,
        natively,
        with_a_graph,
    ):
        model = dist.data_parallel(Heads())
        alone = copy.deepcopy(model.module)
        for _ in range(2):
            model.zero_grad()
            alone.zero_grad()
            passes(model, data[rank])
            for x in data:
                passes(alone, x)
            expected = {key: g if g is None else g / 2 for key, g in gradients(alone).items()}
            assert_close({passes.__name__: gradients(model)}, {passes.__name__: expected})


@check
def two_wrappers_a_dropped_one_and_a_thawed_parameter(rank):
    first, second = (nn.Linear(1, 1, bias=False).requires_grad_(flag) for flag in (True, False))
    thawed, x = dist.data_parallel(second).requires_grad_(True), compat.full((1, 1), 1.0 + 2 * rank)
    calls = [lambda: dist.data_parallel(first)(x), lambda: thawed(2 * x)]
    compat.backward(compat.sum(sum(call() for call in calls[:: 1 - 2 * rank])))
    assert_close([first.weight.grad, second.weight.grad], [[[2]], [[4]]])
    compat.backward(compat.sum(first(x)))  # its wrapper is gone
    assert_close(first.weight.grad, [[3 + 2 * rank]])


@check
def a_failed_pass_leaves_no_exchange_for_the_next(rank):
    class Failing(compat.autograd.Function):
        forward = staticmethod(lambda ctx, x: x * 1)
        backward = staticmethod(lambda ctx, gradient: 1 / 0)

    model = dist.data_parallel(nn.Sequential(nn.Linear(1, 1), nn.Linear(1, 1)))
    x = compat.full((1, 1), 1.0 + 2 * rank, requires_grad=True)
    with pytest.raises(ZeroDivisionError):
        compat.backward(compat.sum(model(Failing.apply(x))))
    if rank == 0:
        compat.backward(compat.sum(x * x))
    dist.barrier()
    model.zero_grad()
    compat.backward(compat.sum(model(x)))
    assert_close(model.module[0].weight.grad, 2 * model.module[1].weight)


@check
def uneven_steps_raise(rank):
    model = dist.data_parallel(nn.Linear(1, 1))
    with pytest.raises(
        compat.GradError if rank else RuntimeError,
        match="barrier, and rank 1 at the end of backward",
    ):
        compat.backward(compat.sum(model(compat.ones((1, 1))))) if rank else dist.barrier()
    assert dist.all_gather_object(rank) == [0, 1]


@check
def torchs_collectives(rank):
    if paddle_before(3, 3):
        return
    from compat.torch import distributed as spelled

    def own():
        return compat.asarray([1.0, 2.0]) * (rank + 1)

    def blank(*shape):
        return compat.zeros(shape)

    assert (spelled.get_rank(), spelled.group.WORLD.size(), spelled.get_backend()) == (
        rank,
        2,
        "gloo",
    )
    spelled.all_reduce(x := own(), spelled.ReduceOp.PRODUCT, async_op=True).wait()
    spelled.all_reduce(bits := compat.asarray([5 + rank]), spelled.ReduceOp.BXOR)
    assert bits.tolist() == [3]
    spelled.reduce(y := own(), 1)
    spelled.broadcast(z := own(), 1, spelled.new_group([1, 0]))
    assert_close([x, y, z], [[2, 8], [[1, 2], [3, 6]][rank], [2, 4]])
    spelled.all_gather(parts := [blank(2), blank(2)], own())
    spelled.all_gather_into_tensor(whole := blank(4), own())
    spelled.gather(own(), some := [blank(2), blank(2)] * rank, dst=1)
    assert_close([parts, whole, some], [[[1, 2], [2, 4]], [1, 2, 2, 4], [[1, 2], [2, 4]] * rank])
    spelled.scatter(x := blank(2), None if rank else [own(), -own()])
    spelled.reduce_scatter_tensor(y := blank(1), own())
    spelled.all_to_all(z := [blank(), blank()], list(own()))
    assert_close([x, y, z], [[[1, 2], [3], [1, 2]], [[-1, -2], [6], [2, 4]]][rank])
    spelled.all_gather_object(everyone := [None, None], {rank})
    spelled.broadcast_object_list(sent := [rank, "a" * rank], src=1)
    spelled.scatter_object_list(dealt := [None], ["a", "b"] if rank else None, src=1)
    assert (everyone, sent, dealt) == ([{0}, {1}], [1, "a"], ["ab"[rank]])
    with pytest.raises(compat.UnsupportedError, match="some ranks"):
        spelled.new_group([0])


class Masked(nn.Module):
    def __init__(self, rank):
        super().__init__()
        self.weight = nn.Parameter(compat.ones(1))
        self.register_buffer("mask", compat.full(1, 2.0 + rank))

    def forward(self, x):
        return compat.sum(self.weight * self.mask * x)


@check
def torchs_wrapper_gives_what_torchs_own_does(rank):
    """On torch, its own class is held to the same values."""
    if paddle_before(3, 3):
        return
    from compat.torch.nn.parallel import DistributedDataParallel

    wrappers, backend = [DistributedDataParallel], compat.get_backend()
    if backend.name == "torch":
        wrappers.append(backend.native.nn.parallel.DistributedDataParallel)
    for wrap in wrappers:
        model = wrap(nn.BatchNorm1d(1, momentum=0.5))
        x, bias = compat.asarray([[3.0], [5.0]]) * (rank + 1), model.module.bias
        with model.no_sync():
            compat.backward(compat.sum(model(x) * x))
        assert_close(bias.grad, [8 * (rank + 1)])
        for _ in range(2):
            compat.backward(compat.sum(model(x) * x))
        assert_close(bias.grad, [36])
        assert_close(model.state_dict()["module.running_mean"], [[3.5], [5.5]][rank])
    model = copy.deepcopy(DistributedDataParallel(nn.BatchNorm1d(1)))
    compat.backward(compat.sum(model(x) * x + model(x)))
    assert_close(model.module.bias.grad, [14])
    model = DistributedDataParallel(Masked(rank))
    compat.backward(model(x) + model(x))
    assert_close(model.module.weight.grad, [48])


@check
def joining_twice_and_again(rank):
    dist.init()
    dist.shutdown()
    assert (dist.is_initialized(), dist.get_rank(), dist.get_world_size()) == (False, rank, 2)
    dist.init("cpu")
    assert_close(dist.all_reduce(compat.ones(1)), [2])


def fail(how):
    if dist.get_rank() == 1:
        if how == "raise":
            raise KeyError("the cause")
        if how == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        return
    if how == "raise":
        time.sleep(600)
    dist.barrier()
