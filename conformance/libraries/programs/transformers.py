"""Training BERT, GPT-2, Llama, T5, ViT, Whisper and 24 more, `generate`, saving and loading."""

import tempfile
from functools import partial

import torch
import transformers as hf

from ._common import with_gradients

PINS = ["transformers==5.27.1", "tokenizers==0.23.3"]
ADOPT = ["transformers", "safetensors.torch", "huggingface_hub.serialization", "kernels"]
NEEDS = ["huggingface-hub", "packaging", "pyyaml", "regex", "tqdm", "typer"]

SMALL = {
    **{"hidden_size": 32, "intermediate_size": 48},
    **{"num_hidden_layers": 2, "num_attention_heads": 4},
}
TOKENS = {"vocab_size": 100, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}


def _text():
    ids, mask = torch.randint(3, 100, (2, 7)), torch.ones(2, 7, dtype=torch.long)
    mask[1, :2] = 0
    return {"input_ids": ids, "attention_mask": mask}


def _trained(model, **inputs):
    """In training mode, so dropout too must draw torch's numbers."""
    output = model(**inputs)
    return with_gradients([output.loss, output.logits], model)


def _language_model(model):
    text = _text()
    return _trained(
        model, **text, labels=text["input_ids"].masked_fill(text["input_ids"] < 9, -100)
    )


def _gpt2():
    return hf.GPT2LMHeadModel(hf.GPT2Config(n_embd=32, n_layer=2, n_head=4, **TOKENS))


def _llama(**options):
    return hf.LlamaForCausalLM(hf.LlamaConfig(**SMALL, **TOKENS, num_key_value_heads=2, **options))


def _t5():
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4}
    return hf.T5ForConditionalGeneration(hf.T5Config(**sizes, **TOKENS, decoder_start_token_id=0))


def bert():
    return _language_model(hf.BertForMaskedLM(hf.BertConfig(**SMALL, **TOKENS)))


def gpt2():
    return _language_model(_gpt2())


def llama():
    return _language_model(_llama())


def llama_with_eager_attention_and_checkpointing():
    model = _llama(attn_implementation="eager")
    model.gradient_checkpointing_enable()
    return _language_model(model)


def t5():
    return _language_model(_t5())


def vit():
    model = hf.ViTForImageClassification(hf.ViTConfig(**SMALL, image_size=16, patch_size=4))
    return _trained(model, pixel_values=torch.randn(2, 3, 16, 16), labels=torch.tensor([0, 1]))


def whisper():
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 48}
    config = hf.WhisperConfig(
        **{f"{side}_{key}": sizes[key] for side in ("encoder", "decoder") for key in sizes},
        **TOKENS,
        d_model=32,
        num_mel_bins=8,
        max_source_positions=10,
        decoder_start_token_id=1,
    )
    model = hf.WhisperForConditionalGeneration(config)
    return _trained(model, input_features=torch.randn(2, 8, 20), labels=_text()["input_ids"])


def greedy_generation():
    return [make().eval().generate(**_text(), max_new_tokens=6) for make in (_gpt2, _llama, _t5)]


def beam_search():
    options = {"num_beams": 3, "no_repeat_ngram_size": 2, "return_dict_in_generate": True}
    found = _llama().eval().generate(**_text(), max_new_tokens=6, output_scores=True, **options)
    return found.sequences, found.sequences_scores


def sampling():
    options = {"top_k": 20, "top_p": 0.9, "temperature": 0.7, "repetition_penalty": 1.2}
    return _gpt2().eval().generate(**_text(), max_new_tokens=6, do_sample=True, **options)


def saved_and_loaded():
    with tempfile.TemporaryDirectory() as folder:
        _llama().save_pretrained(folder)
        return _language_model(hf.AutoModelForCausalLM.from_pretrained(folder))


def pretrained_with_a_new_head():
    model = hf.AutoModelForSequenceClassification.from_pretrained("distilbert/distilgpt2")
    return model(torch.tensor([[464, 3139, 286]])).logits


def pipeline():
    generate = hf.pipeline("text-generation", "distilbert/distilgpt2")
    return generate("Hello", max_new_tokens=4, do_sample=False)


def pretrained_distilgpt2():
    tokenizer = hf.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    model = hf.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    prompt = tokenizer("The capital of France is", return_tensors="pt")
    text = tokenizer.decode(model.generate(**prompt, max_new_tokens=8)[0])
    return text, model(**prompt).logits


# Each configuration takes those of these that it knows.
SIZES = {
    **SMALL,
    **TOKENS,
    **dict.fromkeys(["d_model", "embedding_size", "word_embed_proj_dim"], 32),
    **dict.fromkeys(["d_inner", "ffn_dim", "hidden_dim", "moe_intermediate_size"], 48),
    **dict.fromkeys(["attention_window", "num_experts", "num_local_experts", "rotary_dim"], 4),
    **{"num_key_value_heads": 2, "num_experts_per_tok": 2, "head_dim": 8, "d_head": 8},
}
ENCODERS = "albert convbert deberta-v2 distilbert electra fnet longformer modernbert mpnet xlnet"
DECODERS = (
    "bloom falcon gemma2 gemma3_text gpt_neox gpt_oss gptj mamba mistral mixtral opt phi3 qwen2 "
    "qwen3_moe"
)


def _small(name):
    usual = hf.AutoConfig.for_model(name)
    known = {*vars(usual), *usual.attribute_map}
    return hf.AutoConfig.for_model(name, **{key: SIZES[key] for key in SIZES if key in known})


def _encoder(name):
    model = hf.AutoModel.from_config(_small(name))
    return with_gradients(model(**_text()).last_hidden_state, model)


def _decoder(name):
    return _language_model(hf.AutoModelForCausalLM.from_config(_small(name)))


PROGRAMS = {
    **{name: partial(_encoder, name) for name in ENCODERS.split()},
    **{name: partial(_decoder, name) for name in DECODERS.split()},
}
