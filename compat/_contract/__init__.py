"""The contract between the public API and an adapter: one Protocol per topic.

The public functions check and normalise their arguments, so an adapter sees only valid ones.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any, Protocol

    from compat._contract import (
        aliasing as on_aliasing,
        creation as on_creation,
        devices as on_devices,
        distributed as on_groups,
        dtypes as on_dtypes,
        elementwise as on_elementwise,
        grad as on_grad,
        indexing as on_indexing,
        layouts as on_layouts,
        linalg as on_linalg,
        models,
        nn as on_nn,
        optim as on_optim,
        random as on_random,
        reductions as on_reductions,
        shapes as on_shapes,
    )

    class Adapter(Protocol):
        @property
        def native(self) -> ModuleType: ...
        @property
        def TYPES(self) -> tuple[type[Any], ...]:
            """The framework's tensor classes."""

        @property
        def FLOATS(self) -> tuple[Any, ...]:
            """float32 and float64: the dtypes that every kernel takes as they are."""

        @property
        def DEVICE_CHECKS(self) -> tuple[Callable[..., None], ...]:
            """Calls that raise for tensors on two devices, if the framework does not. Optional."""

        @property
        def devices(self) -> on_devices.Devices: ...
        @property
        def aliasing(self) -> on_aliasing.Aliasing: ...
        @property
        def amp(self) -> on_devices.MixedPrecision: ...
        @property
        def grad(self) -> on_grad.Grad: ...
        @property
        def function(self) -> on_grad.Functions: ...
        @property
        def graph(self) -> on_grad.Graph: ...
        @property
        def dtypes(self) -> on_dtypes.DTypes: ...
        @property
        def creation(self) -> on_creation.Creation: ...
        @property
        def random(self) -> on_random.Random: ...
        @property
        def elementwise(self) -> on_elementwise.Elementwise: ...
        @property
        def shapes(self) -> on_shapes.Shapes: ...
        @property
        def reductions(self) -> on_reductions.Reductions: ...
        @property
        def indexing(self) -> on_indexing.Indexing: ...
        @property
        def layouts(self) -> on_layouts.Layouts: ...
        @property
        def linalg(self) -> on_linalg.Linalg: ...
        @property
        def fft(self) -> on_linalg.Fft: ...
        @property
        def nn(self) -> on_nn.Nn: ...
        @property
        def modules(self) -> models.Modules: ...
        @property
        def optim(self) -> on_optim.Optimizers: ...
        @property
        def distributed(self) -> on_groups.Distributed: ...

    # mypy holds both adapters to the contract here. At run time they are `compat.backends.*`.
    from backends import paddle, torch

    _TORCH: Adapter = torch
    _PADDLE: Adapter = paddle
