"""The cases of op_db: each operator as a function, as a method, in place and with `out=`."""

from functools import partial
from typing import NamedTuple

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import BinaryUfuncInfo, UnaryUfuncInfo

from conformance.databases.cases import Case, Entry
from conformance.databases.open_answers import settled_arguments, settled_output
from conformance.databases.sides import Lacking, Reference


class Pass(NamedTuple):
    dtype: str
    variant: str = "function"
    layout: str = ""
    gradients: bool = True
    longer: bool = False  # from `reference_inputs`, which adds extreme values and odd shapes

    def __str__(self):
        words = self.dtype, self.variant, self.layout, "" if self.gradients else "no-grad"
        return " ".join(filter(None, words))


PASSES = [
    Pass("float32", longer=True),
    Pass("float64", longer=True),
    Pass("float32", gradients=False),
    Pass("int64", longer=True),
    Pass("uint8"),
    Pass("bool", longer=True),
    Pass("float16"),
    Pass("bfloat16"),
    Pass("complex64"),
    Pass("float32", layout="strided"),
    Pass("float32", layout="transposed"),
    Pass("float32", "method"),
    Pass("float32", "in-place"),
    Pass("int64", "in-place"),
    Pass("float32", "in-place", "transposed", gradients=False),
    Pass("float32", "out", gradients=False),
]

# Entries that stand for an in-place method, whatever their name says.
FILLS = {"cauchy", "exponential", "geometric", "log_normal", "uniform", "resize_", "resize_as_"}
FILLS |= {"zero_", "normal.in_place"}


# A sample starts with the tensor under test, which these functions take second.
SWAPPED = {"where", "einsum", "polygamma", "special.polygamma", "normal.number_mean"}
SWAPPED |= {"nn.functional.embedding", "nn.functional.embedding_bag"}
# Their samples hold two factors of the matrix.
FACTORED = {"linalg.pinv.singular", "svd_lowrank", "pca_lowrank"}


def _in_place(op):
    return f"{op.name.rstrip('_')}_"


def _variants(op):
    is_function = Reference().has(op.name) and op.full_name not in FILLS
    is_member = hasattr(torch.Tensor, op.name) and op.full_name not in FILLS
    has = {
        "function": is_function,
        "method": is_member,
        "in-place": hasattr(torch.Tensor, _in_place(op)) and not op.name.startswith("__"),
        "out": is_function and op.supports_out,
    }
    return [variant for variant in has if has[variant]]


def _call(op, variant, side, args, kwargs):
    if variant in ("function", "out"):
        function = side.find(op.name)
        if SWAPPED & {op.name, op.full_name}:
            args = (*args[1::-1], *args[2:])
        output = function(*args, **kwargs)
        return output if variant == "function" else _into(side, function, args, kwargs, output)
    x, *rest = args
    if not isinstance(x, side.native.Tensor):
        raise Lacking("a tensor to call the method on")
    if variant == "method":
        member = getattr(side.members(x), op.name)
        return member if isinstance(member, side.native.Tensor) else member(*rest, **kwargs)
    x = side.members(x).clone() if side.is_tracked(x) else x
    output = getattr(side.members(x), _in_place(op))(*rest, **kwargs)
    return output, output is x


def _into(side, function, args, kwargs, like):
    """Call `function` with `out=`, and return what that holds then."""
    if isinstance(like, (tuple, list)):
        out = tuple([side.torch.zeros_like(x) for x in like])
    else:
        out = side.torch.zeros_like(like)
    function(*args, **kwargs, out=out)
    return out


def _case(op, how, sample, group):
    args, kwargs = settled_arguments(op.name, (sample.input, *sample.args), dict(sample.kwargs))
    if op.full_name in FACTORED:
        args = ((args[0] @ args[1].mT).detach().requires_grad_(args[0].requires_grad),)

    def run(side):
        given = side.bring(args, how.layout), side.bring(kwargs, how.layout)
        side.seed()
        output = _call(op, how.variant, side, *given)
        return side.observe(settled_output(op.name, side, output))

    return Case(group, (args, kwargs), run)


def _samples(op, how):
    dtype = getattr(torch, how.dtype)
    differentiable = op.supports_autograd and dtype in op.supported_backward_dtypes("cpu")
    gradients = how.gradients and differentiable and (dtype.is_floating_point or dtype.is_complex)
    source = (how.longer and op.reference_inputs_func) or op.sample_inputs_func
    try:
        return list(source(op, "cpu", dtype, gradients))
    except ValueError:  # some longer lists hold integers, which cannot require a gradient
        usual = op.sample_inputs_func(op, "cpu", dtype, gradients)
        return [*usual, *source(op, "cpu", dtype, False)]


def _cases(op, sampler):
    main, *others = _variants(op)
    for how in PASSES:
        if how.variant == "function":
            how = how._replace(variant=main)
        elif how.variant not in others:
            continue
        if getattr(torch, how.dtype) in op.supported_dtypes("cpu"):
            for sample in sampler.choose(how, partial(_samples, op, how)):
                yield _case(op, how, sample, str(how))
    if op.error_inputs_func:
        for error in sampler.choose("errors", partial(op.error_inputs_func, op, "cpu")):
            yield _case(op, Pass("", main), error.sample_input, "errors")


def _is_present(op, side):
    """Entries with no public name in torch itself, such as its GPU kernels, count as absent."""
    main = next(iter(_variants(op)), None)
    if main in (None, "function"):
        return main is not None and side.has(op.name)
    try:
        getattr(side.members(side.torch.ones(1, 1)), op.name if main == "method" else _in_place(op))
    except (NotImplementedError, AttributeError):
        return False
    return True


def entries():
    for op in op_db:
        elementwise = isinstance(op, (UnaryUfuncInfo, BinaryUfuncInfo)) or op.name == "clamp"
        present, cases = partial(_is_present, op), partial(_cases, op)
        yield Entry("op_db", op.full_name, present, cases, elementwise)
