"""The examples of models and kernels."""

import shutil

import numpy as np
import pytest

import compat
from compat.testing import assert_no_leak
from examples import maml
from examples.custom_kernel.scan import scan
from tests.helpers import ROOT, assert_close, leaf, native_torch, run

pytestmark = pytest.mark.old_paddle_may_refuse
needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.fixture(scope="module")
def tiny_gpt2(tmp_path_factory):
    """A folder as transformers saves it, with random weights and a vocabulary of bytes."""
    transformers = pytest.importorskip("transformers", reason="needs transformers")
    from tokenizers import ByteLevelBPETokenizer

    folder, tokenizer = tmp_path_factory.mktemp("gpt2"), ByteLevelBPETokenizer()
    tokenizer.train_from_iterator([""], special_tokens=["<|endoftext|>"], show_progress=False)
    tokenizer.save(str(folder / "tokenizer.json"))
    native_torch().manual_seed(0)
    sizes = {"n_embd": 16, "n_head": 2, "n_layer": 2, "n_positions": 80, "vocab_size": 257}
    config = transformers.GPT2Config(**sizes, initializer_range=0.5, bos_token_id=0, eos_token_id=0)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return folder


def test_gpt2_follows_transformers(compat_backend, tiny_gpt2):
    from conformance.gpt2 import largest_difference

    assert largest_difference(tiny_gpt2) < 1e-4


def test_gpt2s_command(compat_backend, tiny_gpt2, monkeypatch, capsys):
    from examples import gpt2

    def command(*arguments):
        monkeypatch.setattr("sys.argv", ["gpt2.py", "--model", *map(str, arguments)])
        gpt2.main()
        return capsys.readouterr().out

    assert len(command(tiny_gpt2, "--prompt", "Hé", "--tokens", 5).removeprefix("Hé")) > 1
    assert command(tiny_gpt2, "--prompt", "", "--tokens", 0) == "\n"
    for arguments, words in (([tiny_gpt2, "--tokens", 99], "leaves room"), ([ROOT], "lacks")):
        with pytest.raises(SystemExit):
            command(*arguments)
        assert words in capsys.readouterr().err


def test_mamls_meta_gradient_against_finite_differences(compat_backend):
    compat.manual_seed(0)
    model = maml.network(8).double()
    task = [[compat.astype(x, "float64") for x in half] for half in maml.draw_task(None)]
    params = dict(model.named_parameters())

    def loss(params):
        return maml.adapted_loss(model, params, task)

    assert compat.autograd.gradcheck(loss, [params])


def test_mamls_memory_is_flat_and_it_learns(compat_backend):
    compat.manual_seed(0)
    model, generator, losses = maml.network(), compat.Generator(0), []
    optimizer = compat.optim.Adam(model.parameters(), lr=0.005)

    def step():
        losses.append(maml.outer_step(model, optimizer, [maml.draw_task(generator)]))

    assert_no_leak(step, steps=500, tolerance=256)
    assert np.mean(losses[-200:]) < 0.75 * np.mean(losses[:100])


@needs_compiler
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_custom_kernel_against_a_loop(compat_backend, dtype):
    a, x = np.random.default_rng(0).normal(size=(2, 5, 3))
    expected = x.copy()
    for t in range(1, 5):
        expected[t] += a[t] * expected[t - 1]
    assert_close(scan(leaf(a, dtype).T, leaf(x, dtype).T), expected.T, 1e-5)
    assert compat.autograd.gradcheck(lambda a, x: scan(a[0], x), [leaf(a), leaf(x)])
    with pytest.raises(compat.GradError, match="ScanBackward"):
        compat.autograd.gradcheck(scan, [leaf(a), leaf(x)], order=2)


@needs_compiler
def test_the_custom_kernels_command():
    lines = run(ROOT / "examples/custom_kernel/scan.py").stdout.splitlines()
    assert [line.split()[0] for line in lines] == list(compat.available_backends())
    assert all("[1.0, 1.5, 1.75, 1.875]" in line and line.endswith(" 2.75") for line in lines)
