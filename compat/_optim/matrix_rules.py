"""The update rules that treat a parameter as a matrix, and not element by element."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from compat._ops.checks import one_of
from compat._ops.datatypes import astype, finfo
from compat._ops.elementwise import maximum, sqrt
from compat._ops.products import matmul
from compat._ops.reductions import mean, sum
from compat._ops.shapes import matrix_transpose
from compat._optim.rule import Rule, lerp
from compat._typing import Shape, Tensor


def _root_mean_square(x: Tensor) -> Tensor:
    return sqrt(mean(x * x))


class Adafactor(Rule):
    takes_complex = False

    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        super().check(settings)
        if not (settings["beta2_decay"] <= 0 and settings["d"] >= 1):
            raise ValueError(
                f"beta2_decay must be at most 0 and d at least 1, not {settings['beta2_decay']} "
                f"and {settings['d']}"
            )

    def buffers(self, x: Tensor) -> dict[str, float]:
        return {"row_var": 0, "col_var": 0} if x.ndim > 1 else {"variance": 0}

    def shape_of(self, buffer: str, x: Tensor) -> Shape:
        shape = list(x.shape)
        if buffer != "variance":
            shape[-1 if buffer == "row_var" else -2] = 1
        return tuple(shape)

    def apply(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        settings, square = self.settings, gradient * gradient
        floor, least_scale = settings.eps
        floor = finfo(state.dtype).eps if floor is None else floor
        weight = state.step**settings.beta2_decay
        if x.ndim > 1:
            rows = state.row_var = lerp(state.row_var, mean(square, axis=-1, keepdims=True), weight)
            state.col_var = lerp(state.col_var, mean(square, axis=-2, keepdims=True), weight)
            variance = rows * state.col_var / maximum(mean(rows, axis=-2, keepdims=True), floor)
        else:
            variance = state.variance = lerp(state.variance, square, weight)
        direction = gradient / sqrt(maximum(variance, floor * floor))
        rate = min(settings.lr, 1 / math.sqrt(state.step)) * (-1 if settings.maximize else 1)
        scale = maximum(_root_mean_square(x), least_scale) * rate
        scale = scale / maximum(_root_mean_square(direction) / settings.d, 1)
        return x * (1 - settings.lr * settings.weight_decay) - direction * scale


def _rounded(x: Tensor) -> Tensor:
    """Round as torch does, which holds Muon's matrices in bfloat16 and computes in float32."""
    return astype(astype(x, "bfloat16"), "float32")


class Muon(Rule):
    takes_complex = False

    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        super().check(settings)
        one_of("adjust_lr_fn", settings["adjust_lr_fn"], (None, "original", "match_rms_adamw"))
        if len(settings["ns_coefficients"]) != 3 or settings["ns_steps"] >= 100:
            raise ValueError("Muon takes three ns_coefficients, and under 100 ns_steps")

    @classmethod
    def check_parameters(cls, parameters: Sequence[Tensor], groups: Sequence[object]) -> None:
        for x in parameters:
            if x.ndim != 2:
                raise ValueError(
                    f"Muon takes matrices only, not the shape {tuple(x.shape)}. Give the other "
                    "parameters to AdamW."
                )

    def scalars(self) -> dict[str, float]:
        return {}

    def buffers(self, x: Tensor) -> dict[str, float]:
        return {"momentum_buffer": 0}

    def orthogonalized(self, matrix: Tensor) -> Tensor:
        """Bring the singular values of a wide matrix near 1, by Newton-Schulz iteration."""
        linear, cubic, quintic = self.settings.ns_coefficients
        matrix = _rounded(matrix)
        norm = _rounded(maximum(sqrt(sum(matrix * matrix)), self.settings.eps))
        matrix = _rounded(matrix / norm)
        for _ in range(self.settings.ns_steps):
            gram = _rounded(matmul(matrix, matrix_transpose(matrix)))
            polynomial = _rounded(gram * cubic + matmul(gram, gram) * quintic)
            matrix = _rounded(matrix * linear + matmul(polynomial, matrix))
        return matrix

    def apply(self, x: Tensor, gradient: Tensor, state: Any) -> Tensor:
        settings, (rows, columns) = self.settings, x.shape
        direction = lerp(state.momentum_buffer, gradient, 1 - settings.momentum)
        state.momentum_buffer = direction
        if settings.nesterov:
            direction = lerp(gradient, direction, settings.momentum)
        if rows > columns:
            direction = matrix_transpose(self.orthogonalized(matrix_transpose(direction)))
        else:
            direction = self.orthogonalized(direction)
        if settings.adjust_lr_fn == "match_rms_adamw":
            rate = settings.lr * 0.2 * math.sqrt(max(rows, columns))
        else:
            rate = settings.lr * math.sqrt(max(1, rows / columns))
        return x * (1 - settings.lr * settings.weight_decay) - astype(direction, x.dtype) * rate
