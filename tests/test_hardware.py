"""What only an accelerator can show. `make test-device` runs these, and so do the simulators."""

import gc
import math
import socket

import numpy as np
import pytest

import compat
import compat.nn.functional as F
from compat._devices.accelerators import features_of, find_accelerator
from tests import simulators
from tests.helpers import MIB, ROOT, dtype_of, paddle_before, run_script, values
from tests.test_memory import block

pytestmark = pytest.mark.old_paddle_may_refuse


def only_on(device, *kinds):
    if device.type not in kinds:
        pytest.skip(f"this is for {' and '.join(kinds)}")


def test_empty_cache_gives_memory_back(accelerator):
    if paddle_before(3, 2) and accelerator.type != "cuda":
        pytest.xfail("it takes Paddle 3.2 to see that")
    gc.collect()
    compat.empty_cache(accelerator)
    start = compat.memory_reserved(accelerator)
    block(96, accelerator)
    compat.synchronize(accelerator)
    cached = compat.memory_reserved(accelerator)
    assert cached >= 96 * MIB
    assert compat.empty_cache(accelerator) >= cached - start
    assert compat.memory_reserved(accelerator) <= start


@pytest.mark.filterwarnings("ignore:empty_cache released nothing")
def test_running_out_is_recovered_from(accelerator):
    only_on(accelerator, "cuda", "xpu", "simdev")  # MPS would take the host's memory with it
    total = compat.device_properties(accelerator).total_memory or simulators.CAPACITY
    sizes = []

    @compat.retry_on_oom(batch_size=2)
    def step(size):
        sizes.append(size)
        return compat.empty(4 * total if size > 1 else 8, dtype="uint8", device=accelerator)

    assert (tuple(step().shape), sizes) == ((8,), [2, 1])
    assert values(compat.ones(2, device=accelerator) * 2) == [2, 2]


def test_the_module_of_its_kind(accelerator):
    only_on(accelerator, "cuda", "xpu")
    module = getattr(compat, accelerator.type)
    with module.device(accelerator.index):
        assert module.current_device() == accelerator.index
        before = module.memory_allocated()
        stream, start, end = module.Stream(), module.Event(True), module.Event(True)
        with module.stream(stream):
            start.record()
            x = block(16, accelerator.type)
            end.record()
            assert module.current_stream().handle == stream.handle != 0
        assert start.elapsed_time(end) > 0
        assert module.memory_allocated() - before >= 16 * MIB
        free, total = module.mem_get_info()
        assert 0 < free < total
        assert compat.device_of(x) == accelerator


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_16_bits_accumulate_in_32(compat_backend, accelerator, dtype):
    rng = np.random.default_rng(0)

    def tensor(array):
        return compat.asarray(np.asarray(array, "float32"), dtype=dtype, device=accelerator)

    # torch's simulator borrows the CPU's loss, which adds in 16 bits where CUDA's does not.
    rows = 256 if (compat_backend.name, accelerator.type) == ("torch", "simdev") else 16384
    targets = compat.zeros(rows, dtype="int64", device=accelerator)
    near_300 = tensor([[[280, 320], [280, 320]]])
    for got, want in [
        (compat.var(tensor(rng.normal(size=100_000))), 1),
        (compat.linalg.vector_norm(tensor([300, 400])), 500),
        (F.normalize(tensor([[300, 400]])), [[0.6, 0.8]]),
        (F.cross_entropy(tensor(np.zeros((rows, 100))), targets), math.log(100)),
        (F.group_norm(near_300, 1), [[[-1, 1], [-1, 1]]]),
    ]:
        assert dtype_of(got) == dtype
        np.testing.assert_allclose(compat.to_numpy(got), want, rtol=0.02)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_nan_and_infinities_come_through(accelerator, dtype):
    x = compat.asarray([[-math.inf] * 2, [1, math.nan]], dtype=dtype, device=accelerator)
    np.testing.assert_array_equal(compat.to_numpy(F.relu(x)), [[0, 0], [1, math.nan]])
    np.testing.assert_array_equal(compat.to_numpy(compat.max(x, axis=1)), [-math.inf, math.nan])
    np.testing.assert_array_equal(compat.to_numpy(compat.min(-x, axis=1)), [math.inf, math.nan])
    assert values(compat.argmax(x, axis=1))[1] == 1
    ones = compat.ones((1, 1, 2, 8), dtype=dtype, device=accelerator)
    mask = compat.asarray([[True, True], [False, False]], device=accelerator)
    assert values(F.scaled_dot_product_attention(ones, ones, ones, mask)) == [[[[1] * 8, [0] * 8]]]


def test_it_computes_what_it_says_it_has(accelerator):
    has = features_of(find_accelerator(compat.get_backend()._adapter, accelerator))
    names = ["int64", *["float64"] * has.float64, *["complex64"] * has.complex, *has.half_kernels]
    for name in names:  # integer products are composed where they are lacking
        x = compat.ones((2, 3), dtype=name, device=accelerator)
        assert values(compat.matmul(x, compat.matrix_transpose(x))) == [[3, 3], [3, 3]]


def test_random_draws_stay_on_the_device(accelerator):
    if paddle_before(3, 3):
        pytest.xfail("compat.torch is for Paddle 3.3 and later")
    import compat.torch as torch

    def draws(x, **options):
        yield from (torch.rand(8, **options), torch.randn(8, **options))
        yield from (torch.randint(9, (8,), **options), torch.randperm(8, **options))
        yield from (F.dropout(x), F.alpha_dropout(x, 0.5, True), F.rrelu(x, training=True))
        yield from (F.gumbel_softmax(x), torch.bernoulli(x), torch.poisson(x))
        yield from (torch.multinomial(x, 2), torch.multinomial(x, 2, True), torch.normal(x, 1))
        yield torch.distributions.Gamma(x, x).sample()
        yield torch.nn.init.trunc_normal_(torch.clone(x))

    x = compat.full((2, 4), 0.5, device=accelerator)
    for seed in (compat.manual_seed, torch.manual_seed):
        seed(0)
        assert {compat.device_of(y) for y in draws(x, device=accelerator)} == {accelerator}


def test_autocast_trains(accelerator):
    only_on(accelerator, "cuda", "xpu")
    compat.manual_seed(0)
    model = compat.nn.Sequential(
        compat.nn.Linear(8, 32), compat.nn.LayerNorm(32), compat.nn.GELU(), compat.nn.Linear(32, 4)
    ).to(accelerator)
    x, targets = (
        compat.randn((16, 8), device=accelerator),
        compat.arange(16, device=accelerator) % 4,
    )
    optimizer, scaler = compat.optim.Adam(model.parameters(), 0.02), compat.GradScaler(accelerator)
    for _ in range(60):
        optimizer.zero_grad()
        with compat.autocast(accelerator, "float16"):
            logits = model(x)
            loss = F.cross_entropy(logits, targets)
        compat.backward(scaler.scale(loss))
        scaler.step(optimizer)
        scaler.update()
    assert dtype_of(logits) == "float16"
    assert values(loss) < 0.1


@pytest.mark.compat_only("torch")
def test_a_compiled_function_makes_tensors_on_it(compat_backend, accelerator):
    only_on(accelerator, "cuda", "xpu")

    @compat_backend.native.compile(fullgraph=True)
    def shifted(x):
        return compat.tanh(x) + compat.arange(1, 4, device=str(accelerator))

    assert values(shifted(compat.zeros(3, device=accelerator))) == [1, 2, 3]


@pytest.mark.compat_only("torch")  # Paddle starts no engine for one rank
def test_a_group_of_one_rank(compat_device):
    """compat starts no engine for one rank, so the adapter is asked: NCCL, on CUDA."""
    only_on(compat_device, "cuda", "xpu", *["cpu"] * (not compat.device_count()))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    code = f"""
        import compat
        from compat._contract.distributed import Layout
        group = compat.set_backend("torch")._adapter.distributed
        device = compat.Device("{compat_device}")
        if device.type != "cpu":
            getattr(compat, device.type).set_device(device)
        group.start(Layout(host="127.0.0.1", port={port}), device.type, device.index, timeout=60)
        x = compat.arange(3.0, device=device)
        group.all_reduce(x, "sum")
        group.broadcast(x, 0)
        assert [part.tolist() for part in group.all_gather(x)] == [[0, 1, 2]]
        group.stop()
    """
    run_script(code, cwd=ROOT)
