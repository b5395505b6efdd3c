"""The cases of module_db: a forward and a backward pass from one state, and the state after."""

from functools import partial
from itertools import product
from operator import methodcaller

import torch
from torch.testing._internal.common_modules import module_db

from conformance.databases.cases import Case, Entry, dtype_name
from conformance.databases.sides import Reference

PASSES = [
    (torch.float32, ""),
    (torch.float64, ""),
    (torch.bfloat16, ""),
    (torch.float32, "transposed"),
]


def _case(info, group, sample, dtype, training, layout=""):
    made, fed = sample.constructor_input, sample.forward_input
    state = {}

    def run(side):
        module = side.find(info.name)(*side.bring(made.args), **side.bring(made.kwargs))
        module.to(side.bring(dtype)).train(training)
        if fed is None:
            return {}
        if info.is_lazy:
            module(*side.bring(fed.args))
        if side.name == Reference.name and not state:  # initial ones and zeros would hide faults
            for key, x in module.state_dict().items():
                state[key] = x + torch.rand_like(x) / 4 if x.is_floating_point() else x.clone()
        module.load_state_dict(side.bring(state), strict=bool(state))
        side.leaves.clear()
        args, kwargs = side.bring(fed.args, layout), side.bring(fed.kwargs, layout)
        side.seed()
        results = side.observe(module(*args, **kwargs), list(module.parameters()))
        return results | {f"state {key}": side.read(x) for key, x in module.state_dict().items()}

    return Case(group, (made.args, made.kwargs, fed and (fed.args, fed.kwargs)), run)


def _cases(info, sampler):
    for (dtype, layout), training in product(PASSES, (True, False)):
        group = " ".join(filter(None, [dtype_name(dtype), layout, "train" if training else "eval"]))
        options = {"device": "cpu", "dtype": dtype, "requires_grad": True, "training": training}
        for sample in sampler.choose(group, partial(info.module_inputs_func, info, **options)):
            yield _case(info, group, sample, dtype, training, layout)
    if mistakes := info.module_error_inputs_func:
        options = {"device": "cpu", "dtype": torch.float32, "requires_grad": False}
        for error in sampler.choose("errors", partial(mistakes, info, training=True, **options)):
            yield _case(info, "errors", error.module_error_input, torch.float32, True)


def entries():
    for info in module_db:
        yield Entry("module_db", info.name, methodcaller("has", info.name), partial(_cases, info))
