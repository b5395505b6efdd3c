"""Datasets, samplers, collation and the loader's order, against real torch's."""

import collections
import itertools
import types

import numpy as np
import pytest

import compat
import compat.torch as ours
from compat import data
from tests.datasets import Numbers, host_draws
from tests.helpers import current_torch, dtype_of, native_torch, needs_both, other, values

Pair = collections.namedtuple("Pair", "left right")


def plain(tree):
    """Spell out the types, dtypes and values of a batch."""
    if compat.is_tensor(tree):
        return dtype_of(tree), values(tree)
    if isinstance(tree, collections.abc.Mapping):
        return type(tree), {key: plain(value) for key, value in tree.items()}
    if isinstance(tree, (list, tuple, collections.deque)):
        return type(tree), [plain(item) for item in tree]
    return repr(tree)


def assert_as_torch(program):
    """Also compare a draw after the program, which shows how much of the stream it used."""
    results = []
    for torch in (native_torch(), ours):
        with ours.random.fork_rng():
            torch.manual_seed(3)
            results.append(plain([program(torch, torch.utils.data), torch.rand(2)]))
    assert results[1] == results[0]


def tensor(torch, array):
    return compat.asarray(array) if torch is ours else torch.from_numpy(array)


def epochs(loader):
    return [list(loader), list(itertools.islice(loader, 1)), list(loader)]


@pytest.mark.parametrize("own_generator", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 4, "shuffle": True},
        {"batch_size": 4, "drop_last": True},
        {"batch_size": None, "shuffle": True},
        {"batch_sampler": [[3, 1], [-1]]},
        {"batch_size": 2, "shuffle": True, "num_workers": 2},
        {"batch_size": 3, "shuffle": True, "num_workers": 2, "persistent_workers": True},
    ],
    ids=str,
)
def test_a_seeded_loader_gives_torchs_batches(options, own_generator):
    def program(torch, data):
        arrays = np.arange(26, dtype="float32").reshape(13, 2), np.arange(13) % 2 == 0
        generator = torch.Generator().manual_seed(8) if own_generator else None
        whole = data.TensorDataset(*[tensor(torch, array) for array in arrays])
        part, _ = data.random_split(whole, [0.8, 0.2])
        loader = data.DataLoader(part, generator=generator, **options)
        return len(loader), epochs(loader), torch.rand(1, generator=generator)

    assert_as_torch(program)


def test_workers_have_torchs_seeds():
    def program(torch, data):
        def draws(index):
            info = data.get_worker_info()
            return info.id, info.num_workers, info.seed, torch.randint(99, (2,)), host_draws(index)

        return epochs(data.DataLoader(Numbers(6, draws), batch_size=2, num_workers=2))

    assert_as_torch(program)
    assert data.get_worker_info() is None


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 2},
        {"batch_size": None, "num_workers": 2},
        {"batch_size": 2, "num_workers": 2, "drop_last": True},
        {"batch_size": 2, "num_workers": 2, "persistent_workers": True, "prefetch_factor": 1},
    ],
    ids=str,
)
def test_uneven_streams_come_in_torchs_order(options):
    def program(torch, data):
        class Stream(data.IterableDataset):
            def __iter__(self):
                info = data.get_worker_info()
                return iter([range(3), range(10, 21)][info.id if info else 0])

        return epochs(data.DataLoader(Stream() + Stream(), **options))

    assert_as_torch(program)


@pytest.mark.parametrize(
    "make",
    [
        lambda data, g: data.RandomSampler(range(5), num_samples=12, generator=g),
        lambda data, g: data.RandomSampler(range(5), True, 70, generator=g),
        lambda data, g: data.SubsetRandomSampler([7, 1, 4, 9], generator=g),
        lambda data, g: data.WeightedRandomSampler([0.1, 3, 0, 1], 20, generator=g),
        lambda data, g: data.WeightedRandomSampler([0.1, 3, 2, 1], 3, False, generator=g),
        lambda data, g: data.BatchSampler(data.SequentialSampler(range(7)), 3, True),
        lambda data, g: data.DistributedSampler(range(11), 4, 3, seed=2),
        lambda data, g: data.DistributedSampler(range(11), 4, 1, drop_last=True),
        lambda data, g: data.DistributedSampler(range(2), 7, 5, shuffle=False),
    ],
)
def test_samplers(make):
    def program(torch, data):
        samplers = [make(data, None), make(data, torch.Generator().manual_seed(1))]
        getattr(samplers[1], "set_epoch", int)(5)
        return [(len(sampler), epochs(sampler)) for sampler in samplers]

    current_torch()
    assert_as_torch(program)


def test_datasets_join_and_split():
    def program(torch, data):
        rows = data.TensorDataset(tensor(torch, np.arange(8).reshape(4, 2)))
        joined = data.Subset(rows, [3, 0]) + rows
        stacked = data.StackDataset(a=rows, b="wxyz"), data.StackDataset(range(4), rows)
        parts = data.random_split(range(11), [0.5, 0.3, 0.2]) + data.random_split(range(3), [2, 1])
        return [
            [list(rows), rows[1:3], rows[[2, -1]], rows[tensor(torch, np.array([1, 1]))]],
            [list(joined), joined[-5], joined.cumulative_sizes],
            [[list(data.DataLoader(each, 3)), each[1]] for each in stacked],
            [part.indices for part in parts],
        ]

    assert_as_torch(program)


@pytest.mark.parametrize(
    "sample",
    [
        lambda i: (i, i / 2, i > 0, f"s{i}", b"b", np.float32(i), np.bool_(i), np.float64(i)),
        lambda i: Pair(np.full((2, 0), i), [np.arange(3, dtype="uint8")[::-1].copy(), {"k": i}]),
        lambda i: collections.OrderedDict(b=collections.deque([i]), a=range(2)),
        lambda i: types.MappingProxyType({"a": np.ones(2, "complex64")}),
        lambda i: collections.defaultdict(list, a=np.str_(i), b=[]),
    ],
)
def test_collation(sample):
    def program(torch, data):
        batch = [[sample(i), torch.randint(9, (2,))] for i in range(3)]
        return data.default_collate(batch), data.default_convert(batch[0])

    assert_as_torch(program)


def test_collation_can_be_taught_a_type(monkeypatch):
    from compat.torch.utils.data._utils.collate import default_collate_fn_map

    monkeypatch.setitem(default_collate_fn_map, set, lambda batch, **_: set.union(*batch))
    assert data.default_collate([[{1}], [{2}]]) == [{1, 2}]


@needs_both
def test_compats_seed_shuffles_alike_on_both():
    def order():
        compat.manual_seed(1)
        return plain(epochs(data.DataLoader(range(20), 20, shuffle=True)))

    here = order()
    with compat.use_backend(other()):
        assert order() == here
    assert here[1][0] != here[1][2]


class Empty(data.IterableDataset):
    def __iter__(self):
        return iter(())


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: data.default_collate([compat.ones(2), compat.ones(3)]), RuntimeError, "pads"),
        (lambda: data.default_collate([np.ones(2), np.ones(3)]), RuntimeError, "sample 1 has"),
        (lambda: data.default_collate([[1], [1, 2]]), RuntimeError, "lengths"),
        (lambda: data.default_collate([None]), TypeError, "NoneType"),
        (lambda: data.default_collate([np.array(["a"])]), TypeError, "collate_fn"),
        (lambda: data.TensorDataset(compat.ones(2), compat.ones(3)), ValueError, "first size"),
        (lambda: data.TensorDataset(compat.ones(2))[compat.asarray([9])], IndexError, "range"),
        (lambda: data.random_split(range(5), [2, 2]), ValueError, "add up"),
        (lambda: data.ConcatDataset([Empty()]), TypeError, "ChainDataset"),
        (lambda: data.DataLoader([], shuffle=True), ValueError, "length of the dataset"),
        (lambda: data.DataLoader([1], 0), ValueError, "batch_size"),
        (lambda: data.DataLoader([1], shuffle=True, sampler=[0]), ValueError, "shuffle"),
        (lambda: data.DataLoader([1], 2, batch_sampler=[[0]]), ValueError, "batch_size"),
        (lambda: data.DataLoader([1], persistent_workers=True), ValueError, "num_workers=0"),
        (lambda: data.DataLoader(Empty(), shuffle=True), ValueError, "IterableDataset"),
        (lambda: setattr(data.DataLoader([1]), "batch_size", 2), ValueError, "changed"),
        (lambda: data.DistributedSampler([1], 2, 2), ValueError, "rank"),
    ],
)
def test_mistakes(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()
