"""Runs one piece of torch code on real torch, and adopted on Paddle, in this process."""

import ast
import textwrap
import warnings

import numpy as np
import pytest

import compat
from tests.helpers import paddle_before


def require_paddle():
    if "paddle" not in compat.available_backends():
        pytest.skip("needs paddle")
    with compat.use_backend("paddle"):
        if paddle_before(3, 3):
            pytest.xfail("adoption needs Paddle 3.3")


class Interpreter:
    """Holds the variables of one program."""

    def __init__(self, backend):
        self.backend, self.names = backend, {"__name__": __name__}
        self.run("import torch, numpy as np; from torch import nn; import torch.nn.functional as F")

    def run(self, code):
        """Run statements, and return the value of the last if it is an expression."""
        tree = ast.parse(textwrap.dedent(code))
        if isinstance(last := tree.body[-1], ast.Expr):
            target = ast.copy_location(ast.Name("result", ast.Store()), last)
            tree.body[-1] = ast.copy_location(ast.Assign([target], last.value), last)
        with compat.use_backend(self.backend), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if self.backend == "torch":
                exec(compile(tree, "<test>", "exec"), self.names)
            else:
                from compat._adopt.rewriting.modules import compile_adopted

                exec(compile_adopted(tree, "<test>"), self.names)
        return self.names.pop("result", None)


def described(value):
    """Return `value` with each tensor as its dtype, gradient flag and array."""
    if compat.is_tensor(value):
        dtype = str(value.dtype).rpartition(".")[2]
        return {"dtype": dtype, "grad": compat.requires_grad(value), "": compat.to_numpy(value)}
    if isinstance(value, dict):
        return {key: described(item) for key, item in value.items()}
    return [described(item) for item in value] if isinstance(value, (list, tuple)) else value


def assert_same(actual, expected, note=""):
    assert type(actual) is type(expected), f"{actual!r} for {expected!r}\n{note}"
    if isinstance(expected, np.ndarray):
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), note
        if expected.dtype.kind in "fc":
            np.testing.assert_allclose(actual, expected, 1e-5, 1e-6, err_msg=note)
        else:
            np.testing.assert_array_equal(actual, expected, note)
    elif isinstance(expected, dict):
        assert actual.keys() == expected.keys(), note
        for key in expected:
            assert_same(actual[key], expected[key], f"{key} {note}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), note
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair, note)
    else:
        assert actual == (pytest.approx(expected) if type(expected) is float else expected), note
