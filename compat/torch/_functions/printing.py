"""A tensor as text, in torch's format."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from compat import _dtypes
from compat._devices.placement import default_device
from compat._grad.flags import detach, requires_grad
from compat._ops.conversion import to_numpy
from compat._ops.shapes import concat, narrow
from compat._typing import Tensor
from compat.torch._functions.gradients import grad_fn
from compat.torch._functions.properties import device
from compat.torch._table import export


@dataclass
class _Options:
    precision: int = 4
    threshold: float = 1000
    edgeitems: int = 3
    linewidth: int = 80
    sci_mode: bool | None = None


_options = _Options()
_PROFILES = {
    "default": _Options(),
    "short": _Options(precision=2, edgeitems=2),
    "full": _Options(threshold=math.inf),
}


@export()
def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Set how adopted code prints tensors."""
    given = {"precision": precision, "threshold": threshold}
    given.update(edgeitems=edgeitems, linewidth=linewidth)
    vars(_options).update(vars(_PROFILES.get(profile or "", _options)))
    vars(_options).update({name: value for name, value in given.items() if value is not None})
    _options.sci_mode = sci_mode


class _Column:
    """One notation and width for all the real numbers of a tensor."""

    def __init__(self, values: Any) -> None:
        numbers, self._spec, self._point = values.ravel().tolist(), "", ""
        if values.dtype.kind == "f":
            numbers = [x for x in numbers if x and math.isfinite(x)]
            low, high = (extreme(map(abs, numbers), default=1) for extreme in (min, max))
            is_wide = high / low > 1000 or high > 1e8 or low < 1e-4
            if numbers and (is_wide if _options.sci_mode is None else _options.sci_mode):
                self._spec = f".{_options.precision}e"
            elif all(x.is_integer() for x in numbers):
                self._spec, self._point = ".0f", "."
            else:
                self._spec = f".{_options.precision}f"
        self.width = max((len(self._text(x)) for x in numbers), default=1)

    def _text(self, number: float) -> str:
        return format(number, self._spec) + self._point * math.isfinite(number)

    def __call__(self, number: float) -> str:
        return self._text(number).rjust(self.width)


class _ComplexColumn:
    def __init__(self, values: Any) -> None:
        self._real, self._imag = _Column(values.real), _Column(values.imag)
        self.width = self._real.width + self._imag.width + 1

    def __call__(self, number: complex) -> str:
        imag = self._imag(number.imag).lstrip()
        return f"{self._real(number.real)}{'' if imag[0] == '-' else '+'}{imag}j"


def _nested(items: Any, gaps: list[bool], indent: int, column: _Column | _ComplexColumn) -> str:
    """`gaps` says for each axis whether its middle was left out."""
    if not gaps:
        return column(items)
    is_last = len(gaps) == 1
    parts = [_nested(item, gaps[1:], indent + 1, column) for item in items]
    if gaps[0]:
        parts.insert(_options.edgeitems, " ..." if is_last else "...")
    if is_last:
        count = max(1, (_options.linewidth - indent) // (column.width + 2))
        parts = [", ".join(parts[start : start + count]) for start in range(0, len(parts), count)]
    between = "," + "\n" * max(1, len(gaps) - 1) + " " * (indent + 1)
    return f"[{between.join(parts)}]"


def _values_text(x: Tensor, indent: int) -> str:
    x, edge = detach(x), _options.edgeitems
    gaps = [math.prod(x.shape) > _options.threshold and size > 2 * edge for size in x.shape]
    for axis, size in enumerate(x.shape):
        if gaps[axis]:
            x = concat([narrow(x, axis, 0, edge), narrow(x, axis, size - edge, edge)], axis=axis)
    values = to_numpy(x)
    column = (_ComplexColumn if values.dtype.kind == "c" else _Column)(values)
    return _nested(values.tolist(), gaps, indent, column)


def _remarks(x: Tensor, shows_values: bool) -> list[str]:
    name, place, usual = _dtypes.dtype_name(x.dtype), device.get(x), [_dtypes.default]
    usual += [_dtypes.complex_of(_dtypes.default), "int64", "bool"] if shows_values else []
    remarks = [f"device='{place}'"] * (place.type != default_device().type or place.type != "cpu")
    if not shows_values and (tuple(x.shape) != (0,) or place.type == "meta"):
        remarks.append(f"size={tuple(x.shape)}")
    if name not in usual:
        remarks.append(f"dtype=torch.{name}")
    if (node := grad_fn.get(x)) is not None:
        remarks.append(f"grad_fn=<{node.name()}>")
    elif requires_grad(x):
        remarks.append("requires_grad=True")
    return remarks


def text_of(x: Tensor, name: str = "tensor") -> str:
    """Return what `repr` gives on torch, but that the name of a `grad_fn` is the framework's."""
    is_meta, indent = device.get(x).type == "meta", len(name) + 1
    shows_values = not is_meta and 0 not in x.shape
    text = f"{name}({_values_text(x, indent) if shows_values else '...' if is_meta else '[]'}"
    used = len(text) - text.rfind("\n") + 1
    for remark in _remarks(x, shows_values):
        fits = used + len(remark) + 2 <= _options.linewidth
        text += f", {remark}" if fits else f",\n{' ' * indent}{remark}"
        used = len(remark) + (used + 2 if fits else indent)
    return f"{text})"
