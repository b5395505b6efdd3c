"""The line search of L-BFGS, which is private in torch but which other minimizers import."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from compat import torch
from compat._optim.line_search import Point, cubic_minimum, strong_wolfe
from compat._typing import Tensor
from compat.optim import LBFGS as LBFGS
from compat.torch._modules import complete


def _number(x: Any) -> float:
    return float(x.item() if torch.is_tensor(x) else x)


def _cubic_interpolate(
    x1: Any, f1: Any, g1: Any, x2: Any, f2: Any, g2: Any, bounds: Any = None
) -> float:
    a, b = (Point(*map(_number, point)) for point in ((x1, f1, g1), (x2, f2, g2)))
    return cubic_minimum(a, b, bounds and (_number(bounds[0]), _number(bounds[1])))


def _strong_wolfe(
    obj_func: Callable[..., Any],
    x: Any,
    t: Any,
    d: Tensor,
    f: Any,
    g: Tensor,
    gtd: Any,
    c1: float = 1e-4,
    c2: float = 0.9,
    tolerance_change: float = 1e-9,
    max_ls: int = 25,
) -> tuple[float, Tensor, float, int]:
    def at(step: float) -> Point:
        value, gradient = obj_func(x, step, d)
        return Point(step, _number(value), _number(torch.dot(gradient, d)), torch.clone(gradient))

    start, reach = (
        Point(0, _number(f), _number(gtd), torch.clone(g)),
        torch.max(torch.abs(d)).item(),
    )
    narrowest = tolerance_change / reach if reach else torch.inf
    best, count = strong_wolfe(
        at, start, _number(t), decrease=c1, curvature=c2, narrowest=narrowest, tries=max_ls
    )
    return best.value, best.gradient, best.step, count


__getattr__ = complete(__name__)
