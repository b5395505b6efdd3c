"""Compares examples/gpt2.py with transformers, on real weights: python -m conformance.gpt2"""

import argparse

import numpy as np
import torch
from transformers import AutoTokenizer, GPT2LMHeadModel

import compat
from examples import gpt2

PROMPTS = ["The capital of France is", "Déjà vu, 你好: once upon a time,\n", "def main():"]


def largest_difference(source, prompts=PROMPTS, count=30):
    """Return how far the logits are from those of transformers. The text must be the same."""
    theirs = GPT2LMHeadModel.from_pretrained(source).eval()
    their_tokenizer = AutoTokenizer.from_pretrained(source)
    ours, tokenizer = gpt2.load(source)
    largest = 0.0
    for prompt in prompts:
        tokens = their_tokenizer(prompt, return_tensors="pt")
        with torch.no_grad():
            whole = theirs.generate(
                **tokens, max_new_tokens=count, do_sample=False, pad_token_id=ours.end_token
            )
            expected = theirs(whole).logits.numpy()
        ids = tokenizer.encode(prompt).ids
        assert ids + ours.generate(ids, count) == whole[0].tolist(), prompt
        found = compat.to_numpy(ours(compat.asarray(whole.tolist())))
        largest = max(largest, float(np.abs(found - expected).max()))
    return largest


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2")
    for name in compat.available_backends():
        with compat.use_backend(name):
            difference = largest_difference(parser.parse_args().model)
        print(f"{name}: the same text, and logits within {difference:.1e}")
        assert difference < 1e-3
