"""`torch.nn.parallel`: data parallel training, with torch's `module.` in the state's keys."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from compat._devices.placement import device_of, to_device
from compat._distributed.reducer import Reducer, copy_from_first_rank, start_reducer
from compat._errors import UnsupportedError
from compat._grad.modes import is_grad_enabled
from compat._models.module import Module
from compat._typing import DeviceLike
from compat.torch._modules import complete
from compat.torch.distributed import _groups


class DistributedDataParallel(Module):
    """Averages the gradients of `module` over the ranks, at the end of each backward pass.

    Parameters may always go unused, and the options that tune torch's buckets have no effect.
    """

    def __init__(
        self,
        module: Any,
        device_ids: Sequence[DeviceLike] | None = None,
        output_device: DeviceLike = None,
        dim: int = 0,
        broadcast_buffers: bool | None = None,
        init_sync: bool = True,
        process_group: Any = None,
        bucket_cap_mb: float | None = None,
        find_unused_parameters: bool = False,
        check_reduction: bool = False,
        gradient_as_bucket_view: bool = False,
        static_graph: bool = False,
        delay_all_reduce_named_params: Any = None,
        param_to_hook_all_reduce: Any = None,
        mixed_precision: Any = None,
        device_mesh: Any = None,
        skip_all_reduce_unused_params: bool = False,
        bucket_cap_mb_list: Sequence[float] | None = None,
        batched_grad_copy: bool = False,
        forward_sync_buffers: bool | None = None,
    ) -> None:
        super().__init__()
        _groups.require_world(process_group)
        if mixed_precision is not None or device_mesh is not None:
            raise UnsupportedError(
                "mixed_precision and device_mesh are not portable. Use autocast."
            )
        self.module, self.device_ids, self.output_device = module, device_ids, output_device
        self.process_group, self.dim = process_group or _groups.group.WORLD, dim
        self.find_unused_parameters, self.static_graph = find_unused_parameters, static_graph
        shares_buffers = broadcast_buffers is not False
        self.broadcast_buffers = (
            shares_buffers if forward_sync_buffers is None else forward_sync_buffers
        )
        self.require_backward_grad_sync = self.require_forward_param_sync = True
        buffers = self._shared(self.module.named_buffers()) if shares_buffers else []
        self._reducer = start_reducer(self._shared(module.named_parameters()), buffers, init_sync)

    def _shared(self, named: Any) -> list[Any]:
        ignored = getattr(self.module, "_ddp_params_and_buffers_to_ignore", ())
        return [x for name, x in named if name not in ignored]

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if self._reducer:
            if self.broadcast_buffers and self.require_forward_param_sync:
                copy_from_first_rank(self._shared(self.module.named_buffers()))
            if is_grad_enabled():  # as in torch, the forward pass decides for its backward pass
                self._reducer.is_on = self.require_backward_grad_sync
                self._reducer.note_forward()
        self.require_forward_param_sync = is_grad_enabled() and self.require_backward_grad_sync
        if self.device_ids:
            inputs, kwargs = to_device((inputs, kwargs), device_of(next(self.module.parameters())))
        return self.module(*inputs, **kwargs)

    @contextmanager
    def no_sync(self) -> Iterator[None]:
        """Keep the gradients of the forward passes inside the block on this rank."""
        before, self.require_backward_grad_sync = self.require_backward_grad_sync, False
        try:
            yield
        finally:
            self.require_backward_grad_sync = before

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_reducer": self._reducer is not None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        parameters = self._shared(self.module.named_parameters())
        self._reducer = Reducer(parameters) if state["_reducer"] else None

    def register_comm_hook(self, state: object, hook: object) -> None:
        raise UnsupportedError("gradients are always averaged plainly. Leave the hook out.")

    def join(self, *args: object, **kwargs: object) -> None:
        raise UnsupportedError("every rank must take as many steps. Use a DistributedSampler.")


__getattr__ = complete(__name__)
