"""The cases of optim_db: parameters and learning rates after some steps on a curved loss."""

from functools import partial, reduce
from itertools import product
from operator import methodcaller
from types import FunctionType

import numpy as np
import torch
from torch.testing._internal.common_optimizers import optim_db

from conformance.databases.cases import Case, Entry, dtype_name
from conformance.databases.sides import Array

DTYPES = (torch.float32, torch.float64, torch.bfloat16, torch.complex64)


def _scheduler(side, make, optimizer):
    """Call a lambda of optim_db, with this side's classes for the schedulers that it names."""
    names = [name for name in make.__code__.co_names if hasattr(torch.optim.lr_scheduler, name)]
    scope = make.__globals__ | {name: side.find(f"optim.lr_scheduler.{name}") for name in names}
    return FunctionType(make.__code__, scope, None, make.__defaults__, make.__closure__)(optimizer)


def _case(info, group, parameters, options, schedules=()):
    def run(side):
        given, xp = side.bring(parameters), side.torch
        leaves = [x for x in side.leaves if side.is_tracked(x)]
        optimizer = side.find(f"optim.{info.name}")(given, **side.bring(options))
        schedulers = [_scheduler(side, make, optimizer) for make in schedules]

        def closure():
            optimizer.zero_grad()
            loss = reduce(xp.add, [xp.sum(xp.square(xp.abs(xp.cosh(x)))) for x in leaves])
            xp.autograd.backward(loss)
            return loss

        for _ in range(2 if info.step_requires_closure else 6):
            optimizer.step(closure)
            for scheduler in schedulers:
                scheduler.step(*[1.0] * ("Plateau" in type(scheduler).__name__))
        rates = np.array([float(each["lr"]) for each in optimizer.param_groups])
        results = {f"output {i}": side.read(x) for i, x in enumerate(leaves)}
        return results | {"rates": Array("float32", rates)}

    return Case(group, (parameters, options, f"{len(schedules)} schedulers"), run)


def _parameters(info, dtype):
    shapes = [(2, 3), (3, 1)] if info.name == "Muon" else [(2, 3), (3,), ()]
    return [torch.rand(shape, dtype=dtype).requires_grad_() for shape in shapes]


def _cases(info, sampler):
    usual = partial(info.optim_inputs_func, "cpu")
    flags = [{}, *[{flag: True} for flag in info.supported_impls]]
    for dtype in DTYPES:
        for sample, flag in sampler.choose(dtype, lambda: product(usual(), flags)):
            yield _case(info, dtype_name(dtype), _parameters(info, dtype), sample.kwargs | flag)
    for sample in sampler.choose("groups", usual):
        first, *rest = _parameters(info, torch.float64)
        groups = [{"params": [first], **sample.kwargs}, {"params": rest, "lr": 0.02}]
        yield _case(info, "groups", groups, {})
    for schedules in sampler.choose("scheduled", lambda: info.scheduler_inputs):
        yield _case(info, "scheduled", _parameters(info, torch.float64), {"lr": 0.05}, schedules)
    mistakes = partial(info.optim_error_inputs_func, "cpu", torch.float32)
    for error in sampler.choose("errors", mistakes):
        sample = error.optimizer_error_input
        parameters = _parameters(info, torch.float32) if sample.params is None else sample.params
        yield _case(info, "errors", parameters, sample.kwargs)


def entries():
    for info in optim_db:
        path = f"optim.{info.name}"
        yield Entry("optim_db", path, methodcaller("has", path), partial(_cases, info))
