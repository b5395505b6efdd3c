"""`compat.testing`. An assertion is tested by what it catches, and by what it says."""

import dataclasses
from collections import namedtuple

import numpy as np
import pytest

import compat
from compat.testing import assert_close, assert_no_leak, assert_parity
from tests.helpers import leaf, needs_both, other, run_script

Pair = namedtuple("Pair", "first second")
X = np.arange(1.0, 7.0)


@dataclasses.dataclass
class Box:
    content: object


def failure(check, *args, **options):
    with pytest.raises(AssertionError) as caught:
        check(*args, **options)
    return str(caught.value)


def test_equal_trees_of_mixed_leaves_pass(compat_device):
    x = compat.asarray([[1.0, np.nan], [np.inf, -np.inf]], device=compat_device, requires_grad=True)
    same = [[1, np.nan], [np.inf, -np.inf]]
    assert_close(
        {"a": Pair(x, "text"), "b": Box([x[0, 0], None]), "c": compat.zeros((0, 2))},
        {"c": np.zeros((0, 2)), "b": Box((1, None)), "a": [np.array(same), "text"]},
    )
    assert_close(x, same)
    assert "nan" in failure(assert_close, x, same, equal_nan=False)


def test_a_failure_shows_the_path_the_worst_element_and_the_framework(compat_backend):
    actual = {"layer": [Box(compat.asarray([[1.0, 2.5], [7.0, 4.0]]))]}
    message = failure(assert_close, actual, {"layer": [Box(np.array([[1.0, 2], [3, 4]]))]})
    assert "['layer'][0].content: 2 of 4 values differ, the worst at [1, 0]" in message
    assert f"actual ({compat_backend.name}) has 7.0, expected has 3.0" in message


@pytest.mark.parametrize(
    ("actual", "expected", "words"),
    [
        (np.ones(1), 1.0, "the shape (1,), expected has the shape ()"),
        (np.ones((2, 1)), np.ones((1, 2)), "the shape (2, 1)"),
        ([1, 2], [1, 2, 3], "a list of 2, expected has a list of 3"),
        ({"a": 1}, {"b": 1}, "only actual has ['a']; only expected has ['b']"),
        ({0: 1}, [1], "a dict of 1"),
        ({}, Box(1), "only expected has .content"),
        (None, 0.0, "None"),
        ("a", "b", "'a'"),
        (np.array(["a"]), np.array(["b"]), "'a'"),
        (np.inf, -np.inf, "-inf"),
        (1e300, np.inf, "inf"),
        (np.array([9.0, np.nan]), np.array([0.0, 0.0]), "the worst at [1]"),
        (np.int64(2**62 + 1), np.int64(2**62), "off by 1,"),
        (np.uint8(0), np.uint8(255), "off by 255"),
        (np.array([True]), np.array([False]), "True"),
        (1 + 1j, 1 - 1j, "off by 2"),
    ],
)
def test_each_kind_of_difference_is_caught(actual, expected, words):
    assert words in failure(assert_close, actual, expected)


def test_the_tolerance_follows_the_coarser_dtype(compat_backend):
    third = np.array([100 / 3])
    for dtype in ("bfloat16", "float16", "float32", "float64"):
        assert_close(compat.asarray(third, dtype=dtype), third)
    assert "rtol=1e-07" in failure(assert_close, compat.asarray(third), third + 1e-5)
    assert_close(compat.asarray(third), third + 1e-5, atol=1e-4)
    assert "float64" in failure(assert_close, compat.ones(1), compat.ones(1, dtype="float64"))
    with pytest.raises(ValueError, match="rtol"):
        assert_close(1, 1, rtol=-1)


def test_long_reports_and_endless_trees_are_cut_short():
    assert failure(assert_close, list(range(50)), list(range(1, 51))).count("\n") == 11
    shared = [1.0]
    for _ in range(60):
        shared = [shared, shared]
    assert_close(shared, shared)
    shared.append(shared)
    with pytest.raises(ValueError, match="contains itself"):
        assert_close(shared, shared)


def on_paddle():
    return compat.get_backend().name == "paddle"


def add_to_alias(x):
    alias = x
    alias += 1
    return alias


class WrongAtSecondOrder(compat.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(ctx, gradient):
        (x,) = ctx.saved_tensors
        return gradient * (x + (compat.detach(x) if on_paddle() else x))


@needs_both
class TestParity:
    def test_portable_code_passes_and_leaves_all_as_it_was(self, compat_backend):
        def model(inputs, ids, scale):
            hidden = compat.nn.Linear(6, 3, dtype="float64")(inputs["x"])
            return {"y": compat.tanh(hidden)[ids] * scale, "about": (ids.dtype, hidden.shape)}

        compat.manual_seed(5)
        expected = compat.rand(3)
        compat.manual_seed(5)
        with compat.no_grad():
            assert_parity(model, {"x": X}, np.array([2, 0]), 0.5, order=3)
        assert compat.get_backend() is compat_backend
        assert_close(compat.rand(3), expected)

    def test_tensors_serve_as_arguments(self, compat_backend):
        seen = set()
        assert_parity(lambda x: seen.add(str(x.dtype)), compat.ones(2, dtype="bfloat16"))
        assert seen == {"torch.bfloat16", "paddle.bfloat16"}

    @pytest.mark.parametrize(
        ("fn", "words"),
        [
            (lambda x: x.split(2), "result: torch has a tuple of 3, paddle has a list of 2"),
            (add_to_alias, "changed args[0]: 6 of 6 values differ"),
            (lambda x: x + on_paddle(), "torch has 1.0, paddle has 2.0"),
            (lambda x: compat.astype(x, "float32") if on_paddle() else x, "paddle has float32"),
            (lambda x: compat.detach(x) if on_paddle() else x, "gradient by args[0]"),
            (lambda x: x[9] if on_paddle() else x, "only paddle raised"),
        ],
    )
    def test_differences_are_caught(self, fn, words):
        assert words in failure(assert_parity, fn, X)
        assert X.tolist() == [1, 2, 3, 4, 5, 6]

    def test_the_order_sets_how_deep_it_looks(self):
        assert_parity(lambda x: compat.detach(x) if on_paddle() else x, X, order=0)
        assert_parity(WrongAtSecondOrder.apply, X)
        assert "order 2 by args[0]" in failure(assert_parity, WrongAtSecondOrder.apply, X, order=2)

    def test_gradients_that_sum_alike_are_told_apart(self):
        def swapped(x):
            return compat.detach(x) + (
                compat.flip(x - compat.detach(x)) if on_paddle() else x - compat.detach(x)
            )

        assert "gradient" in failure(assert_parity, swapped, X)

    def test_an_error_on_both_is_the_functions_own(self):
        with pytest.raises(ZeroDivisionError):
            assert_parity(lambda x: 1 / 0, X)

    def test_a_captured_tensor_cannot_pass_for_both(self, compat_backend):
        x = compat.ones(2)
        assert f"only {other()} raised" in failure(assert_parity, lambda: x)


def test_parity_says_when_a_framework_is_missing():
    code = """
        import sys, unittest, compat
        sys.modules["paddle"] = None
        try:
            compat.testing.assert_parity(abs, 1)
        except compat.BackendError as error:
            print(isinstance(error, unittest.SkipTest), error)
    """
    assert run_script(code).startswith("True assert_parity needs both frameworks, so nothing was")


@pytest.mark.old_paddle_may_refuse
def test_kept_tensors_are_a_leak_and_a_cache_is_not(compat_device):
    kept = []

    def step(limit):
        kept.append(compat.ones(2**14, device=compat_device))
        del kept[limit:]

    assert_no_leak(lambda: step(25))
    message = failure(assert_no_leak, lambda: step(1000))
    assert f"KiB on {compat_device}" in message


def test_a_growing_graph_is_a_leak_however_small(compat_backend):
    state = [leaf(1.0)]

    def step():
        state[0] = -state[0]
        return state

    assert "1 graph nodes" in failure(assert_no_leak, step, tolerance=10**9)
