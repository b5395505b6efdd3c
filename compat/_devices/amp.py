"""Mixed precision."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from compat._devices.accelerators import device_name, features_of, find_accelerator
from compat._dtypes import dtype_name
from compat._errors import UnsupportedError, warn_once
from compat._registry.selection import active_adapter
from compat._tree import Tree, map_tensors
from compat._typing import DeviceLike, DType

HALVES = ("float16", "bfloat16")


@contextmanager
def autocast(
    device: DeviceLike = None, dtype: DType = None, enabled: bool = True
) -> Iterator[None]:
    """Run matrix products and convolutions on `device` in a 16-bit dtype inside the block.

    `device` defaults to `best_device()`, and `dtype` to bfloat16 on the CPU and float16
    elsewhere. Which operations are narrowed is the framework's choice. Where it narrows none, as
    on Paddle's CPU, this warns once and the block runs in full precision.
    """
    adapter = active_adapter()
    accelerator = find_accelerator(adapter, device)
    name = dtype_name(dtype) if dtype is not None else "float16" if accelerator else "bfloat16"
    if name not in HALVES:
        raise ValueError(f"autocast takes float16 or bfloat16, not {name}")
    with ExitStack() as stack:
        try:
            if accelerator is None:
                stack.enter_context(adapter.amp.host_autocast(name, enabled))
            else:
                stack.enter_context(accelerator.kind.autocast(accelerator.number, name, enabled))
        except UnsupportedError as error:
            if enabled:
                warn_once(
                    f"autocast to {name} has no effect on {device_name(accelerator).type}: {error}"
                )
        yield


class GradScaler:
    """Scales the loss so that float16 gradients do not underflow, as `torch.amp.GradScaler` does.

    It takes the active framework's optimizers, and its state loads on either framework.
    """

    def __init__(
        self,
        device: DeviceLike = None,
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        if not (init_scale > 0 and growth_factor > 1 > backoff_factor > 0 and growth_interval > 0):
            raise ValueError(
                "GradScaler needs growth_factor > 1 > backoff_factor > 0, "
                "and a positive init_scale and growth_interval"
            )
        self._scaler = None
        if enabled:
            adapter = active_adapter()
            found = find_accelerator(adapter, device)
            self._scaler = adapter.amp.scaler(device_name(found).type, features_of(found).float64)
            self._scaler.load_state_dict(
                {
                    "scale": float(init_scale),
                    "growth_factor": float(growth_factor),
                    "backoff_factor": float(backoff_factor),
                    "growth_interval": growth_interval,
                    "_growth_tracker": 0,
                }
            )

    def scale(self, outputs: Tree) -> Tree:
        """Return the loss, or a tree of losses, times the scale."""
        return map_tensors(self._scaler.scale, outputs) if self._scaler else outputs

    def unscale_(self, optimizer: Any) -> None:
        """Divide the optimizer's gradients by the scale now, for example to clip them."""
        if self._scaler:
            self._scaler.unscale_(optimizer)

    def step(self, optimizer: Any) -> Any:
        """Unscale the gradients and step the optimizer, unless one is infinite or NaN."""
        return self._scaler.step(optimizer) if self._scaler else optimizer.step()

    def update(self, new_scale: float | None = None) -> None:
        """End an iteration: lower the scale after an overflow, or raise it after a good run."""
        if self._scaler:
            self._scaler.update(None if new_scale is None else float(new_scale))

    def get_scale(self) -> float:
        """Return the scale, which is 1 when disabled."""
        return self._scaler.get_scale() if self._scaler else 1.0

    def is_enabled(self) -> bool:
        """Return whether the scaler does anything."""
        return self._scaler is not None

    def state_dict(self) -> dict[str, Any]:
        """Return the scaler's state as plain values, with torch's keys."""
        return self._scaler.state_dict() if self._scaler else {}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Restore what `state_dict` returned."""
        if self._scaler:
            if missing := sorted(self.state_dict().keys() - state_dict.keys()):
                raise ValueError(f"the state lacks {missing}. Save it from an enabled GradScaler.")
            self._scaler.load_state_dict(dict(state_dict))
