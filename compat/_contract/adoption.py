"""What an adapter provides for running adopted code. torch's needs none."""

from __future__ import annotations

from collections.abc import Callable, Sized
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

if TYPE_CHECKING:
    from compat._registry.loading import Backend

Function = TypeVar("Function", bound=Callable[..., Any])


class Host(Protocol):
    @property
    def traced_functions(self) -> Sized:
        """Empty until the framework's bytecode tracer has first run."""

    @property
    def stop_tracing(self) -> Callable[[bool], None]:
        """Has that tracer run its caller eagerly, and with `True` all that this calls."""

    def require_support(self) -> None:
        """Raise if this version of the framework cannot run adopted code."""

    def are_in_order(self, x: Any, other: Any, /) -> bool:
        """Whether the result of an operator on these needs no note of its layout."""

    def rewritten(self, function: Function, /) -> Function:
        """Keep the framework's compiler from reading the source of `function`, which is stale."""


def host_of(backend: Backend) -> Host:
    return cast("Host", cast("Any", backend._adapter).adoption)
