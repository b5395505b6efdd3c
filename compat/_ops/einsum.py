"""`einsum`: reading the equation, and carrying it out with matrix products."""

from __future__ import annotations

from collections.abc import Sequence

from compat._ops import reductions
from compat._ops.checks import merged
from compat._ops.elementwise import multiply
from compat._ops.products import matmul
from compat._ops.promotion import NUMERIC, promoted
from compat._ops.shapes import permute_dims, reshape
from compat._ops.slicing import diagonal
from compat._registry.dispatch import adapter_of, require_same_framework
from compat._registry.overrides import overridable
from compat._typing import Tensor, TensorLike

_ELLIPSIS_LABELS = "012345678"  # not letters, so they cannot clash with the user's


@overridable
def einsum(equation: str, /, *operands: TensorLike) -> Tensor:
    """Return the sum of products that `equation` spells, as in NumPy.

    >>> x = compat.asarray([[1, 2], [3, 4]])
    >>> compat.einsum("ij,ij->i", x, x).tolist()
    [5, 25]
    """
    if len(operands) == 1 and isinstance(operands[0], (list, tuple)):
        operands = tuple(operands[0])
    if not isinstance(equation, str) or not operands:
        raise TypeError("einsum takes an equation as a string, and then tensors")
    require_same_framework(adapter_of(operands[0]), operands)
    return _contract(equation, promoted("einsum", NUMERIC, *operands)[1])


def only_rearranges(equation: str, x: Tensor) -> bool:
    """Return whether an equation with one operand sums over nothing."""
    (labels,), output = _parse(equation, [x])
    return set(labels) == set(output)


def sums_one_operand(equation: str, operands: Sequence[Tensor]) -> bool:
    """Return whether an equation sums over an axis along which only one operand varies."""
    inputs, output = _parse(equation, operands)
    varying = [{k for k, n in zip(own, x.shape) if n != 1} for own, x in zip(inputs, operands)]
    summed = set("".join(inputs)) - set(output)
    return any([sum([label in labels for labels in varying]) == 1 for label in summed])


def _parse(equation: str, operands: Sequence[Tensor]) -> tuple[list[str], str]:
    """Return the labels of each operand's axes, and those of the result."""
    left, arrow, right = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(operands):
        raise ValueError(f"{equation!r} names {len(terms)} operands, but there are {len(operands)}")
    for term in (*terms, right):
        letters = term.replace("...", "", 1)
        if letters and not (letters.isascii() and letters.isalpha()):
            raise ValueError(f"{term!r} in {equation!r} may hold only letters and one '...'")
    spans = [x.ndim - len(term.replace("...", "")) for term, x in zip(terms, operands)]
    shared = _ELLIPSIS_LABELS[: max(0, *spans)]
    inputs = []
    for term, x, span in zip(terms, operands, spans):
        if span < 0 or (span and "..." not in term):
            raise ValueError(f"{term!r} in {equation!r} does not fit the shape {tuple(x.shape)}")
        inputs.append(term.replace("...", shared[len(shared) - span :]))
    _require_equal_sizes(equation, inputs, operands)
    labels = "".join(inputs)
    once = sorted([label for label in labels if label.isalpha() and labels.count(label) == 1])
    output = right.replace("...", shared) if arrow else shared + "".join(once)
    if [label for label in output if label not in labels or output.count(label) > 1]:
        raise ValueError(
            f"each label of the result in {equation!r} must be an operand's, used once"
        )
    return inputs, output


def _require_equal_sizes(equation: str, inputs: list[str], operands: Sequence[Tensor]) -> None:
    sizes: dict[str, int] = {}
    for labels, x in zip(inputs, operands):
        for label, size in zip(labels, x.shape):
            known = sizes.get(label, 1)
            if size != x.shape[labels.index(label)] or (1 not in (size, known) and size != known):
                shapes = ", ".join([str(tuple(x.shape)) for x in operands])
                raise ValueError(f"the sizes in {shapes} do not agree with {equation!r}")
            sizes[label] = known if size == 1 else size


def _contract(equation: str, operands: Sequence[Tensor]) -> Tensor:
    """Carry out the equation with diagonals, sums and matrix products."""
    inputs, output = _parse(equation, operands)
    terms = [_without_repeats(*term) for term in zip(operands, inputs)]
    x, labels = terms.pop(0)
    while terms:
        # The operand that adds the fewest elements is next, which avoids needless outer products.
        growth = [
            abs(merged([size for label, size in zip(own, y.shape) if label not in labels]))
            for y, own in terms
        ]
        y, own = terms.pop(growth.index(min(growth)))
        x, labels = _pair(x, labels, y, own, output + "".join([later for _, later in terms]))
    x, labels = _summed(x, labels, output)
    return _arranged(x, labels, output)


def _without_repeats(x: Tensor, labels: str) -> tuple[Tensor, str]:
    for label in labels:
        while labels.count(label) > 1:
            first, last = labels.index(label), labels.rindex(label)
            x = diagonal(x, 0, first, last)
            labels = labels[:first] + labels[first + 1 : last] + labels[last + 1 :] + label
    return x, labels


def _summed(x: Tensor, labels: str, keep: str) -> tuple[Tensor, str]:
    axes = tuple([axis for axis, label in enumerate(labels) if label not in keep])
    kept = "".join([label for label in labels if label in keep])
    return (reductions.sum(x, axis=axes, dtype=x.dtype) if axes else x), kept


def _arranged(x: Tensor, labels: str, order: str) -> Tensor:
    return (
        x if labels == order else permute_dims(x, tuple([labels.index(label) for label in order]))
    )


def _pair(x: Tensor, left: str, y: Tensor, right: str, needed: str) -> tuple[Tensor, str]:
    # An axis of size 1 only broadcasts: leave its label to the other operand.
    x_sizes, y_sizes = dict(zip(left, x.shape)), dict(zip(right, y.shape))
    x_own = "".join([k for k in left if x_sizes[k] != 1 or y_sizes.get(k, 1) == 1])
    y_own = "".join([k for k in right if y_sizes[k] != 1 or x_sizes.get(k, 1) == 1])
    x, left = _summed(x, left, "".join([k for k in x_own if k in needed + y_own]))
    y, right = _summed(y, right, "".join([k for k in y_own if k in needed + x_own]))
    batch = "".join([k for k in left if k in right and k in needed])
    inner = "".join([k for k in left if k in right and k not in needed])
    rows = "".join([k for k in left if k not in right])
    columns = "".join([k for k in right if k not in left])
    sizes = {**dict(zip(left, x.shape)), **dict(zip(right, y.shape))}
    x, y = _arranged(x, left, batch + rows + inner), _arranged(y, right, batch + inner + columns)
    labels = batch + rows + columns
    if len(rows) == len(inner) == len(columns) == 1:
        return matmul(x, y), labels
    b, i, r, c = [merged([sizes[k] for k in group]) for group in (batch, inner, rows, columns)]
    x, y = reshape(x, (b, r, i)), reshape(y, (b, i, c))
    product = matmul(x, y) if inner else multiply(x, y)
    return reshape(product, tuple([sizes[k] for k in labels])), labels
