"""What a row of the table is, and the drawing of arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from operator import attrgetter

import numpy as np

import compat

BOOL = ("bool",)
INT = ("int64", "int32", "int16", "int8", "uint8")
FULL = ("float32", "float64")
FLOAT = (*FULL, "float16", "bfloat16")
COMPLEX = ("complex64", "complex128")
REAL = FLOAT + INT
NUMERIC = REAL + COMPLEX
ANY = NUMERIC + BOOL
ROWS = {}
TORCH_ROWS = {}


def call(*args, **kwargs):
    return args, kwargs


@dataclass
class Row:
    name: str
    draw: Callable
    """Takes a `Draw`, and returns `call(...)` with NumPy arrays in place of tensors."""
    dtypes: tuple = ANY
    reference: Callable | None = None
    """By default NumPy's function of the same name."""
    wrap: Callable | None = None
    """Takes the namespace, the function and its arguments, where results are not unique."""
    gradient: bool = True
    special: bool = True
    """Whether NaN and infinities are drawn."""
    reads: bool = False
    """Whether the shape of the result depends on values."""

    def function(self):
        return attrgetter(self.name)(compat)

    def _apply(self, namespace, function, args, kwargs):
        if self.wrap:
            return self.wrap(namespace, function, *args, **kwargs)
        return function(*args, **kwargs)

    def actual(self, args, kwargs):
        return self._apply(compat, self.function(), args, kwargs)

    def expected(self, args, kwargs):
        with np.errstate(all="ignore"):
            return self._apply(np, self.reference or attrgetter(self.name)(np), args, kwargs)


@dataclass(frozen=True)
class Named:
    """An argument that each namespace spells for itself, such as `Named("float64")`."""

    name: str


@dataclass
class TorchRow(Row):
    """A row whose reference is real torch's function of the same name."""

    tolerance: float = 1
    """Multiplies the usual tolerances, where torch's own kernel is less exact."""

    @property
    def _path(self):
        return self.name.partition("[")[0].removeprefix("torch.")

    def function(self):
        if not self.name.startswith("torch."):
            return attrgetter(self._path)(compat)
        module, _, name = self._path.rpartition(".")
        if module == "Tensor":
            import_module("compat.torch")
            return import_module("compat.torch._table").METHODS[name]
        return getattr(import_module(f"compat.torch.{module}".rstrip(".")), name)

    def _apply(self, namespace, function, args, kwargs):
        spelled = mapped(lambda named: getattr(namespace, named.name), (args, kwargs), Named)
        return super()._apply(namespace, function, *spelled)

    def actual(self, args, kwargs):
        namespace = import_module("compat.torch") if self.name.startswith("torch.") else compat
        return self._apply(namespace, self.function(), args, kwargs)

    def native(self, args, kwargs):
        """Call real torch, with its own tensors."""
        torch = import_module("torch")
        return self._apply(torch, attrgetter(self._path)(torch), args, kwargs)


def row(names, *args, **kwargs):
    for name in names.split():
        ROWS[name] = Row(name, *args, **kwargs)


def torch_row(names, draw, dtypes=ANY, *, prefix="", **options):
    """Add rows such as `torch.cumsum`, `torch.Tensor.view` or, for compat's, `nn.functional.pad`.

    A label gives one function a further row: `torch.max[dim]`.
    """
    for name in names.split():
        TORCH_ROWS[prefix + name] = TorchRow(prefix + name, draw, dtypes, **options)


class Draw:
    """Draws arguments from a `random.Random`. Smooth ones have no ties, kinks or empty axes.

    `sizes` replaces the usual lengths of axes: one of them is picked for each, or, if it is an
    iterator, the next.
    """

    def __init__(self, random, dtype, *, smooth=False, special=False, sizes=None):
        self.random, self.dtype, self.smooth, self.special = random, dtype, smooth, special
        self.sizes = sizes or ((2, 3, 4) if smooth else (2, 3, 1, 4, 2, 3, 0))
        self.rng = np.random.default_rng(random.randint(0, 2**16))

    def pick(self, *options):
        return options[self.random.randint(0, len(options) - 1)]

    def int(self, low, high):
        return self.random.randint(low, high)

    def flag(self):
        return self.pick(False, True)

    def size(self, least=0):
        usual = self.pick(*self.sizes) if isinstance(self.sizes, tuple) else next(self.sizes)
        return max(least, usual)

    def shape(self, least_axes=0, most_axes=3, least=0):
        return tuple(self.size(least) for _ in range(self.int(least_axes, most_axes)))

    def axis(self, x):
        return self.int(-x.ndim, x.ndim - 1)

    def axes(self, x):
        some = tuple(axis - x.ndim * self.flag() for axis in range(x.ndim) if self.flag())
        return self.pick(None, some, self.axis(x) if x.ndim else None)

    def smaller(self, shape):
        """Return a shape that broadcasts to `shape`."""
        return tuple(self.pick(size, size, 1) for size in shape[self.pick(0, 0, len(shape), 1) :])

    def indices(self, shape, size):
        return self.rng.integers(-size, size, shape) if size else np.zeros(shape, "int64")

    def array(self, shape=None, low=-3, high=3):
        shape = self.shape() if shape is None else shape
        values = self.rng.uniform(low, high, shape)
        if self.dtype == "bool":
            return np.asarray(values > (low + high) / 2)
        if self.dtype in INT:
            least = max(0, low) if self.dtype == "uint8" else low
            return self.rng.integers(np.ceil(least), high + 1, shape).astype(self.dtype)
        if self.dtype in COMPLEX:
            return np.asarray(values + 1j * self.rng.uniform(low, high, shape), self.dtype)
        if not self.smooth:
            values = np.clip(np.round(values * 4) / 4, low, high)  # with ties, and exact in 16 bits
        if self.special:
            values = self._with_oddities(values)
        return np.asarray(values, "float32" if self.dtype == "bfloat16" else self.dtype)

    def _with_oddities(self, values):
        if not self.flag():
            return values
        oddities = self.rng.choice([np.nan, np.inf, -np.inf, 0.0], np.shape(values))
        return np.where(self.rng.random(np.shape(values)) < 0.3, oddities, values)

    def matrices(self, rows=None, columns=None):
        size = lambda given: self.size() if given is None else given  # noqa: E731
        return self.array((*self.shape(0, 1), size(rows), size(columns)))

    def generic(self, rows, columns):
        """Return well-conditioned matrices with distinct singular values and eigenvalues."""
        x = self.matrices(rows, columns)
        noise = self.rng.uniform(-0.01, 0.01, x.shape)
        return (x / 12 + noise + np.eye(rows, columns) * (2 + 2 * np.arange(columns))).astype(
            x.dtype
        )

    def square(self):
        size = self.size()
        return self.generic(size, size)


class LongDraw(Draw):
    """Draws a last axis that reaches the vectorised kernels, and few enough NaNs to tell apart."""

    def __init__(self, random, dtype, *, special):
        super().__init__(random, dtype, special=special, sizes=(2, 3, 2, 9))

    def shape(self, least_axes=0, most_axes=3, least=0):
        shape = super().shape(min(max(least_axes, 1), most_axes), most_axes, least)
        return (*shape[:-1], 35) if shape else shape

    def _with_oddities(self, values):
        values = np.array(values)
        for oddity in self.pick([np.nan], [np.inf], [-np.inf], [np.nan, np.inf, -np.inf]):
            if values.size:
                values.flat[self.int(0, values.size - 1)] = oddity
        return values


def mapped(function, value, kind=np.ndarray):
    """Apply `function` to each array in a nest of arguments."""
    if isinstance(value, kind):
        return function(value)
    if isinstance(value, dict):
        return {key: mapped(function, item, kind) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)(mapped(function, item, kind) for item in value)
    return value


def arrays_of(arguments):
    found = []
    mapped(found.append, arguments)
    return found


def as_tensors(arguments, dtype, device=None):
    def convert(array):
        narrow = "bfloat16" if dtype == "bfloat16" and array.dtype == "float32" else None
        return compat.asarray(array, dtype=narrow, device=device, copy=True)

    return mapped(convert, arguments)


def flattened(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in flattened(item)]
    return [value]


def tensors_of(value):
    return list(filter(compat.is_tensor, flattened(value)))


def results_of(value):
    return list(value) if isinstance(value, (list, tuple)) else [value]
