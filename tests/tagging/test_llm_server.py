"""`llm` against a real server: that of the transformers library, with a small vision model."""

import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec

import pytest
import requests
from django.core.management import CommandError
from PIL import Image
from skimage import data

from benchmarks.installation import free_port, wait_for
from picturable.systems.rivals import chat
from tagging.models import LlmReply
from tests.helpers import command, require

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture
def server(monkeypatch):
    require(find_spec("fastapi"), "make install-extras")
    port = free_port()
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", "--device", "cpu"]

    def is_up():
        assert process.poll() is None
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health").ok

    options = ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*serve, *options]) as process:
        try:
            wait_for(is_up)
            monkeypatch.setenv(chat.URL_VARIABLE, f"http://127.0.0.1:{port}/v1")
            yield
        finally:
            process.terminate()


@pytest.mark.vision
def test_a_real_model_names_what_it_is_shown_and_its_prose_is_no_tag(
    db, server, tmp_path, monkeypatch
):
    """This server ignores the schema, and its model is too small to write JSON unaided."""
    replies, complete = [], chat.complete
    monkeypatch.setattr(
        chat, "complete", lambda request: replies.append(complete(request)) or replies[0]
    )
    # The server cuts a picture into tiles, and a wide strip makes the fewest.
    Image.fromarray(data.chelsea()[80:190]).save(tmp_path / "a.jpg")
    (tmp_path / "a.txt").write_text("A quiet afternoon.")
    settings = [f"model={MODEL}", "prompt=Name the animal in one word.", "max_tokens=8"]
    options = [word for setting in settings for word in ("--set", setting)]
    with pytest.raises(CommandError, match=r"(?i)no list of tags, but “cat"):
        command("tag", tmp_path / "a.jpg", "--text", tmp_path / "a.txt", "--system=llm", *options)
    assert replies[0].prompt_tokens > replies[0].completion_tokens > 0
    assert not LlmReply.objects.exists()
