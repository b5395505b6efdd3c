"""The errors that both adapters give for the same fault in a backward pass."""

from compat._errors import GradError
from compat._grad.higher_order import mode, was_asked_for


def graph_freed() -> GradError:
    return GradError(
        "this graph was freed by an earlier backward pass. Pass retain_graph=True to that one, "
        "or compute the output again."
    )


def changed_in_place() -> GradError:
    return GradError(
        "a tensor that the backward pass needs was changed in place after it was used. "
        "Change it after the backward pass, or change a copy."
    )


class MissingRuleError(GradError):
    """The framework cannot differentiate a kernel that many times."""


def missing_rule(operation: str) -> MissingRuleError:
    native = (
        "came from the framework's own function or operator: use compat's of that name, or "
        "have compat.adopt cover the code that calls it."
    )
    remedy = (
        "Run the forward pass inside compat.autograd.higher_order(). For torch code, use "
        "compat.adopt(..., higher_order=True) or python -m compat run --higher-order."
    )
    if mode.on:
        remedy = f"Unless it was computed before higher_order began, it {native}"
    elif was_asked_for():
        remedy += f" If it ran in that mode, it {native}"
    return MissingRuleError(
        f"this framework cannot differentiate {operation} that many times. {remedy}"
    )


def too_narrow() -> MissingRuleError:
    return MissingRuleError(
        "on the CPU, Paddle cannot differentiate twice by a 16-bit tensor that is used more than "
        "once. Compute in float32."
    )


def one_of_several() -> GradError:
    return GradError(
        "Paddle cannot give the gradient for one piece of its own split, unbind or unstack. "
        "Make the pieces with compat.split or compat.unstack, or by slicing."
    )


def no_backward(function: str) -> GradError:
    return GradError(f"{function} has no backward method, so it cannot be differentiated. Add one.")


def opaque_backward(function: str) -> GradError:
    return GradError(
        f"jvp differentiates the backward method of {function}, whose result has no graph. "
        "Compute it from the gradient with tensor functions, and return None for a zero."
    )


def bad_gradient(function: str, fault: str) -> GradError:
    return GradError(
        f"the backward pass of {function} is wrong: {fault}. It must return one gradient for each "
        "argument of forward, in that argument's shape, or None."
    )
