"""SigLIP (Zhai et al. 2023) on ONNX Runtime: pictures and texts as unit vectors of one space."""

import os
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picturable.errors import NoModel
from picturable.images.siglip import towers
from picturable.images.siglip.models import SIGLIP, TOKENIZER, Model
from picturable.images.siglip.stored_vectors import stored_vector

SWITCH = "PICTURABLE_SIGHT"
IS_OFF = f"needs sight, which {SWITCH}=off has turned off"
DIMENSIONS = 768
PATCH_PIXELS, TRAINED_PIXELS = 16, 224
# SigLIP was trained on texts padded to this length, and shorter padding gives different vectors.
TEXT_LENGTH_TOKENS = 64

Vectors = NDArray[np.float32]


def is_enabled() -> bool:
    return os.environ.get(SWITCH, "").casefold() != "off"


def load(model: Model) -> None:
    _tower(model, "vision")
    _tower(model, "text")


def picture_vector(picture: Image.Image, model: Model, pixels: int) -> Vectors:
    content = picture.convert("RGB").resize((pixels, pixels), model.resampling).tobytes()

    def compute() -> Vectors:
        side = pixels // PATCH_PIXELS
        grid = np.frombuffer(content, np.uint8).reshape(side, PATCH_PIXELS, side, PATCH_PIXELS, 3)
        patches = grid.transpose(0, 2, 4, 1, 3).reshape(1, side**2, -1).astype(np.float32)
        return _run(model, "vision", patches=patches / 127.5 - 1, positions=_positions(model, side))

    return stored_vector(f"{model.revision} {towers.VERSION} vision", content, compute)


def text_vectors(texts: Iterable[str], model: Model = SIGLIP) -> Vectors:
    vectors = [_text_vector(text.lower(), model) for text in texts]
    return np.array(vectors, np.float32).reshape(-1, DIMENSIONS)


@lru_cache(maxsize=10_000)
def _text_vector(text: str, model: Model) -> Vectors:
    encoder = f"{model.revision} {towers.VERSION} text"
    return stored_vector(encoder, text.encode(), partial(_encode, text, model))


def _encode(text: str, model: Model) -> Vectors:
    tokenizer, embeddings = _tokenizer(model)
    tokens = embeddings[tokenizer.encode(text).ids] + _tower(model, "text").positions
    return _run(model, "text", tokens=tokens[None])


def _run(model: Model, side: towers.Side, **inputs: Vectors) -> Vectors:
    vector: Vectors = _tower(model, side).session.run(None, inputs)[0].ravel()
    return vector / np.linalg.norm(vector)


def _tower(model: Model, side: towers.Side) -> towers.Tower:
    if not is_enabled():
        raise NoModel(f"This system {IS_OFF}.")
    return towers.tower_of(model, side)


@cache
def _positions(model: Model, side: int) -> Vectors:
    """Interpolates the positions' embeddings, so that a smaller picture needs fewer patches."""
    trained = TRAINED_PIXELS // PATCH_PIXELS
    grid = _tower(model, "vision").positions.reshape(trained, trained, DIMENSIONS)
    identity = Image.fromarray(np.eye(trained, dtype=np.float32))
    shares = np.asarray(identity.resize((trained, side), Image.Resampling.BICUBIC))
    resized: Vectors = np.einsum("ia,jb,abd->ijd", shares, shares, grid, optimize=True)
    return np.ascontiguousarray(resized.reshape(1, side**2, DIMENSIONS))


@cache
def _tokenizer(model: Model) -> tuple[Any, NDArray[np.float16]]:
    """Also returns the tokens' embeddings, of which only the rows that are used take memory."""
    from tokenizers import Tokenizer

    folder = _tower(model, "text").folder
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.enable_truncation(TEXT_LENGTH_TOKENS)
    tokenizer.enable_padding(length=TEXT_LENGTH_TOKENS, pad_id=model.padding)
    return tokenizer, np.load(folder / towers.TOKENS, mmap_mode="r")
