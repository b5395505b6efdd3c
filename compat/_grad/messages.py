"""The errors that both adapters give for the same fault in a backward pass."""

from compat._errors import GradError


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


def missing_rule(operation: str) -> GradError:
    return GradError(
        f"this framework cannot differentiate {operation} that many times. Compute it with "
        "compat's functions inside compat.autograd.higher_order()."
    )


def no_backward(function: str) -> GradError:
    return GradError(f"{function} has no backward method, so it cannot be differentiated. Add one.")


def bad_gradient(function: str, fault: str) -> GradError:
    return GradError(
        f"the backward pass of {function} is wrong: {fault}. It must return one gradient for each "
        "argument of forward, in that argument's shape, or None."
    )
