"""Times a sync, a search and changes to many pictures, as a collection grows.

    python -m benchmarks.collection_scale

It fills the installation in PICTURABLE_HOME, which must be empty. The pictures are tiny, the texts
are made of the general keywords, and PICTURABLE_SIGHT is off, so that this takes minutes. Only the
first 1,000 pictures are really synced. The others are copies of their rows and files.
"""

import io
import os
import random
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest import mock

os.environ["PICTURABLE_SIGHT"] = "off"

import benchmarks.loaded  # noqa: F401  # isort: skip
from django.core.management import call_command
from PIL import Image

from accounts import people
from accounts.models import Role
from benchmarks.large_study import repeat_rows
from corpus.models import Dataset, Item, ItemAnalysis, ItemWords, PhotoMetadata
from corpus.photos.comparison import stamps_in
from picturable.images import decoding
from picturable.systems.auto.keywords import general
from tagging.corrections import edits, results
from tagging.models import Correction, ItemTags, TagWords

NAME = "photos"
FIRST, SYNCED, SEARCHED = 1000, 20_000, 100_000
QUERIES = ("bridge", "animal", "dog water", "photograph", "xylophonist")
BULK_CHANGES, BULK_SIZE = 78, 2000
REPEATED = [Item, ItemAnalysis, ItemWords, PhotoMetadata, ItemTags, TagWords]


def fill(folder: Path) -> None:
    rng, words = random.Random(0), [keyword.names["en"] for keyword in general.keywords()]
    for number in range(FIRST):
        Image.frombytes("RGB", (4, 3), rng.randbytes(36)).resize((64, 48)).save(
            folder / f"p{number}.jpg"
        )
        text = "A photograph of a {} and a {} near the {}.".format(*rng.sample(words, 3))
        (folder / f"p{number}.txt").write_text(text)


def copy_files(folder: Path) -> None:
    """Gives each repeated row its own files, in a subfolder, and their stamps."""
    rows = list(PhotoMetadata.objects.select_related("item").order_by("pk")[FIRST:])
    for row in rows:
        part = row.item.external_id.rpartition("-")[2]
        (folder / part).mkdir(exist_ok=True)
        for name in row.stamps:
            shutil.copyfile(folder / name, folder / part / name)
        row.item.file_name = f"{part}/{row.item.file_name}"
        row.stamps = stamps_in(folder, [f"{part}/{name}" for name in row.stamps])
    PhotoMetadata.objects.bulk_update(rows, ["stamps"], 500)
    Item.objects.bulk_update([row.item for row in rows], ["file_name"], 500)


def command(*arguments: object) -> None:
    call_command(
        *map(str, arguments), "--dataset", NAME, stdout=io.StringIO(), stderr=io.StringIO()
    )


def seconds_of(action: Callable[[], object], times: int = 7) -> float:
    """Leaves out the check for migrations, which is part of a command's start."""
    durations = []
    with mock.patch("common.commands.migrate_if_needed"):
        for _ in range(times):
            started = time.perf_counter()
            action()
            durations.append(time.perf_counter() - started)
    return median(durations)


def list_files(folder: Path) -> list[tuple[int, float]]:
    found = []
    for entry in os.scandir(folder):
        found += (
            list_files(Path(entry))
            if entry.is_dir()
            else [(entry.stat().st_size, entry.stat().st_mtime)]
        )
    return found


def time_searches() -> list[float]:
    command("search", "dog")
    return [seconds_of(partial(command, "search", query)) for query in QUERIES]


def time_syncs(folder: Path) -> None:
    sync = partial(command, "sync", folder, "--write")
    with mock.patch.object(decoding, "opened", side_effect=AssertionError("A picture was read.")):
        sync()
        listing, unchanged = seconds_of(partial(list_files, folder)), seconds_of(sync)
    print(f"Listing {listing:.3f} s, syncing {unchanged:.3f} s: {unchanged / listing:.1f} times")
    (folder / "p0.txt").write_text("A heron.")
    print(f"Syncing after one edit: {seconds_of(sync, 1):.1f} s", flush=True)


def time_bulk_changes() -> None:
    dataset, author = Dataset.named(NAME), people.add_user("script", Role.ADMIN)
    last = results.tagged_items(dataset).values_list("item__position", flat=True)[BULK_SIZE - 1]
    rows = results.tagged_items(dataset).filter(item__position__lte=last)
    changes = (
        partial(edits.change_many, dataset, rows, Correction.Kind.ADD, f"tag {number}", author)
        for number in range(BULK_CHANGES)
    )
    durations = [seconds_of(change, 1) for change in changes]
    first, latest = median(durations[:3]), median(durations[-3:])
    print(f"Adding a tag: {first:.2f} s at first, then {latest:.2f} s: {latest / first:.1f} times")


def main(folder: Path) -> None:
    fill(folder)
    command("sync", folder, "--write")
    small = time_searches()
    repeat_rows(SYNCED // FIRST, REPEATED)
    copy_files(folder)
    time_syncs(folder)
    repeat_rows(SEARCHED // SYNCED, REPEATED)
    for query, before, after in zip(QUERIES, small, time_searches(), strict=True):
        print(
            f"“{query}”: {1000 * before:.0f} ms, {1000 * after:.0f} ms: {after / before:.1f} times"
        )
    time_bulk_changes()


if __name__ == "__main__":
    with TemporaryDirectory() as photos:
        main(Path(photos))
