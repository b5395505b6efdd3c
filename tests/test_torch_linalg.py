"""`compat.torch`'s linear algebra and transforms, past what a table row can draw."""

import numpy as np
import pytest

import compat
import compat.torch as torch
from tests.helpers import leaf, values

pytestmark = [pytest.mark.usefixtures("compat_backend"), pytest.mark.old_paddle_may_refuse]

GOOD, BAD = np.diag([4.0, 1, 16]), np.array([[1.0, 2, 0], [2, 4, 0], [0, 0, 1]])


def test_the_ex_forms_flag_bad_matrices_and_solve_the_rest():
    batch = torch.tensor(np.array([GOOD, BAD]))
    inverse, info = torch.linalg.inv_ex(batch)
    assert (values(inverse)[0], values(info)) == (np.linalg.inv(GOOD).tolist(), [0, 2])
    result, info = torch.linalg.solve_ex(batch, torch.ones(2, 3, dtype=torch.float64))
    assert (values(result)[0], values(info)) == ([0.25, 1, 0.0625], [0, 2])
    factor, info = torch.linalg.cholesky_ex(batch)
    assert (values(factor)[0], values(info)) == (np.sqrt(GOOD).tolist(), [0, 2])
    assert values(torch.linalg.cond(batch, 1)) == [16, np.inf]


@pytest.mark.parametrize("name", ["inv", "cholesky", "lu_factor"])
def test_a_bad_matrix_raises_what_torch_code_catches(name):
    with pytest.raises(torch.linalg.LinAlgError) as caught:
        getattr(torch.linalg, name)(torch.tensor(BAD))
    assert isinstance(caught.value, RuntimeError)


def test_products_do_not_promote():
    with pytest.raises(RuntimeError, match="one dtype"):
        torch.matmul(torch.ones(2), torch.ones(2, dtype=torch.float64))


def test_lu_of_a_larger_matrix_multiplies_back():
    data = np.random.default_rng(0).normal(size=(2, 37, 37))
    p, lower, upper = map(compat.to_numpy, torch.linalg.lu(torch.tensor(data)))
    np.testing.assert_allclose(p @ lower @ upper, data, atol=1e-12)


def test_the_exponential_of_rotations_by_small_and_large_angles():
    angles = np.array([0, 1e-3, 0.9, 200])
    generators = angles[:, None, None] * np.array([[0, -1], [1, 0]])
    expected = [[[np.cos(a), -np.sin(a)], [np.sin(a), np.cos(a)]] for a in angles]
    found = torch.matrix_exp(torch.tensor(generators))
    np.testing.assert_allclose(values(found), expected, atol=1e-12)


@pytest.mark.parametrize("shape", [(20, 9), (9, 20)])
@pytest.mark.parametrize("name", ["svd_lowrank", "pca_lowrank"])
def test_a_low_rank_is_recovered(name, shape):
    rng = np.random.default_rng(0)
    data = rng.normal(size=(shape[0], 3)) @ rng.normal(size=(3, shape[1]))
    u, s, v = map(compat.to_numpy, getattr(torch, name)(torch.tensor(data), 4))
    expected = data - data.mean(0) if name == "pca_lowrank" else data
    np.testing.assert_allclose(u * s @ v.T, expected, atol=1e-10)


def test_the_whole_maximum_gives_its_gradient_to_nan():
    x = leaf([1, np.nan, 3, np.nan])
    assert values(compat.grad(torch.max(x), x)[0]) == [0, 0.5, 0, 0.5]


def test_mode_names_the_last_place_of_the_smallest_commonest_value():
    assert [values(part) for part in torch.mode(torch.tensor([3, 1, 3, 1, 2]))] == [1, 3]


def test_istft_undoes_stft_at_the_sizes_of_speech():
    signal = torch.tensor(np.random.default_rng(0).normal(size=(2, 16000)))
    options = {"hop_length": 160, "window": torch.hann_window(400, dtype=torch.float64)}
    spectra = torch.stft(signal, 400, return_complex=True, **options)
    np.testing.assert_allclose(
        values(torch.istft(spectra, 400, **options)), values(signal), atol=1e-9
    )


def test_a_spectral_convolution_has_torchs_gradients():
    real_torch = pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    field = rng.normal(size=(2, 3, 6, 7))
    weight = rng.normal(size=(3, 4, 6, 2)) + 1j * rng.normal(size=(3, 4, 6, 2))

    def gradients(api):
        x, w = [api.tensor(array, requires_grad=True) for array in (field, weight)]
        modes = api.narrow(api.fft.fftshift(api.fft.rfft2(x, norm="forward"), 2), 3, 0, 2)
        y = api.fft.irfft2(api.einsum("bixy,ioxy->boxy", modes, w), (9, 8))
        return [compat.to_numpy(g) for g in api.autograd.grad(api.sum(api.sin(y)), (x, w))]

    for found, expected in zip(gradients(torch), gradients(real_torch), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)
