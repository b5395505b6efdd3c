"""Recurrent layers that take one step."""

from __future__ import annotations

import math
from typing import Any, Literal

from compat._dtypes import dtype_name
from compat._models import initializers as init
from compat._models.layers.weights import new_parameter
from compat._models.module import Module
from compat._ops import recurrent
from compat._ops.checks import known, one_of
from compat._ops.promotion import constant
from compat._ops.recurrent import Mode, State, Weights
from compat._ops.shapes import expand_dims, squeeze
from compat._registry.dispatch import is_tensor
from compat._typing import DeviceLike, DType, Shape, Tensor

GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}


def draw_weights(module: Any) -> None:
    bound = 1 / math.sqrt(module.hidden_size) if module.hidden_size else 0.0
    for parameter in module.parameters():
        init.uniform_(parameter, -bound, bound)


def checked_state(module: Any, weight: Tensor, x: Tensor, hx: Any, shapes: list[Shape]) -> State:
    """Return the state to start from, zeros if `hx` is `None`. The kernels check no shape."""
    if x.shape[-1] != weight.shape[1]:
        raise RuntimeError(f"input_size is {weight.shape[1]}, and the input has {x.shape[-1]}")
    if {dtype_name(x.dtype), dtype_name(weight.dtype)} == {"float32", "float64"}:
        raise ValueError(f"the input is {x.dtype}, and the weights {weight.dtype}. Cast either.")
    if hx is None:
        return tuple([constant(x, 0, [known(size) for size in shape]) for shape in shapes])
    state = (hx,) if is_tensor(hx) else tuple(hx)
    if (given := [tuple(part.shape) for part in state]) != shapes:
        raise RuntimeError(f"{type(module).__name__} expected a state of {shapes}, not {given}")
    return state


class RNNCellBase(Module):
    """The base of `RNNCell`, `GRUCell` and `LSTMCell`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool,
        num_chunks: int,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias
        gates = num_chunks * hidden_size
        self.weight_ih = new_parameter((gates, input_size), device, dtype)
        self.weight_hh = new_parameter((gates, hidden_size), device, dtype)
        self.register_parameter("bias_ih", new_parameter(gates, device, dtype, bias))
        self.register_parameter("bias_hh", new_parameter(gates, device, dtype, bias))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw every weight and bias evenly within `1 / sqrt(hidden_size)`."""
        draw_weights(self)

    def _compat_step(self, mode: Mode, x: Tensor, hx: Any) -> State:
        if x.ndim not in (1, 2):
            raise ValueError(f"expected 1 or 2 axes, not the shape {tuple(x.shape)}")
        weights = Weights(self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh)
        shapes = [(*x.shape[:-1], self.hidden_size)] * (1 + (mode == "LSTM"))
        state = checked_state(self, weights.weight_ih, x, hx, shapes)
        if x.ndim == 2:
            return recurrent.cell(mode, x, state, weights)
        state = tuple([expand_dims(part, axis=0) for part in state])
        state = recurrent.cell(mode, expand_dims(x, axis=0), state, weights)
        return tuple([squeeze(part, 0) for part in state])

    def extra_repr(self) -> str:
        text = f"{self.input_size}, {self.hidden_size}" + ("" if self.bias else ", bias=False")
        return text + (", nonlinearity=relu" if vars(self).get("nonlinearity") == "relu" else "")


class RNNCell(RNNCellBase):
    """One step of `RNN`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: Literal["tanh", "relu"] = "tanh",
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        one_of("nonlinearity", nonlinearity, ("tanh", "relu"))
        super().__init__(input_size, hidden_size, bias, GATES["RNN_TANH"], device, dtype)
        self.nonlinearity = nonlinearity

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        mode: Mode = "RNN_TANH" if self.nonlinearity == "tanh" else "RNN_RELU"
        return self._compat_step(mode, input, hx)[0]


class GRUCell(RNNCellBase):
    """One step of `GRU`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, GATES["GRU"], device, dtype)

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        return self._compat_step("GRU", input, hx)[0]


class LSTMCell(RNNCellBase):
    """One step of `LSTM`. It returns `(h, c)`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, GATES["LSTM"], device, dtype)

    def forward(self, input: Tensor, hx: tuple[Tensor, Tensor] | None = None) -> State:
        return self._compat_step("LSTM", input, hx)
