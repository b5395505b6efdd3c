"""Elementwise functions under `torch.compile`."""

import torch

import compat


def test_each_function_has_its_own_limit_of_recompilations():
    x = torch.tensor([0.25, 0.5])
    for name in "exp log sin cos tan sinh cosh tanh sqrt abs erf".split():
        compiled = torch.compile(getattr(compat, name), fullgraph=True, backend="eager")
        torch.testing.assert_close(compiled(x), getattr(torch, name)(x))
