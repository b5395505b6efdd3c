"""A conditional U-Net, a VAE, a diffusion transformer, and sampling with four schedulers."""

from functools import partial

import diffusers
import torch

from ._common import through, with_gradients

PINS = ["diffusers==0.43.0", "transformers==5.27.1", "tokenizers==0.23.3"]
ADOPT = ["diffusers", "transformers", "safetensors.torch", "huggingface_hub", "kernels"]
NEEDS = ["huggingface-hub", "importlib-metadata", "pillow", "regex", "requests", "scipy", "typer"]

NARROW = {"block_out_channels": (8, 16), "norm_num_groups": 4, "layers_per_block": 1}


def conditional_unet():
    model = diffusers.UNet2DConditionModel(
        **NARROW,
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
        cross_attention_dim=6,
        attention_head_dim=2,
    )
    return through(model, torch.randn(2, 4, 8, 8), torch.tensor([3, 50]), torch.randn(2, 5, 6))


def autoencoder():
    blocks = {"down_block_types": ["DownEncoderBlock2D"] * 2}
    model = diffusers.AutoencoderKL(**NARROW, **blocks, up_block_types=["UpDecoderBlock2D"] * 2)
    return with_gradients(model(torch.randn(2, 3, 8, 8), sample_posterior=True).sample, model)


def transformer():
    model = diffusers.DiTTransformer2DModel(2, 8, num_layers=2, sample_size=8)
    return through(model, torch.randn(2, 4, 8, 8), torch.tensor([3, 50]), torch.tensor([1, 7]))


def _sampled(name):
    blocks = {"down_block_types": ["DownBlock2D"] * 2, "up_block_types": ["UpBlock2D"] * 2}
    model = diffusers.UNet2DModel(8, **NARROW, **blocks)
    pipeline = diffusers.DDPMPipeline(model, getattr(diffusers, f"{name}Scheduler")())
    generator = torch.Generator().manual_seed(1)
    return pipeline(generator=generator, num_inference_steps=4, output_type="np").images


SCHEDULERS = ["DDPM", "DDIM", "DPMSolverMultistep", "EulerAncestralDiscrete"]
PROGRAMS = {name: partial(_sampled, name) for name in SCHEDULERS}
