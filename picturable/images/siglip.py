"""SigLIP (Zhai et al. 2023): pictures and texts as unit vectors of one space.

It needs the optional `vision` extra, and fetches a model from Hugging Face on first use.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any, Protocol

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from PIL.Image import Image
from platformdirs import user_cache_path

from picturable.batches import batched
from picturable.errors import NoModel

MODEL = "google/siglip-base-patch16-224"
MULTILINGUAL_MODEL = "google/siglip2-base-patch16-224"
HOW_TO_GET_IT = "needs the vision extra (in a checkout: make install-vision)"
BATCH_SIZE = 16
DIMENSIONS = 768
# SigLIP was trained on texts padded to this length, and shorter padding gives different vectors.
TEXT_LENGTH_TOKENS = 64
# So a short text keeps its padding, and this many tokens are merged after each layer.
MERGES = (16, 12, 8, 6, 4, 2, 2)
MAX_SHORT_TEXT_TOKENS = 12

Vectors = NDArray[np.float32]


class TextEncoder(Protocol):
    def __call__(self, texts: Sequence[str], model: str = MODEL) -> Vectors: ...


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers", "sentencepiece")))


def picture_vectors(pictures: Sequence[Image], model: str = MODEL) -> Vectors:
    vectors = [np.empty((0, DIMENSIONS), np.float32)]
    for batch in batched(pictures, BATCH_SIZE):
        towers, processor = _loaded(model)
        # Without the format, the processor would read a picture three pixels high as
        # channels-first.
        inputs = processor.image_processor(
            batch, return_tensors="pt", input_data_format="channels_last"
        )
        with _on_fastest_device(towers.vision_model) as device:
            vectors.append(_unit(towers.vision_model(**inputs.to(device)).pooler_output))
    return np.concatenate(vectors)


def text_vectors(texts: Sequence[str], model: str = MODEL) -> Vectors:
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    for batch in batched(range(len(texts)), BATCH_SIZE):
        towers, processor = _loaded(model)
        tokens = processor.tokenizer(
            [texts[index].lower() for index in batch],
            return_tensors="pt",
            padding="max_length",
            max_length=TEXT_LENGTH_TOKENS,
            truncation=True,
        ).input_ids
        is_short = (tokens != processor.tokenizer.pad_token_id).sum(1) <= MAX_SHORT_TEXT_TOKENS
        with _on_fastest_device(towers.text_model) as device:
            for chosen, merges in ((is_short, MERGES), (~is_short, ())):
                if chosen.any():
                    encoded = _encode_text(towers.text_model, tokens[chosen].to(device), merges)
                    vectors[np.array(batch)[chosen.numpy()]] = _unit(encoded)
    return vectors


def _encode_text(tower: Any, tokens: Any, merges: Sequence[int]) -> Any:
    from picturable.images.token_merging import run_layers

    states = run_layers(tower.encoder.layers, tower.embeddings(tokens), merges)
    return tower.head(tower.final_layer_norm(states[:, -1]))


def _unit(vectors: Any) -> Vectors:
    return np.asarray((vectors / vectors.norm(dim=1, keepdim=True)).cpu())


@contextmanager
def _on_fastest_device(tower: Any) -> Iterator[Any]:
    """Workers and web processes take turns on a GPU, so that it holds one copy of the model."""
    import torch

    gpu = torch.accelerator.current_accelerator(check_available=True)
    if gpu is None:
        yield "cpu"
        return
    with FileLock(user_cache_path("picturable", ensure_exists=True) / "gpu.lock"):
        try:
            tower.to(gpu)
            yield gpu
        finally:
            tower.to("cpu")
            torch.accelerator.empty_cache()


@cache
def _loaded(model: str) -> tuple[Any, Any]:
    if not is_installed():
        raise NoModel(f"SigLIP {HOW_TO_GET_IT}.")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        towers = transformers.AutoModel.from_pretrained(model, use_safetensors=True)
        processor = transformers.AutoProcessor.from_pretrained(model)
    except OSError as error:
        raise NoModel(f"The model {model} could not be loaded. {error}") from None
    return towers.eval().requires_grad_(False), processor
