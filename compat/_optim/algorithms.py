"""The optimizers, with torch's signatures and defaults.

`foreach`, `fused` and `capturable` choose among torch's kernels, and mean nothing on Paddle.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, Literal

from compat._grad.modes import call_keeping_mode, enable_grad
from compat._optim import matrix_rules, rules, stepping
from compat._optim.optimizer import Optimizer, Params
from compat._optim.rule import Rule
from compat._registry.dispatch import is_tensor


class _Algorithm(Optimizer):
    """Steps by the framework's optimizer of the same name if there is one, and else by a rule."""

    _compat_rule: ClassVar[type[Rule]]

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update each parameter that has a gradient, and return what `closure` returned."""
        if self._compat_base and self._compat_base.__name__ == self._compat_rule.__name__:
            return call_keeping_mode(self._compat_base.step, self, closure)
        loss = None if closure is None else enable_grad(closure)()
        stepping.step(self._compat_rule, self.param_groups, self.state)
        return loss


def _settings(arguments: dict[str, Any]) -> dict[str, Any]:
    settings = {k: v for k, v in arguments.items() if k not in ("self", "params", "__class__")}
    if "betas" in settings:  # torch's Adam refuses a mix of ints and floats
        settings["betas"] = tuple(b if is_tensor(b) else float(b) for b in settings["betas"])
    return settings


class SGD(_Algorithm):
    """Stochastic gradient descent, with optional momentum.

    >>> x = compat.nn.Parameter(compat.asarray([1.0, -2.0]))
    >>> optimizer = compat.optim.SGD([x], lr=0.25)
    >>> compat.backward(compat.sum(x * x))
    >>> optimizer.step()
    >>> x.tolist()
    [0.5, -1.0]
    """

    _compat_rule = rules.SGD

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(params, _settings(locals()))


class Adam(_Algorithm):
    """Adam. Its weight decay is added to the gradient."""

    _compat_rule = rules.Adam

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))


class AdamW(Adam):
    """Adam, with weight decay applied to the parameters directly."""

    _compat_rule = rules.AdamW

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(params, **_settings(locals()), decoupled_weight_decay=True)


class NAdam(_Algorithm):
    """Adam with Nesterov's momentum."""

    _compat_rule = rules.NAdam

    def __init__(
        self,
        params: Params,
        lr: float = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum_decay: float = 4e-3,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))


class RAdam(_Algorithm):
    """Adam that adapts its rate only once the variance can be estimated."""

    _compat_rule = rules.RAdam

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))


class Adamax(_Algorithm):
    """Adam with the largest recent gradient in place of the root mean square."""

    _compat_rule = rules.Adamax

    def __init__(
        self,
        params: Params,
        lr: float = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))


class RMSprop(_Algorithm):
    """Divides each gradient by its running root mean square."""

    _compat_rule = rules.RMSprop

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))


class Adagrad(_Algorithm):
    """Divides each gradient by the root of the sum of all its squares so far."""

    _compat_rule = rules.Adagrad

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        super().__init__(params, _settings(locals()))
        rule = rules.Adagrad(self.defaults)  # as in torch, a group's own first value is ignored
        for group in self.param_groups:
            for x in group["params"]:
                stepping.start(rule, x, self.state[x])


class Adadelta(_Algorithm):
    """Scales each gradient by the ratio of recent steps to recent gradients."""

    _compat_rule = rules.Adadelta

    def __init__(
        self,
        params: Params,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))


class ASGD(_Algorithm):
    """Gradient descent that keeps, as `ax`, the average of the parameters after step `t0`."""

    _compat_rule = rules.ASGD

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))


class Rprop(_Algorithm):
    """Follows the gradient's sign, by steps that grow while it holds and shrink when it turns."""

    _compat_rule = rules.Rprop

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50),
        *,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))


class Adafactor(_Algorithm):
    """Keeps a matrix's squared gradients as one row and one column, to save memory."""

    _compat_rule = matrix_rules.Adafactor

    def __init__(
        self,
        params: Params,
        lr: float = 1e-2,
        beta2_decay: float = -0.8,
        eps: tuple[float | None, float] = (None, 1e-3),
        d: float = 1.0,
        weight_decay: float = 0.0,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, _settings(locals()))


class Muon(_Algorithm):
    """Momentum whose every step is first made nearly orthogonal. For matrices only."""

    _compat_rule = matrix_rules.Muon

    def __init__(
        self,
        params: Params,
        lr: float = 1e-3,
        weight_decay: float = 0.1,
        momentum: float = 0.95,
        nesterov: bool = True,
        ns_coefficients: tuple[float, float, float] = (3.4445, -4.775, 2.0315),
        eps: float = 1e-7,
        ns_steps: int = 5,
        adjust_lr_fn: Literal["original", "match_rms_adamw"] | None = None,
    ) -> None:
        super().__init__(params, _settings(locals()))


class LBFGS(_Algorithm):
    """Limited-memory BFGS, over one group. `line_search_fn` is `None` or "strong_wolfe"."""

    _compat_rule = rules.LBFGS

    def __init__(
        self,
        params: Params,
        lr: float = 1,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-7,
        tolerance_change: float = 1e-9,
        history_size: int = 100,
        line_search_fn: str | None = None,
    ) -> None:
        max_eval = max_iter * 5 // 4 if max_eval is None else max_eval
        super().__init__(params, _settings(locals()))

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Take up to `max_iter` steps. `closure` clears the gradients and computes them anew."""
        if not callable(closure):
            raise TypeError("LBFGS.step needs a closure that computes the loss and its gradients")
        return super().step(closure)
