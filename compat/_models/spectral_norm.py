"""A weight divided by its largest singular value, which power iteration tracks in training."""

from __future__ import annotations

from typing import Any

from compat._grad.flags import detach
from compat._models import initializers as init
from compat._models.module import Module
from compat._models.parameter import Parameter, module_backend
from compat._models.parametrize import register_parametrization
from compat._models.weight_norm import require_parameter, take_hook
from compat._ops import nn as F
from compat._ops.checks import as_axis
from compat._ops.conversion import assign
from compat._ops.elementwise import divide
from compat._ops.products import matmul
from compat._ops.promotion import constant
from compat._ops.shapes import moveaxis, reshape
from compat._registry.dispatch import adapter_of
from compat._registry.selection import use_backend
from compat._typing import Tensor


def _as_matrix(weight: Tensor, dim: int) -> Tensor:
    return reshape(moveaxis(weight, dim, 0), (weight.shape[dim], -1))


def _random_directions(matrix: Tensor, eps: float) -> list[Tensor]:
    drawn = [init.normal_(constant(matrix, 0, (size,))) for size in matrix.shape]
    return [F.normalize(x, dim=0, eps=eps) for x in drawn]


def _point_along(vector: Tensor, direction: Tensor, eps: float) -> None:
    assign(vector, F.normalize(detach(direction), dim=0, eps=eps))


def _scaled(weight: Tensor, matrix: Tensor, u: Tensor, v: Tensor) -> Tensor:
    clone = adapter_of(u).creation.clone  # the next call changes both, perhaps before backward
    return divide(weight, matmul(clone(u), matmul(matrix, clone(v))))


def _axis_of_outputs(module: Any, dim: int | None, iterations: int) -> int:
    if iterations < 1:
        raise ValueError(f"n_power_iterations must be positive, not {iterations}")
    return int(getattr(module, "transposed", False)) if dim is None else dim


class SpectralNorm:
    """The hook that computes the weight before each call."""

    def __init__(
        self, name: str = "weight", n_power_iterations: int = 1, dim: int = 0, eps: float = 1e-12
    ) -> None:
        self.name, self.n_power_iterations, self.dim, self.eps = name, n_power_iterations, dim, eps

    def compute_weight(self, module: Any, do_power_iteration: bool) -> Tensor:
        weight, u, v = [getattr(module, f"{self.name}_{part}") for part in ("orig", "u", "v")]
        matrix = _as_matrix(weight, self.dim)
        for _ in range(self.n_power_iterations if do_power_iteration else 0):
            _point_along(v, matmul(u, detach(matrix)), self.eps)
            _point_along(u, matmul(detach(matrix), v), self.eps)
        return _scaled(weight, matrix, u, v)

    def __call__(self, module: Any, inputs: Any) -> None:
        setattr(module, self.name, self.compute_weight(module, module.training))


def spectral_norm(
    module: Any,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> Any:
    """Train `<name>_orig` in place of `name`, with its singular vectors `<name>_u` and `_v`."""
    dim = _axis_of_outputs(module, dim, n_power_iterations)
    weight = require_parameter(module, name)
    u, v = _random_directions(_as_matrix(detach(weight), dim), eps)
    delattr(module, name)
    setattr(module, f"{name}_orig", weight)
    setattr(module, name, detach(weight))
    module.register_buffer(f"{name}_u", u)
    module.register_buffer(f"{name}_v", v)
    module.register_forward_pre_hook(SpectralNorm(name, n_power_iterations, dim, eps))
    return module


def remove_spectral_norm(module: Any, name: str = "weight") -> Any:
    """Undo `spectral_norm`, keeping the weight's present value."""
    weight = take_hook(module, SpectralNorm, name).compute_weight(module, False)
    for suffix in ("", "_orig", "_u", "_v"):
        delattr(module, name + suffix)
    setattr(module, name, Parameter(weight))
    return module


class _SpectralNorm(Module):
    def __init__(
        self, weight: Tensor, n_power_iterations: int = 1, dim: int = 0, eps: float = 1e-12
    ) -> None:
        super().__init__()
        self.n_power_iterations = n_power_iterations
        self.dim, self.eps = as_axis(dim, weight.ndim), eps
        if weight.ndim > 1:
            matrix = _as_matrix(detach(weight), self.dim)
            for name, vector in zip(("_u", "_v"), _random_directions(matrix, eps), strict=True):
                self.register_buffer(name, vector)
            self._power_method(matrix, 15)

    def _power_method(self, matrix: Tensor, iterations: int) -> None:
        for _ in range(iterations):
            _point_along(self._u, matmul(matrix, self._v), self.eps)
            _point_along(self._v, matmul(self._u, matrix), self.eps)

    def forward(self, weight: Tensor) -> Tensor:
        if weight.ndim == 1:
            return F.normalize(weight, dim=0, eps=self.eps)
        matrix = _as_matrix(weight, self.dim)
        if self.training:
            self._power_method(detach(matrix), self.n_power_iterations)
        return _scaled(weight, matrix, self._u, self._v)

    def right_inverse(self, value: Tensor) -> Tensor:
        return value


def parametrized_spectral_norm(
    module: Any,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> Any:
    """`spectral_norm` as a parametrization."""
    dim = _axis_of_outputs(module, dim, n_power_iterations)
    with use_backend(module_backend(module).name):
        norm = _SpectralNorm(getattr(module, name), n_power_iterations, dim, eps)
    return register_parametrization(module, name, norm)
