# /// script
# dependencies = ["huggingface-hub", "tokenizers"]
# ///
"""GPT-2, written once. It loads Hugging Face's weights, and continues a prompt greedily.

python examples/gpt2.py --prompt "The capital of France is" --tokens 20
"""

import argparse
import json
from pathlib import Path

from tokenizers import Tokenizer

import compat
from compat import nn

FILES = ["config.json", "model.safetensors", "tokenizer.json"]


class Block(nn.Module):
    def __init__(self, width, heads, eps):
        super().__init__()
        self.heads = heads
        self.ln_1, self.ln_2 = nn.LayerNorm(width, eps), nn.LayerNorm(width, eps)
        self.attn = nn.ModuleDict(
            {"c_attn": nn.Linear(width, 3 * width), "c_proj": nn.Linear(width, width)}
        )
        self.mlp = nn.ModuleDict(
            {"c_fc": nn.Linear(width, 4 * width), "c_proj": nn.Linear(4 * width, width)}
        )

    def forward(self, x, cache):
        """`cache` gathers the keys and values. Once it has some, `x` is one new token."""
        mixed = self.attn["c_attn"](self.ln_1(x))
        by_head = compat.reshape(mixed, (*x.shape[:2], 3, self.heads, -1))
        q, k, v = compat.unstack(compat.permute_dims(by_head, (2, 0, 3, 1, 4)))
        if cache:
            k, v = compat.concat([cache[0], k], axis=2), compat.concat([cache[1], v], axis=2)
        seen = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=not cache)
        cache[:] = k, v
        x = x + self.attn["c_proj"](compat.reshape(compat.moveaxis(seen, 1, 2), x.shape))
        hidden = nn.functional.gelu(self.mlp["c_fc"](self.ln_2(x)), approximate="tanh")
        return x + self.mlp["c_proj"](hidden)


class GPT2(nn.Module):
    def __init__(self, config):
        super().__init__()
        width, eps = config["n_embd"], config["layer_norm_epsilon"]
        self.end_token = config["eos_token_id"]
        self.wte = nn.Embedding(config["vocab_size"], width)
        self.wpe = nn.Embedding(config["n_positions"], width)
        self.h = nn.ModuleList(
            Block(width, config["n_head"], eps) for _ in range(config["n_layer"])
        )
        self.ln_f = nn.LayerNorm(width, eps)

    def forward(self, tokens, caches=None):
        caches = caches or [[] for _ in self.h]
        start = caches[0][0].shape[2] if caches[0] else 0
        positions = compat.arange(start, start + tokens.shape[1], device=compat.device_of(tokens))
        x = self.wte(tokens) + self.wpe(positions)
        for block, cache in zip(self.h, caches, strict=True):
            x = block(x, cache)
        return nn.functional.linear(self.ln_f(x), self.wte.weight)

    @compat.no_grad
    def generate(self, prompt, count):
        """Return up to `count` more tokens, each the likeliest."""
        caches, new = [[] for _ in self.h], []
        while len(new) < count and new[-1:] != [self.end_token]:
            tokens = compat.asarray([new[-1:] or prompt], device=compat.device_of(self.wte.weight))
            new.append(int(compat.argmax(self(tokens, caches)[0, -1])))
        return new


def load(source):
    """Return the model and its tokenizer, from a folder or by a name on Hugging Face."""
    folder = Path(source)
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        folder = Path(snapshot_download(source, allow_patterns=FILES))
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise FileNotFoundError(f"{folder} lacks {', '.join(missing)}")
    config = json.loads((folder / "config.json").read_text("utf-8-sig"))
    if config.get("model_type") != "gpt2":
        raise ValueError(f"it holds a model of the type {config.get('model_type')}, not gpt2")
    weights = {}
    for key, x in compat.load(folder / "model.safetensors").items():
        if not key.endswith((".attn.bias", ".masked_bias", "lm_head.weight")):  # masks, and a tie
            is_linear = ".c_" in key and x.ndim == 2  # which GPT-2 stores transposed
            weights[key.removeprefix("transformer.")] = x.T if is_linear else x
    model = GPT2(config).eval()
    model.load_state_dict(weights)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    # From tokenizers 1.0, only the compiled form encodes.
    return model, tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--prompt", default="The capital of France is")
    parser.add_argument("--tokens", type=int, default=20, help="how many to add, at most")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name, or a folder")
    options = parser.parse_args()
    try:
        model, tokenizer = load(options.model)
    except (OSError, ValueError, compat.CheckpointError) as error:
        parser.error(f"cannot load {options.model}: {error}")
    prompt = tokenizer.encode(options.prompt).ids or [model.end_token]
    room = model.wpe.num_embeddings - len(prompt)
    if not 0 <= options.tokens <= room:
        parser.error(f"this prompt leaves room for 0 to {max(room, 0)} tokens")
    new = model.to(compat.best_device()).generate(prompt, options.tokens)
    print(options.prompt + tokenizer.decode(new))


if __name__ == "__main__":
    main()
