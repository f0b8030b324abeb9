"""Vectors of English tags and texts, from a small sentence encoder."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picturable.batches import batched
from picturable.errors import NoModel

# The revision is fixed, because published scores depend on it.
MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS, TEXTS_PER_BATCH, MAX_CACHED = 64, 128, 50_000

_cached: dict[str, NDArray[np.float32]] = {}


def vectors_of(texts: Sequence[str]) -> NDArray[np.float32]:
    """Returns a unit vector for each text."""
    known = {text: vector for text in texts if (vector := _cached.get(text)) is not None}
    new = dict(_encoded([text for text in dict.fromkeys(texts) if text not in known]))
    if len(_cached) > MAX_CACHED:
        _cached.clear()
    _cached.update(new)
    known |= new
    return np.array([known[text] for text in texts])


def token_vectors(text: str, most: int) -> tuple[Any, NDArray[np.float32]]:
    """Returns the encoding of the text's first tokens, and each one's vector in its context."""
    tokenizer, session = _loaded(most)
    encoding = tokenizer.encode(text)
    return encoding, _states(session, [encoding.ids])[0]


def _states(session: Any, rows: list[list[int]]) -> NDArray[np.float32]:
    ids = np.array(rows, np.int64)
    inputs = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    return np.asarray(session.run(None, inputs)[0])


def _encoded(texts: list[str]) -> Iterable[tuple[str, NDArray[np.float32]]]:
    """Texts of one length share a batch, so that none needs padding."""
    tokenizer, session = _loaded(MAX_TOKENS)
    tokens = {text: tokenizer.encode(text).ids for text in texts}
    lengths = {text: len(ids) for text, ids in tokens.items()}
    for _, group in groupby(sorted(texts, key=lengths.__getitem__), lengths.__getitem__):
        for batch in batched(group, TEXTS_PER_BATCH):
            means = _states(session, [tokens[text] for text in batch]).mean(axis=1)
            yield from zip(batch, means / np.linalg.norm(means, axis=1)[:, None], strict=True)


@cache
def _loaded(most_tokens: int) -> tuple[Any, Any]:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    try:
        vocabulary, weights = (
            hf_hub_download(MODEL, name, revision=REVISION)
            for name in ("tokenizer.json", "onnx/model.onnx")
        )
    except OSError as error:
        raise NoModel(f"The model {MODEL} could not be downloaded. {error}") from None
    tokenizer = Tokenizer.from_file(vocabulary)
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return tokenizer, onnxruntime.InferenceSession(weights, options)
