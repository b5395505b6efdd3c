"""Learning-rate schedules, against `torch.optim.lr_scheduler`."""

import copy
import inspect
import pickle

import pytest

import compat
from compat import optim
from compat.optim import lr_scheduler
from tests.helpers import current_torch, leaf, native_torch, paddle_before

pytestmark = [
    pytest.mark.usefixtures("compat_backend"),
    pytest.mark.filterwarnings("ignore::UserWarning"),
]
SIMPLE = [
    ("StepLR", 3, 0.5),
    ("MultiStepLR", [0, 2, 2, 9], 0.5),
    ("ExponentialLR", 0.9),
    ("ConstantLR", 0.25, 9),
    ("LinearLR", 0.1, 0.8, 9),
    ("PolynomialLR", 11, 2.0),
    ("CosineAnnealingLR", 4, 0.01),
    ("CosineAnnealingWarmRestarts", 2, 2, 0.01),
    ("CosineAnnealingWarmRestarts", 3),
    ("LambdaLR", [lambda epoch: 1 / (1 + epoch), lambda epoch: 0.9**epoch]),
    ("MultiplicativeLR", lambda epoch: 0.9),
    ("CyclicLR", 0.01, [0.2, 0.4], 2, 3, "triangular2"),
    ("CyclicLR", 0.01, 0.2, 3, None, "exp_range", 0.9),
    ("CyclicLR", 0.01, 0.2, 3, 1, "triangular", 1.0, lambda cycle: 1 / cycle),
    ("OneCycleLR", [0.5, 0.2], 20),
    ("OneCycleLR", 0.5, None, 4, 5, 0.25, "linear", True, 0.8, 0.9, 10.0, 100.0, True),
    ("SWALR", 0.01, 9),
    ("SWALR", 0.01, 0, "linear"),
]


def named(name, *args):
    def make(api, optimizer, **options):
        module = api.swa_utils if name == "SWALR" else api.lr_scheduler
        return getattr(module, name)(optimizer, *args, **options)

    make.__name__ = name
    return make


def sequential(api, optimizer):
    parts = [named(*SIMPLE[i])(api, optimizer) for i in (4, 6, 2)]
    return api.lr_scheduler.SequentialLR(optimizer, parts, [3, 10])


def chained(api, optimizer):
    return api.lr_scheduler.ChainedScheduler([named(*SIMPLE[i])(api, optimizer) for i in (0, 3, 6)])


def both(name="SGD"):
    """Return compat's and torch's package, each with an optimizer of two groups."""
    torch = current_torch()  # older versions start and resume schedules in other ways
    sides = [(optim, [leaf(1), leaf(1)]), (torch.optim, [torch.ones(1), torch.ones(1)])]
    return [
        (api, getattr(api, name)([{"params": a}, {"params": b, "lr": 0.3}], lr=0.1))
        for api, (a, b) in sides
    ]


def assert_same(ours, theirs):
    assert ours.get_last_lr() == pytest.approx(theirs.get_last_lr(), abs=1e-14)
    for mine, expected in zip(*(s.optimizer.param_groups for s in (ours, theirs)), strict=True):
        assert mine.keys() == expected.keys()
        for key in mine.keys() & {"lr", "momentum", "betas"}:
            assert mine[key] == pytest.approx(expected[key], abs=1e-14)


@pytest.mark.parametrize("optimizer", ["SGD", "Adam"])
@pytest.mark.parametrize("make", [*(named(*row) for row in SIMPLE), sequential, chained])
def test_a_schedule_follows_torch_and_they_resume_from_each_other(make, optimizer):
    ours, theirs = (make(*side) for side in both(optimizer))
    for epoch in range(16):
        assert_same(ours, theirs)
        if epoch == 7:
            states = [copy.deepcopy(schedule.state_dict()) for schedule in (theirs, ours)]
            assert states[0].keys() == states[1].keys()
            for schedule, state in zip((ours, theirs), states, strict=True):
                vars(schedule).update(dict.fromkeys(state.keys() & {"last_epoch", "T_cur"}, 0))
                schedule.load_state_dict(state)
        ours.step()
        theirs.step()


@pytest.mark.parametrize("row", SIMPLE, ids=lambda row: row[0])
def test_a_schedule_jumps_to_an_epoch_and_starts_from_one_as_torchs_does(row):
    sides = both()
    schedules = [named(*row)(*side) for side in sides]
    for epoch in (5, 2, 13, 6):
        for schedule in schedules:
            schedule.step(epoch)
        assert_same(*schedules)
    schedules = [named(*row)(*side, last_epoch=6) for side in sides]
    for _ in range(3):
        assert_same(*schedules)
        for schedule in schedules:
            schedule.step()


@pytest.mark.parametrize("mode", ["min", "max"])
@pytest.mark.parametrize("threshold_mode", ["rel", "abs"])
def test_a_plateau_is_found_where_torch_finds_it(mode, threshold_mode):
    make = named("ReduceLROnPlateau", mode, 0.5, 1, 0.15, threshold_mode, 1, [0.02, 0])
    ours, theirs = (make(*side) for side in both())
    for metric in (5, 4, 3.8, 3.7, 3.6, 6, 6.5, 6.6, 1, float("nan"), 1, 1, 1, 1, 1, 1, 1):
        ours.step(compat.asarray(metric, dtype="float64"))
        theirs.step(metric)
        assert_same(ours, theirs)
    assert ours.state_dict() == theirs.state_dict()
    assert ours.get_last_lr()[1] < 0.1


@pytest.mark.parametrize("name", lr_scheduler.__all__)
def test_a_schedule_has_torchs_signature(name):
    ours, theirs = (
        [(p.name, p.default) for p in inspect.signature(cls).parameters.values()]
        for cls in (getattr(api.lr_scheduler, name) for api, _ in both())
    )
    assert ours == theirs


class Halving(lr_scheduler.StepLR):
    def __init__(self, optimizer):
        super().__init__(optimizer, 1, 0.5)


def test_on_torch_a_schedule_is_torchs_and_works_inside_torchs():
    if paddle_before(3, 3):
        pytest.skip("an older Paddle cannot pickle tensors")
    natives, optimizer = native_torch().optim.lr_scheduler, optim.SGD([leaf(1)], lr=1.0)
    parts = [Halving(optimizer), lr_scheduler.ConstantLR(optimizer, 0.75)]
    for schedule in (parts[0], pickle.loads(pickle.dumps(parts[0]))):
        assert isinstance(schedule, natives.StepLR) == (compat.get_backend().name == "torch")
    whole = natives.SequentialLR(optimizer, parts, [2])
    assert [whole.step() or whole.get_last_lr()[0] for _ in range(3)] == [0.5, 0.75, 0.75]


def test_a_rate_that_is_a_tensor_changes_in_place():
    x, rate = leaf([1.0]), compat.asarray(0.5)
    optimizer = optim.SGD([x], lr=rate)
    Halving(optimizer).step()
    compat.backward(compat.sum(x))
    optimizer.step()
    assert (float(rate), x.tolist()) == (0.25, [0.75])


def test_the_state_of_another_schedule_is_refused():
    optimizer = optim.SGD([leaf(1)])
    with pytest.raises(ValueError, match="T_max"):
        lr_scheduler.CosineAnnealingLR(optimizer, 4).load_state_dict(
            Halving(optimizer).state_dict()
        )
