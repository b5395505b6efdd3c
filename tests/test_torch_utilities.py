"""torch.testing, library, hub and DLPack, adopted on Paddle against real torch."""

import hashlib

import pytest

import compat
from tests.adoption.running import Interpreter, assert_same, described, require_paddle
from tests.helpers import needs_both

pytestmark = needs_both


@pytest.fixture
def interpreters():
    require_paddle()
    both = Interpreter("torch"), Interpreter("paddle")
    for interpreter in both:
        interpreter.run("t = torch.tensor; x = t([1.0, 2.0]); nan, inf = torch.nan, torch.inf")
    return both


def outcome(interpreter, code):
    try:
        return described(interpreter.run(code))
    except (AssertionError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins").__name__


def assert_agree(interpreters, code):
    expected, actual = (described(interpreter.run(code)) for interpreter in interpreters)
    assert_same(actual, expected)


COMPARISONS = """
x, x + 1e-6
x, x + 1e-4
x, x + 1e-4, rtol=0, atol=1e-3
x, x, rtol=0
x, x.double()
x.half(), x + 1e-3, check_dtype=False
x.bfloat16(), (x * 1.01).bfloat16()
x, x[None]
x[:0], x[:0]
x * nan, x * nan
x * nan, x * nan, equal_nan=True
x * inf, x * inf
x * inf, x * -inf
t([2**60]), t([2**60 + 1])
t([1j]), t([1j + 1e-3])
t([True]), t([False])
1, 1.0
1, 1.0 + 1e-9, check_dtype=False
np.float32(1), 1.0
x[0], 1.0
x, x.numpy()
x.numpy(), x.numpy() + 1
[x, {"a": None}], (x, {"a": None})
[x], [x, x]
{"a": x}, {"b": x}
"a", "a"
nn.Parameter(x), x
torch.eye(2).T, torch.eye(2), check_stride=True
"""


@pytest.mark.parametrize("arguments", COMPARISONS.strip().splitlines())
def test_assert_close_has_torchs_verdict(interpreters, arguments):
    expected, actual = (
        outcome(i, f"torch.testing.assert_close({arguments})") for i in interpreters
    )
    assert actual == expected


def test_assert_close_says_where_and_takes_a_message(interpreters):
    with pytest.raises(AssertionError, match=r"(?s)^step 3: .* at index \(1,\).* at \['a'\]"):
        interpreters[1].run("""
            torch.testing.assert_close({"a": x}, {"a": t([1.0, 3.0])}, msg=lambda m: f"step 3: {m}")
        """)


@pytest.mark.parametrize(
    "options",
    [
        "dtype=torch.float32, requires_grad=True",
        "dtype=torch.float64, low=-1, high=0.5, noncontiguous=True",
        "dtype=torch.float32, low=-inf, high=inf",
        "dtype=torch.complex64",
        "dtype=torch.int64, low=-1.5, high=2, exclude_zero=True",
        "dtype=torch.uint8",
        "dtype=torch.bool",
        "dtype=torch.int32, requires_grad=True",
        "dtype=torch.float32, low=2, high=1",
    ],
)
def test_make_tensor_draws_torchs_numbers(interpreters, options):
    code = f"torch.manual_seed(0); y = torch.testing.make_tensor(3, 4, device='cpu', {options})"
    expected, actual = (outcome(i, f"{code}; y, y.is_contiguous()") for i in interpreters)
    assert_same(actual, expected)


def test_dlpack_shares_memory(interpreters):
    code = """
        from torch.utils.dlpack import from_dlpack, to_dlpack
        array = np.arange(3.0)
        from_dlpack(array).add_(1), from_dlpack(to_dlpack(x)).mul_(2), torch.from_dlpack(x).add_(1)
        array, x
    """
    assert_agree(interpreters, code)


def test_a_custom_operator_has_the_gradient_that_was_registered(interpreters):
    code = """
        @torch.library.custom_op("tests::mix", mutates_args=())
        def mix(
            parts: list[torch.Tensor], y: torch.Tensor, scale: float = 2.0, *, shift: float = 1.0
        ) -> tuple[torch.Tensor, torch.Tensor]:
            return torch.from_numpy(parts[0].numpy() * scale + shift), parts[1] * y

        @mix.register_fake
        def _(parts, y, scale=2.0, *, shift=1.0): ...

        def setup_context(ctx, inputs, keyword_only_inputs, output):
            ctx.scale = inputs[2] + keyword_only_inputs["shift"]
            ctx.save_for_backward(inputs[1])

        def backward(ctx, first, second):
            needs.append(ctx.needs_input_grad[:2])
            return [first * ctx.scale, second * ctx.saved_tensors[0]], None, None

        mix.register_autograd(backward, setup_context=setup_context)
        needs, w = [], x.clone().requires_grad_()
        a, b = torch.ops.tests.mix([w, w], x, 4.0, shift=5.0)
        (a + b).sum().backward()
        a, b, w.grad, needs, torch.ops.tests.mix.default([x, x], x, 3.0)
    """
    assert_agree(interpreters, code)


def test_a_library_defines_operators_by_dispatch_key(interpreters):
    code = """
        library = torch.library.Library("tests_keys", "DEF")
        library.define("square(Tensor x) -> Tensor")
        library.impl("square", lambda x: x * x, "CompositeImplicitAutograd")
        torch.library.define("tests_keys::fill", "(Tensor(a!) x) -> ()", lib=library)

        @torch.library.impl("tests_keys::fill", "cpu", lib=library)
        def _(x):
            x.fill_(7)

        w = x.clone().requires_grad_()
        torch.ops.tests_keys.square(w).sum().backward()
        torch.ops.tests_keys.fill(x)
        w.grad, x, hasattr(torch.ops.tests_keys, "other")
    """
    assert_agree(interpreters, code)


def test_an_operator_without_a_formula_or_a_kernel_says_so(interpreters):
    for interpreter in interpreters:
        interpreter.run("""
            def same(x: torch.Tensor) -> torch.Tensor: return x.clone()
            opaque = torch.library.custom_op("tests::opaque", same, mutates_args=())
            gpu = torch.library.custom_op("tests::gpu", same, mutates_args=(), device_types="cuda")
        """)
        with pytest.raises(RuntimeError, match="autograd formula"):
            interpreter.run("opaque(x.requires_grad_()).sum().backward()")
        with pytest.raises(NotImplementedError):
            interpreter.run("gpu(x)")


def test_a_compiled_extension_does_not_stop_its_package(tmp_path, monkeypatch):
    from compat.torch import ops

    monkeypatch.setattr(ops, "_skipped", set())
    extension = tmp_path / "extension.so"
    extension.touch()
    try:
        ops.load_library(extension)
    except OSError:
        fell_back = True
    assert fell_back
    with pytest.warns(compat.CompatWarning, match="extension.so is built against libtorch"):
        ops.load_library(extension)
    with pytest.raises(compat.UnsupportedError, match="against libtorch"):
        ops.extension.kernel()


def test_the_hub_downloads_once_and_checks_the_hash(interpreters, tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    assert_agree(interpreters, "torch.hub.get_dir()")
    real, ours = interpreters
    real.run(f"torch.save({{'x': x}}, {str(tmp_path / 'saved')!r})")
    digest = hashlib.sha256((tmp_path / "saved").read_bytes()).hexdigest()
    fetch = "torch.hub.load_state_dict_from_url({!r}, check_hash=True)['x'].tolist()".format

    wrong = (tmp_path / "saved").rename(tmp_path / f"model-0{digest[:8]}.pth")
    with pytest.raises(RuntimeError, match="invalid hash"):
        ours.run(fetch(wrong.as_uri()))
    assert not list((tmp_path / "hub" / "checkpoints").iterdir())
    right = wrong.rename(tmp_path / f"model-{digest[:8]}.pth")
    assert ours.run(fetch(right.as_uri())) == [1, 2]
    right.unlink()
    assert ours.run(fetch(right.as_uri())) == [1, 2]


def test_an_object_that_we_lack_waits_for_its_use_if_an_import_makes_it(tmp_path, monkeypatch):
    (tmp_path / "makes_placements.py").write_text(
        "from compat.torch.distributed.tensor import Replicate\n"
        "def make(given=None): return given or Replicate()\n"
        "DEFAULT = make(make())\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    module = __import__("makes_placements")
    for use in (module.make, module.DEFAULT.is_shard):
        with pytest.raises(compat.UnsupportedError, match="Replicate"):
            use()


def test_a_decorator_that_we_lack_does_not_stop_an_import(tmp_path, monkeypatch):
    (tmp_path / "has_a_pipe.py").write_text(
        "from compat.torch.utils.data import functional_datapipe\n"
        "@functional_datapipe('pairs')\n"
        "class Pairs: pass\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(compat.UnsupportedError, match="functional_datapipe"):
        __import__("has_a_pipe").Pairs()


@pytest.mark.parametrize(
    "code",
    [
        "torch.torch.Tensor is torch.Tensor, type(torch.__config__.show()) is str",
        "vars(nn.modules.activation)['Tanh'] is nn.Tanh",
        "class Mine(torch.fx.GraphModule): pass\nissubclass(Mine, nn.Module)",
        "import torch.utils._python_dispatch as d; d.is_traceable_wrapper_subclass(x)",
        "torch._assert(t(-1.0), ''), torch._check_tensor_all(x > 0), torch._shape_as_tensor(x)",
        """
        class Plugin:
            def __new__(cls): return object.__new__(cls)
        class Mine(Plugin, nn.Linear):
            def __init__(self): super().__init__(2, 3)
        class Abstract(__import__("abc").ABC, Mine): pass
        Mine()(x).shape == (3,), type(Mine()) is Mine, Abstract()(x).shape == (3,)
        """,
        """
        class Metrics(nn.ModuleDict):
            def update(self, predictions, targets): pass
        len(Metrics())
        """,
    ],
)
def test_what_libraries_rely_on(interpreters, code):
    assert_agree(interpreters, code)


def test_a_model_is_built_on_the_meta_device_and_then_loaded(interpreters):
    code = """
        torch.manual_seed(0)
        with torch.device("meta"):
            model, norm = nn.Linear(2, 2), nn.BatchNorm1d(2)
            inside = str(torch.get_default_device()), t([]).is_meta, (torch.ones(2) * 2).is_meta
        before = model.weight.is_meta, str(model.state_dict()["bias"].device), torch.rand(2)
        model.load_state_dict({"weight": torch.eye(2), "bias": x}, assign=True)
        moved, made = nn.BatchNorm1d(2).to("meta"), nn.Parameter(torch.empty(3, device="meta"))
        marks = [y.is_meta for y in (moved.weight, moved.running_var, norm.running_var, made, x)]
        marks += [y.to("meta").is_meta for y in (x, x[:0])]
        emptied = moved.to_empty(device="cpu")
        inside, before, marks, model(x), model.weight.is_meta, emptied.bias.is_cpu
    """
    assert_agree(interpreters, code)
    for interpreter in interpreters:
        with pytest.raises(NotImplementedError, match="Cannot copy out of meta tensor"):
            interpreter.run("made.to('cpu')")


def test_safetensors_gives_adopted_code_its_own_tensors(interpreters, tmp_path):
    path = str(tmp_path / "weights.safetensors")
    interpreters[0].run(f"""
        from safetensors.torch import save_file
        save_file({{"x": x.bfloat16(), "m": torch.arange(6).view(2, 3)}}, {path!r}, {{"a": "b"}})
    """)
    code = f"""
        from safetensors import safe_open
        with safe_open({path!r}, framework="pt") as file:
            part = file.get_slice("m")
            found = file.get_tensor("x"), part.get_shape(), part[:, 1:]
            found += file.keys(), file.metadata()
        found, safe_open({path!r}, "np").get_tensor("m")
    """
    assert_agree(interpreters, code)
