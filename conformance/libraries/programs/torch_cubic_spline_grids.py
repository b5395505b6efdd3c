"""Deformation fields for electron microscopy: fitting spline grids in two and three dimensions."""

from functools import partial

import torch
import torch_cubic_spline_grids as grids

from ._common import trained

PINS = ["torch-cubic-spline-grids==0.6.0", "einops==0.8.2"]
ADOPT = ["torch_cubic_spline_grids", "einops"]


def _fit(make, resolution):
    grid, points = make(resolution=resolution, n_channels=2), torch.rand(30, len(resolution))
    return trained(grid, lambda: (grid(points) - points[:, :2].sin()).square().mean(), lr=1)


PROGRAMS = {
    "B-spline": partial(_fit, grids.CubicBSplineGrid3d, (3, 4, 4)),
    "Catmull-Rom": partial(_fit, grids.CubicCatmullRomGrid2d, (5, 4)),
}
