"""LoRA, DoRA and IA3 on a Llama: gradients, merging, saving, and transformers' `Trainer`."""

import tempfile
from functools import partial

import peft
import torch
import transformers as hf

from ._common import with_gradients

PINS = ["peft==0.22.0", "accelerate==1.16.0", "transformers==5.27.1", "tokenizers==0.23.3"]
ADOPT = ["peft", "accelerate", "transformers", "safetensors.torch", "huggingface_hub", "kernels"]
NEEDS = ["huggingface-hub", "packaging", "psutil", "pyyaml", "regex", "tqdm", "typer"]

TARGETS = {"target_modules": ["q_proj", "v_proj"], "task_type": "CAUSAL_LM"}


def _llama():
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4}
    return hf.LlamaForCausalLM(hf.LlamaConfig(**sizes, num_hidden_layers=2, vocab_size=100))


def _lora(**options):
    config = peft.LoraConfig(**TARGETS, r=4, lora_dropout=0.1, init_lora_weights=False, **options)
    return peft.get_peft_model(_llama(), config)


def _ia3():
    return peft.get_peft_model(_llama(), peft.IA3Config(**TARGETS, feedforward_modules=[]))


def _trained_and_merged(make):
    model, ids = make(), torch.randint(100, (2, 7))
    result = with_gradients(model(input_ids=ids, labels=ids).loss, model)
    return result, model.merge_and_unload()(ids).logits


def saved_and_loaded():
    with tempfile.TemporaryDirectory() as folder:
        _lora().save_pretrained(folder)
        return peft.PeftModel.from_pretrained(_llama(), folder)(torch.tensor([[1, 2, 3]])).logits


def trainer():
    model, rows = _lora(), [{"input_ids": x, "labels": x} for x in torch.randint(100, (12, 7))]
    with tempfile.TemporaryDirectory() as folder:
        options = {"per_device_train_batch_size": 4, "learning_rate": 1e-2, "save_steps": 2}
        arguments = hf.TrainingArguments(folder, **options, max_steps=4, use_cpu=True)
        loss = hf.Trainer(model, arguments, train_dataset=rows).train().training_loss
    return loss, peft.get_peft_model_state_dict(model)


ADAPTERS = {"lora": _lora, "dora": partial(_lora, use_dora=True), "ia3": _ia3}
PROGRAMS = {name: partial(_trained_and_merged, make) for name, make in ADAPTERS.items()}
