"""A model's vision and text towers, each of which is downloaded when it is first needed."""

import json
import shutil
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from picturable.errors import NoModel
from picturable.files import build_folder_once, cache_folder
from picturable.images.siglip.downloads import download
from picturable.images.siglip.models import TOKENIZER, Model

# Raise this when a graph changes, so that no vector of the earlier graph is used.
VERSION = 1
# Without a network, each picture of a folder would otherwise wait for its own failure.
SECONDS_BEFORE_RETRYING = 120
GRAPH, POSITIONS, TOKENS = "graph.onnx", "positions.npy", "tokens.npy"

Side = Literal["vision", "text"]

waits_for_downloads = True
"""A web process turns this off, and answers from the text while a thread downloads."""

_failures: dict[Path, tuple[float, str]] = {}
_downloaders: dict[Path, threading.Thread] = {}


class Tower(NamedTuple):
    session: Any
    positions: NDArray[np.float32]
    folder: Path


@cache
def tower_of(model: Model, side: Side) -> Tower:
    import onnxruntime

    folder = cache_folder("siglip") / f"{model.revision[:12]}-{side}-{VERSION}"
    if not folder.exists():
        _fetch(model, side, folder)
    options = onnxruntime.SessionOptions()
    # Folders and jobs already have a process for each core.
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(folder / GRAPH, options)
        return Tower(session, np.load(folder / POSITIONS), folder)
    # The errors of ONNX Runtime have no base class of their own.
    except Exception as error:
        raise NoModel(f"The model in {folder} is damaged. Delete that folder.") from error


def is_downloading() -> bool:
    return any(thread.is_alive() for thread in _downloaders.values())


def _fetch(model: Model, side: Side, folder: Path) -> None:
    def build() -> None:
        try:
            build_folder_once(folder, lambda draft: _convert(model, side, draft))
        except (NoModel, OSError) as error:
            cause = f"The model {model.repository} could not be stored: {error}."
            _failures[folder] = (
                time.monotonic(),
                cause if isinstance(error, OSError) else str(error),
            )

    if not _recent_failure(folder):
        if waits_for_downloads:
            build()
        elif not (folder in _downloaders and _downloaders[folder].is_alive()):
            _downloaders[folder] = threading.Thread(target=build, daemon=True)
            _downloaders[folder].start()
    if not folder.exists():
        megabytes = sum(part.end - part.start for part in (model.vision, model.text)) // 10**6
        under_way = f"The model that sees pictures is being downloaded (up to {megabytes:,} MB)."
        raise NoModel(_recent_failure(folder) or under_way)


def _recent_failure(folder: Path) -> str:
    failed_at, cause = _failures.get(folder, (0, ""))
    return cause if time.monotonic() - failed_at < SECONDS_BEFORE_RETRYING else ""


def _convert(model: Model, side: Side, draft: Path) -> None:
    """The downloads lie outside the draft, so that they outlast an interruption."""
    import onnx

    from picturable.images.siglip import graphs

    downloads = cache_folder("siglip", f"{model.revision[:12]}-{side}-downloads")
    parts = {"header": model.header, side: getattr(model, side)}
    for name, part in (parts | ({TOKENIZER: model.tokenizer} if side == "text" else {})).items():
        download(model.repository, model.revision, part, downloads / name)
    weights = _tensors(downloads / "header", downloads / side, parts[side].start, f"{side}_model.")
    np.save(draft / POSITIONS, weights["embeddings.position_embedding.weight"])
    if side == "text":
        np.save(draft / TOKENS, weights["embeddings.token_embedding.weight"].astype(np.float16))
        shutil.copy(downloads / TOKENIZER, draft)
    build = graphs.text_graph if side == "text" else graphs.vision_graph
    onnx.save(build(weights), draft / GRAPH)
    with suppress(OSError):
        shutil.rmtree(downloads)


def _tensors(header: Path, data: Path, start: int, prefix: str) -> dict[str, NDArray[np.float32]]:
    """Reads the tensors of a safetensors file from the range of it that begins at `start`."""
    content, numbers = header.read_bytes(), np.memmap(data, np.float32, "r")
    tensors = {}
    # The header's first eight bytes give its length, and offsets count from its end.
    for name, tensor in json.loads(content[8:]).items():
        if name.startswith(prefix):
            first, end = ((len(content) + offset - start) // 4 for offset in tensor["data_offsets"])
            tensors[name.removeprefix(prefix)] = np.asarray(numbers[first:end]).reshape(
                tensor["shape"]
            )
    return tensors
