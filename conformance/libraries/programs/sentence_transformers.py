"""Embedding sentences with pretrained all-MiniLM-L6-v2, searching them, and gradients."""

from sentence_transformers import SentenceTransformer, util

from ._common import with_gradients

PINS = ["sentence-transformers==6.3.0", "transformers==5.27.1", "tokenizers==0.23.3"]
ADOPT = ["sentence_transformers", "transformers", "safetensors.torch", "huggingface_hub", "kernels"]
NEEDS = ["huggingface-hub", "pillow", "regex", "scikit-learn", "typer"]

SENTENCES = ["A cat sits on the mat.", "Stocks fell sharply today", "The kitten is resting."]


def _model():
    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")


def search():
    model = _model()
    embeddings = model.encode(SENTENCES, convert_to_tensor=True)
    return model.encode(SENTENCES), util.semantic_search(embeddings[:1], embeddings, top_k=2)


def similarity_gradients():
    model = _model().eval()
    embeddings = model(model.preprocess(SENTENCES))["sentence_embedding"]
    return with_gradients(util.cos_sim(embeddings, embeddings), model[0].auto_model.encoder)
