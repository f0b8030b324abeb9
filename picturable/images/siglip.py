"""SigLIP (Zhai et al. 2023): pictures and texts as unit vectors of one space.

It needs the optional `vision` extra, and fetches the model from Hugging Face on first use.
"""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from picturable.errors import Refusal

MODEL = "google/siglip-base-patch16-224"
HOW_TO_GET_IT = "needs the vision extra (in a checkout: make install-vision)"
BATCH_SIZE = 16
DIMENSIONS = 768
# SigLIP was trained on texts padded to this length, and shorter padding gives different vectors.
TEXT_LENGTH_TOKENS = 64

T = TypeVar("T")
Vectors = NDArray[np.float32]


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers", "sentencepiece")))


def picture_vectors(pictures: Sequence[Image]) -> Vectors:
    def encode(model: Any, processor: Any, batch: list[Image]) -> Any:
        # Without the format, the processor would read a picture three pixels high as
        # channels-first.
        pixels = processor.image_processor(
            batch, return_tensors="pt", input_data_format="channels_last"
        )
        return model.vision_model(**pixels.to(model.device))

    return _vectors(pictures, encode)


def text_vectors(texts: Sequence[str]) -> Vectors:
    def encode(model: Any, processor: Any, batch: list[str]) -> Any:
        options = {"padding": "max_length", "max_length": TEXT_LENGTH_TOKENS, "truncation": True}
        tokens = processor.tokenizer(batch, return_tensors="pt", **options)
        return model.text_model(tokens.input_ids.to(model.device))

    return _vectors(texts, encode)


def _vectors(inputs: Sequence[T], encode: Callable[[Any, Any, list[T]], Any]) -> Vectors:
    vectors = np.empty((len(inputs), DIMENSIONS), np.float32)
    for start in range(0, len(inputs), BATCH_SIZE):
        batch = slice(start, start + BATCH_SIZE)
        vectors[batch] = encode(*_loaded(), list(inputs[batch])).pooler_output.cpu().numpy()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


@cache
def _loaded() -> tuple[Any, Any]:
    if not is_installed():
        raise Refusal(f"SigLIP {HOW_TO_GET_IT}.")
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModel.from_pretrained(MODEL, use_safetensors=True)
        processor = transformers.AutoProcessor.from_pretrained(MODEL)
    except OSError as error:
        raise Refusal(f"The model {MODEL} could not be loaded. {error}") from None
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return model.eval().requires_grad_(False).to(device), processor
