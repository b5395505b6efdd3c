"""Making tensors: from shapes, from users' data, and at random."""

import array
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, strategies as st

import compat
from tests.helpers import assert_close, dtype_of, leaf, values
from tests.table.rows import ANY

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]


@pytest.mark.parametrize("dtype", ANY)
def test_filled_tensors(dtype):
    made = [
        compat.zeros((1, 2), dtype=dtype),
        compat.ones([1, 2], dtype=dtype),
        compat.eye(1, 2, k=1, dtype=dtype),
    ]
    assert [values(x) for x in made] == [[[0, 0]], [[1, 1]], [[0, 1]]]
    made += [compat.empty(made[0].shape, dtype=dtype), compat.empty_like(made[0])]
    assert {(dtype_of(x), tuple(x.shape)) for x in made} == {(dtype, (1, 2))}


@pytest.mark.parametrize(
    "shape", [3, np.int32(3), [3], (np.int64(3),), np.array([3]), range(3, 4)], ids=repr
)
def test_shapes_as_users_write_them(shape):
    assert (
        tuple(compat.zeros(shape).shape)
        == tuple(compat.reshape(compat.ones((3, 1)), shape).shape)
        == (3,)
    )


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(True, "bool"), (2**53 + 1, "int64"), (np.float64(0.5), "float32"), (1j, "complex64")],
)
def test_full_takes_its_dtype_from_the_value(value, dtype):
    x = compat.full(1, value)
    assert (values(x), dtype_of(x)) == ([value], dtype)


@given(st.integers(-9, 9), st.integers(-9, 9), st.sampled_from([1, -2, 3, 0.25, -0.1]))
def test_arange(start, stop, step):
    x = compat.arange(start, stop, step)
    assert_close(x, np.arange(start, stop, step), 1e-6)
    assert dtype_of(x) == ("int64" if isinstance(step, int) else "float32")


def test_arange_at_its_edges():
    assert tuple(compat.arange(1, 1.3, 0.1).shape) == (4,)
    assert values(compat.arange(2**62, 2**62 + 2)) == [2**62, 2**62 + 1]


@given(st.floats(-9, 9), st.floats(-9, 9), st.integers(0, 5), st.booleans())
def test_linspace(start, stop, count, endpoint):
    assert_close(
        compat.linspace(start, stop, count, endpoint=endpoint, dtype="float64"),
        np.linspace(start, stop, count, endpoint),
    )


@pytest.mark.parametrize("endpoint", [True, False])
def test_linspace_has_numpys_last_digit(endpoint):
    found = compat.linspace(0.0, 1.0, 3 + endpoint, endpoint=endpoint, dtype="float64")
    assert found.tolist() == np.linspace(0, 1, 3 + endpoint, endpoint).tolist()


@given(st.integers(1, 9), st.floats(0.1, 9))
def test_frequencies(count, gap):
    for name in ("fftfreq", "rfftfreq"):
        assert_close(
            getattr(compat.fft, name)(count, d=gap, dtype="float64"),
            getattr(np.fft, name)(count, gap),
        )


@pytest.mark.parametrize(
    ("data", "expected", "dtype"),
    [
        (np.broadcast_to(np.float32(1), 2), [1, 1], "float32"),
        (np.arange(3.0)[::-1], [2, 1, 0], "float64"),
        (np.ones(1)[::-1], [1], "float64"),
        (np.arange(4).reshape(2, 2).T, [[0, 2], [1, 3]], "int64"),
        (np.array([1, 258], ">i4"), [1, 258], "int32"),
        (np.array([65535], "uint16"), [65535], "int32"),
        (np.array([2**63 - 1], "uint64"), [2**63 - 1], "int64"),
        (np.float64(0.1), 0.1, "float64"),
        (np.bool_(True), True, "bool"),
        ([np.float64(0.1), 1], [0.1, 1], "float64"),
        ([np.arange(2), np.arange(2)], [[0, 1], [0, 1]], "int64"),
        ([[1, 2.5], (True, 4)], [[1, 2.5], [1, 4]], "float32"),
        ([2**53 + 1, -1], [2**53 + 1, -1], "int64"),
        ([[], []], [[], []], "float32"),
        (range(2), [0, 1], "int64"),
        (array.array("h", [5]), [5], "int16"),
        (b"\x01", [1], "uint8"),
    ],
    ids=repr,
)
def test_data_as_users_bring_it(data, expected, dtype):
    x = compat.asarray(data)
    assert (values(x), dtype_of(x)) == (expected, dtype)


def test_bfloat16_is_numbers_in_numpy():
    array = compat.to_numpy(compat.asarray([1.5, -2], dtype="bfloat16"))
    assert (array.tolist(), array.dtype) == ([1.5, -2], np.float32)


def test_what_shares_memory():
    source = np.zeros(2)
    shared = [
        compat.asarray(source),
        compat.from_numpy(source),
        compat.asarray(source, copy=False),
        compat.from_dlpack(source),
    ]
    copies = [
        compat.asarray(source, copy=True),
        compat.tensor(source),
        compat.asarray(source, requires_grad=True),
    ]
    compat.to_numpy(shared[0])[1] = 9
    source[0] = 1
    assert [values(x) for x in shared + copies] == [[1, 0]] * 4 + [[0, 0]] * 3
    assert compat.data_ptr(shared[0]) == source.ctypes.data
    with pytest.raises(ValueError, match="needs a copy"):
        compat.asarray(source[::-1], copy=False)


def test_a_tensor_outlives_its_array():
    x = compat.asarray(np.full(10**5, 7.0))
    np.zeros(10**5)
    assert set(values(x)) == {7}


def test_a_list_of_tensors_keeps_gradients():
    x = leaf(2.0)
    assert values(compat.grad(compat.sum(compat.asarray([[x, x * x], [1, x]])), x)[0]) == 6
    assert not compat.requires_grad(compat.tensor(x))


def test_the_default_dtype(compat_backend):
    compat.set_default_dtype(np.float64)
    try:
        made = [
            compat.ones(1),
            compat.asarray([0.1]),
            compat.sqrt(compat.arange(1)),
            compat.rand(1),
        ]
        assert {x.dtype for x in made} == {compat.default_dtype(), compat.float64}
        assert dtype_of(compat_backend.native.ones([1])) == "float32"
    finally:
        compat.set_default_dtype("float32")


@pytest.mark.parametrize(
    "name", ["float16", "float32", "float64", "complex64", "int8", "uint8", "int64"]
)
def test_limits(name):
    fields = (
        ("bits", "min", "max")
        if "int" in name
        else ("bits", "min", "max", "eps", "smallest_normal")
    )
    ours, theirs = (getattr(xp, "iinfo" if "int" in name else "finfo")(name) for xp in (compat, np))
    assert [getattr(ours, field) for field in fields] == [
        getattr(theirs, field) for field in fields
    ]


def test_dtypes_of_any_origin():
    for name in compat.available_backends():
        with compat.use_backend(name):
            foreign = compat.int16
        assert dtype_of(compat.zeros(1, dtype=foreign)) == "int16"
        assert compat.isdtype(foreign, np.dtype("int16"))
        assert compat.isdtype(compat.int16, ("bool", foreign))
        assert not compat.isdtype(foreign, "real floating")
    assert not hasattr(compat, "uint16")


def test_a_generator_gives_numpys_numbers():
    ours, theirs = compat.Generator(7), np.random.default_rng(7)
    assert values(compat.randn(3, generator=ours)) == theirs.standard_normal(3, "float32").tolist()
    ours = pickle.loads(pickle.dumps(ours))
    assert values(compat.rand((), dtype="float64", generator=ours)) == theirs.random()
    assert (
        values(compat.randint(-5, 5, (2, 2), generator=ours))
        == theirs.integers(-5, 5, (2, 2)).tolist()
    )
    assert values(compat.randperm(6, generator=ours)) == theirs.permutation(6).tolist()


def test_seeds_and_states_repeat_the_draws(compat_device):
    def draw():
        ones = compat.ones(20, device=compat_device)
        return values(compat.randn(3, device=compat_device)), values(
            compat.nn.functional.dropout(ones)
        )

    compat.manual_seed(3)
    first, state, second = draw(), compat.get_rng_state(), draw()
    compat.manual_seed(3)
    assert draw() == first != second
    draw()
    compat.set_rng_state(state)
    assert draw() == second
    with pytest.raises(ValueError, match="Generator"):
        compat.set_rng_state({**state, "backend": "other"})


def test_distributions():
    compat.manual_seed(0)
    normal, even = (
        compat.to_numpy(compat.randn(20000)),
        compat.to_numpy(compat.rand(20000, dtype="bfloat16")),
    )
    assert [normal.mean(), normal.std(), even.mean(), even.std()] == pytest.approx(
        [0, 1, 0.5, 1 / math.sqrt(12)], abs=0.03
    )
    assert 0 <= even.min() <= even.max() < 1
    assert set(values(compat.randint(-1, 2, 200, dtype="int8"))) == {-1, 0, 1}
    wide = compat.to_numpy(compat.randint(2**40, 2**41, 2000))
    assert 2**40 <= wide.min() < 1.01 * 2**40 < 1.99 * 2**40 < wide.max() < 2**41
    assert sorted(values(compat.randperm(9))) == list(range(9))
