"""Recurrent layers over whole sequences, padded or packed."""

from __future__ import annotations

import warnings
from operator import index
from typing import Any, Literal

from compat._models.layers.attention import swap_batch_and_time
from compat._models.layers.rnn_cells import GATES, checked_state, draw_weights
from compat._models.layers.weights import new_parameter
from compat._models.module import Module, settings_of
from compat._ops import recurrent
from compat._ops.checks import one_of
from compat._ops.indexing import take
from compat._ops.recurrent import Mode, State, Weights
from compat._ops.shapes import expand_dims, squeeze
from compat._typing import DeviceLike, DType, Shape, Tensor

_USUAL = {
    "proj_size": 0,
    "num_layers": 1,
    "bias": True,
    "batch_first": False,
    "dropout": 0,
    "bidirectional": False,
}


def _in_order(state: State, order: Tensor | None) -> State:
    return state if order is None else tuple([take(part, order, axis=1) for part in state])


class RNNBase(Module):
    """The base of `RNN`, `GRU` and `LSTM`."""

    def __init__(
        self,
        mode: Mode,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: DeviceLike = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        one_of("mode", mode, tuple(GATES))
        if min(map(index, (input_size, hidden_size, num_layers))) < 1:
            raise ValueError("input_size, hidden_size and num_layers must be positive")
        if not 0 <= proj_size < (hidden_size if mode == "LSTM" else 1):
            raise ValueError("proj_size is for an LSTM only, and must be less than hidden_size")
        if isinstance(dropout, bool) or not 0 <= dropout <= 1:
            raise ValueError(f"dropout is a probability from 0 to 1, not {dropout}")
        if dropout and num_layers == 1:
            warnings.warn("dropout comes between layers, and num_layers is 1", stacklevel=2)
        self.mode, self.input_size, self.hidden_size = mode, input_size, hidden_size
        self.num_layers, self.bias, self.batch_first = num_layers, bias, batch_first
        self.dropout, self.bidirectional, self.proj_size = float(dropout), bidirectional, proj_size
        gates, width = GATES[mode] * hidden_size, proj_size or hidden_size
        self._all_weights: list[list[str]] = []
        for depth in range(num_layers):
            inputs = width * (1 + bidirectional) if depth else input_size
            shapes: dict[str, Shape] = {"weight_ih": (gates, inputs), "weight_hh": (gates, width)}
            shapes |= {"bias_ih": (gates,), "bias_hh": (gates,)} if bias else {}
            shapes |= {"weight_hr": (proj_size, hidden_size)} if proj_size else {}
            for suffix in ("", "_reverse")[: 1 + bidirectional]:
                self._all_weights.append([f"{name}_l{depth}{suffix}" for name in shapes])
                for name, shape in zip(self._all_weights[-1], shapes.values(), strict=True):
                    self.register_parameter(name, new_parameter(shape, device, dtype))
        self._flat_weights_names = [name for names in self._all_weights for name in names]
        self._init_flat_weights()
        self.reset_parameters()

    def _init_flat_weights(self) -> None:
        if native := getattr(super(), "_init_flat_weights", None):
            native()

    def flatten_parameters(self) -> None:
        """On torch with cuDNN, put the weights side by side in memory. No value changes."""
        if native := getattr(super(), "flatten_parameters", None):
            native()

    def reset_parameters(self) -> None:
        """Draw every weight and bias evenly within `1 / sqrt(hidden_size)`."""
        draw_weights(self)

    @property
    def all_weights(self) -> list[list[Tensor]]:
        """The parameters of each layer and direction."""
        return [[getattr(self, name) for name in names] for names in self._all_weights]

    def _compat_run(self, x: Tensor, sizes: list[int] | None, state: State) -> tuple[Tensor, State]:
        absent = () if self.bias else (None, None)
        each = [Weights(w[0], w[1], *absent, *w[2:]) for w in self.all_weights]
        count = 1 + self.bidirectional
        layers = [each[i : i + count] for i in range(0, len(each), count)]
        return recurrent.network(self.mode, x, sizes, state, layers, self.dropout, self.training)

    def _compat_start(self, x: Tensor, hx: Any, batch: Shape) -> State:
        first, widths = (
            len(self._all_weights),
            (self.proj_size or self.hidden_size, self.hidden_size),
        )
        shapes = [(first, *batch, width) for width in widths[: 1 + (self.mode == "LSTM")]]
        return checked_state(self, getattr(self, self._all_weights[0][0]), x, hx, shapes)

    def forward(self, input: Any, hx: Any = None) -> tuple[Any, Any]:
        """Return the last layer's output at each step, and each layer's last state."""
        if isinstance(input, tuple):
            x, batch_sizes, order, inverse = input
            sizes = batch_sizes.tolist()
            start = self._compat_start(x, hx, (sizes[0],))
            x, state = self._compat_run(x, sizes, start if hx is None else _in_order(start, order))
            output, state = type(input)(x, batch_sizes, order, inverse), _in_order(state, inverse)  # type: ignore[call-arg]
        elif input.ndim not in (2, 3):
            raise ValueError(f"expected 2 or 3 axes, not the shape {tuple(input.shape)}")
        elif input.shape[input.ndim == 3 and self.batch_first] == 0:
            raise RuntimeError("a sequence must have at least one step")
        elif input.ndim == 2:
            start = tuple([expand_dims(part, axis=1) for part in self._compat_start(input, hx, ())])
            x, state = self._compat_run(expand_dims(input, axis=1), None, start)
            output, state = squeeze(x, 1), tuple([squeeze(part, 1) for part in state])
        else:
            x = swap_batch_and_time(input) if self.batch_first else input
            x, state = self._compat_run(x, None, self._compat_start(x, hx, (x.shape[1],)))
            output = swap_batch_and_time(x) if self.batch_first else x
        return output, state if self.mode == "LSTM" else state[0]

    def extra_repr(self) -> str:
        unusual = [name for name, value in _USUAL.items() if getattr(self, name) != value]
        sizes = f"{self.input_size}, {self.hidden_size}"
        return f"{sizes}, {settings_of(self, *unusual)}" if unusual else sizes


class RNN(RNNBase):
    """An Elman network: at each step, `nonlinearity` of a linear map of the input and the state."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: Literal["tanh", "relu"] = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        one_of("nonlinearity", nonlinearity, ("tanh", "relu"))
        mode: Mode = "RNN_TANH" if nonlinearity == "tanh" else "RNN_RELU"
        super().__init__(mode, input_size, hidden_size, num_layers, *args, **kwargs)
        self.nonlinearity = nonlinearity


class GRU(RNNBase):
    """Gated recurrent units. It takes the arguments of `RNNBase` after `mode`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("GRU", *args, **kwargs)


class LSTM(RNNBase):
    """Long short-term memory, whose state is `(h, c)`. It takes those of `RNNBase` after `mode`.

    >>> output, (h, c) = compat.nn.LSTM(3, 4, batch_first=True)(compat.ones((2, 5, 3)))
    >>> tuple(output.shape), tuple(h.shape)
    ((2, 5, 4), (1, 2, 4))
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("LSTM", *args, **kwargs)
