"""Fetching a spaCy model from a stand-in for conda-forge."""

import asyncio
import hashlib
import io
import tarfile
import zipfile

import pyarrow
import pytest

from picturable.errors import Refusal
from picturable.text import spacy_models
from picturable.text.languages import LANGUAGES
from tests.servers import web_server

NAME = f"spacy-model-tiny-{spacy_models.VERSION}-{spacy_models.BUILD}"


def package():
    with tarfile.open(fileobj=(files := io.BytesIO()), mode="w") as archive:
        archive.addfile(
            tarfile.TarInfo(f"site-packages/tiny/tiny-{spacy_models.VERSION}/meta.json")
        )
    with zipfile.ZipFile(outer := io.BytesIO(), "w") as archive:
        archive.writestr(f"pkg-{NAME}.tar.zst", pyarrow.compress(files.getvalue(), "zstd", True))
    return outer.getvalue()


def test_a_model_is_checked_and_fetched_once_even_in_a_notebooks_loop(tmp_path, monkeypatch):
    content = package()
    tiny = LANGUAGES["de"]._replace(model="tiny", sha256=hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(LANGUAGES, "de", tiny)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    replies = [(503, {}, ""), (200, {}, content[:-1]), (200, {}, content)]

    async def cell():
        return spacy_models.locate("de")

    with web_server({f"/{NAME}.conda": lambda request: replies.pop(0)}) as server:
        monkeypatch.setattr(spacy_models, "CHANNEL", server.url)
        for cause in ("503", "pinned SHA-256"):
            with pytest.raises(Refusal, match=cause):
                spacy_models.locate("de")
        assert (asyncio.run(cell()) / "meta.json").exists()
        assert spacy_models.locate("de").is_dir()
