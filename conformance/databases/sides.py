"""The two sides of a comparison. Each takes a sample in, and gives results in NumPy's terms."""

import contextlib
from importlib import import_module
from typing import NamedTuple

import numpy as np
import torch

import compat
from compat.torch._missing import is_missing
from conformance.databases.cases import dtype_name, leaves_of


class Array(NamedTuple):
    dtype: str
    values: np.ndarray


class Lacking(Exception):
    """A sample needs a name, a dtype or a kind of tensor that this side does not have."""


class Reference:
    """Real torch. With `double` it computes in double precision, which settles rounding."""

    name = "reference"

    def __init__(self, double=False):
        self.torch, self.native, self.double = torch, torch, double
        self.leaves, self._seeded_state = [], None

    def active(self):
        return contextlib.nullcontext()

    def seed(self):
        self._seeded_state = torch.default_generator.manual_seed(0).get_state()

    def has_drawn(self):
        state = self._seeded_state
        return state is not None and not torch.equal(state, torch.get_rng_state())

    def members(self, x):
        """Return what has the methods and attributes of a tensor."""
        return x

    def find(self, path):
        """Return `torch.<path>`."""
        found = self.torch
        for name in path.split("."):
            found = getattr(found, name, None)
            if found is None or is_missing(found):
                raise Lacking(f"torch.{path}")
        return found

    def has(self, path):
        try:
            return callable(self.find(path))
        except Lacking:
            return False

    def bring(self, value, layout=""):
        """Rebuild the arguments of a sample on this side. Tensors become leaves of the graph."""
        if isinstance(value, torch.Tensor):
            return self._laid_out(value, layout)
        if isinstance(value, torch.dtype):
            return self.find(dtype_name(self._widened(value)))
        if isinstance(value, (torch.memory_format, torch.layout)):
            return self.find(dtype_name(value))
        if isinstance(value, torch.device):
            return self.torch.device(str(value))
        if isinstance(value, torch.Size):
            return self.torch.Size(value)
        if isinstance(value, torch.nn.utils.rnn.PackedSequence):
            return self.find("nn.utils.rnn.PackedSequence")(*self.bring(tuple(value)))
        if isinstance(value, torch.nn.Module):
            return self.find(f"nn.{type(value).__name__}")(*self.bring(_arguments_of(value)))
        if isinstance(value, dict):
            return {key: self.bring(item, layout) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            items = [self.bring(item, layout) for item in value]
            return items if isinstance(value, list) else tuple(items)
        if callable(value) and hasattr(torch.nn.functional, getattr(value, "__name__", "")):
            return self.find(f"nn.functional.{value.__name__}")
        return value

    def _widened(self, dtype):
        if self.double and (dtype.is_floating_point or dtype.is_complex):
            return torch.complex128 if dtype.is_complex else torch.float64
        return dtype

    def _laid_out(self, x, layout):
        if x.layout != torch.strided or x.device.type != "cpu" or x.is_nested:
            raise Lacking("tensors that are not dense and on the CPU")
        self.find(dtype_name(x.dtype))
        values = x.detach().resolve_conj().resolve_neg().to(self._widened(x.dtype))
        order = list(reversed(range(x.ndim)))
        if layout == "strided" and order:
            values = torch.stack([torch.ones_like(values), values], dim=-1)
        elif layout == "transposed":
            values = values.permute(order)
        leaf = self._leaf(values.clone(memory_format=torch.contiguous_format), x.requires_grad)
        self.leaves.append(leaf)
        if layout == "strided" and order:
            return leaf[..., 1]
        return self._permuted(leaf, order) if layout == "transposed" and x.ndim > 1 else leaf

    def _leaf(self, values, requires_grad):
        return values.requires_grad_(requires_grad)

    def _permuted(self, x, order):
        return x.permute(order)

    def _values(self, x):
        x = x.detach().to_dense()
        wider = {torch.bfloat16: torch.float32, torch.complex32: torch.complex64}
        return x.to(wider.get(x.dtype, x.dtype)).numpy(force=True).copy()

    def read(self, x):
        if isinstance(x, self.native.Tensor):
            return Array(dtype_name(x.dtype), self._values(x))
        return x if isinstance(x, (bool, int, float, complex, type(None))) else type(x).__name__

    def is_tracked(self, x):
        return isinstance(x, self.native.Tensor) and self.members(x).requires_grad

    def observe(self, output, parameters=()):
        """Return the outputs, the arguments as the call left them, and their gradients."""
        outputs, leaves = leaves_of(output), [*self.leaves, *parameters]
        results = {f"output {i}": self.read(y) for i, y in enumerate(outputs)}
        results |= {f"argument {i}": self.read(x) for i, x in enumerate(leaves)}
        starts = {i: x for i, x in enumerate(leaves) if self.is_tracked(x)}
        ends = {i: y for i, y in enumerate(outputs) if self.is_tracked(y)}
        gradients = [None] * len(starts)
        if starts and ends:
            weights = [self.bring(_cotangent(results[f"output {i}"])) for i in ends]
            try:
                gradients = self.torch.autograd.grad(
                    [*ends.values()], [*starts.values()], weights, allow_unused=True
                )
            except Exception as error:
                return results | {"gradient error": error}
        for i, gradient in zip(starts, gradients, strict=True):
            dtype, values = results[f"argument {i}"]
            zeros = Array(dtype, np.zeros_like(values))
            results[f"gradient {i}"] = zeros if gradient is None else self.read(gradient)
        return results


class OnTorch(Reference):
    """`compat.torch` on torch's tensors, whose members are torch's own."""

    name = "torch"

    def __init__(self, draws=True):
        super().__init__()
        self._draws = draws
        self.torch, self.native = import_module("compat.torch"), import_module(self.name)

    def active(self):
        return compat.use_backend(self.name)

    def seed(self):
        if self._draws:  # it takes longer than most cases do
            self.torch.manual_seed(0)


class OnPaddle(OnTorch):
    """What adopted code sees on Paddle. Tensors go in and out without compat's help."""

    name = "paddle"

    def members(self, x):
        from compat._adopt.members import view

        return view(x)

    def _leaf(self, values, requires_grad):
        if values.dtype == torch.bfloat16:
            values = values.view(torch.uint16)  # which Paddle reads as bfloat16
        return self.native.to_tensor(values.numpy(), stop_gradient=not requires_grad)

    def _permuted(self, x, order):
        return x.transpose(order)

    def _values(self, x):
        values = np.array(x.numpy())
        if dtype_name(x.dtype) == "bfloat16":
            return (values.astype(np.uint32) << 16).view(np.float32)
        return values


SIDES = {side.name: side for side in (OnPaddle, OnTorch)}


def _arguments_of(module):
    """Return the constructor's arguments, for the modules that samples hold as arguments."""
    if isinstance(module, torch.nn.PairwiseDistance):
        return module.norm, module.eps, module.keepdim
    if isinstance(module, torch.nn.TransformerEncoderLayer):
        attention, hidden = module.self_attn, module.linear1
        sizes = attention.embed_dim, attention.num_heads, hidden.out_features
        order = attention.batch_first, module.norm_first, hidden.bias is not None
        return *sizes, module.dropout.p, module.activation, module.norm1.eps, *order
    return ()


def _cotangent(output):
    """Return uneven weights, which every dtype holds exactly."""
    steps = np.arange(output.values.size).reshape(output.values.shape)
    weights = (steps * 5 % 13 - 4.5) / 4
    if "complex" in output.dtype:
        weights = weights + 1j * (steps * 3 % 7 - 2.5) / 4
    return torch.tensor(weights).to(getattr(torch, output.dtype))
