"""Sample data, and short ways to do what users do."""

import io
import json
import os
import random
import zipfile
from pathlib import Path

import psutil
import pytest
from django.core.management import call_command
from PIL import Image

from jobs.execution import run_next_step
from jobs.models import Job

SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.usefixtures("real_data")

TEXT = (
    "The steam engine crossed a stone bridge above the river. Trains from New York City stop at "
    "the station, and the train waits by the harbour.\nIt was winter, and snow covered the valley."
)
WORDS = ["engine", "bridge", "river", "station", "harbour"]


def require(found, what):
    """A test that lacks a program or data is skipped on a developer's machine, but fails in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")
    return found


def picture(seed=0, size=(64, 48), file_format="PNG", **options):
    image = Image.frombytes("RGB", (4, 3), random.Random(seed).randbytes(36)).resize(size)
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def row(number, **fields):
    return {
        "id": f"item-{number}",
        "image": f"images/{number}.png",
        "title": f"Railway journey {number}",
        "text": TEXT,
        "caption": "A locomotive crosses the bridge.",
        **fields,
    }


def write_source(folder, rows):
    """A listing of the rows, where a string is written as it is, with a picture for each."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for number in range(len(rows)):
        (folder / "images" / f"{number}.png").write_bytes(picture(number))
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    listing = folder / "items.jsonl"
    listing.write_text("\n".join(lines) + "\n", "utf-8")
    return listing


def zipped(folder, prefix=""):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path in sorted(folder.rglob("*.*")):
            archive.write(path, prefix + str(path.relative_to(folder)))
    file.name = "upload.zip"
    file.seek(0)
    return file


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


def json_command(*arguments):
    return json.loads(command(*arguments, "--format", "json"))


def exported(*arguments):
    return [json.loads(line) for line in command("export", *arguments).split("\n") if line]


def finish_jobs():
    """Does in this process what workers would."""
    for job in Job.objects.active().order_by("pk"):
        while run_next_step(job.pk):
            pass


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def spans(text, words):
    return [{"start": text.index(word), "end": text.index(word) + len(word)} for word in words]


def body(response):
    return response.getvalue().decode()


def board_rows(*options):
    """The leaderboard of the dataset `sample`, by system."""
    rows = json_command("leaderboard", "--dataset", "sample", *options)["rows"]
    return {entry["system"]: entry for entry in rows}


def board_scores(*options):
    return {system: entry["scores"] for system, entry in board_rows(*options).items()}
