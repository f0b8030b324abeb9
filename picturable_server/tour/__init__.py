"""The tour is example data that is loaded at the first start, so that no page is empty.

The photographs ship with scikit-image. A language model wrote the texts and captions in items.toml,
and made three passes of tags over them, which are marked as model-labelled wherever they show.
"""

import os
import tomllib
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings

from annotation.campaigns import actions as campaign_actions
from annotation.campaigns import freezing
from annotation.campaigns.preparation import start_campaign
from annotation.models import Campaign
from annotation.review import verdicts
from annotation.tag_files.importer import TagImporter
from corpus.ingest.jobs import import_path
from corpus.models import Dataset
from jobs import lifecycle
from jobs.foreground import Foreground
from picturable.formats.datasets.entries import Options
from picturable.formats.jsonl import json_lines
from picturable.formats.tag_files.answer import MODEL_PREFIX, Answer, Pick
from picturable.images import siglip
from picturable.systems.catalogue import FIRST_TO_COMPARE
from tagging.corrections import suggestions
from tagging.models import Suggester
from tagging.predict.example import FINISHED_CAMPAIGN, OPEN_CAMPAIGN, TOUR
from tagging.runs.jobs import start_run
from tagging.runs.plan import plan_runs

PICTURE_PLACEHOLDER = "[picture]\n"


def is_due() -> bool:
    """Whether to load the tour: on a new installation, or if an earlier load was interrupted.

    A tour that was deleted is not loaded again.
    """
    if _state_file().exists():
        return _state_file().read_text() == "loading"
    return not Dataset.objects.exists()


def load() -> None:
    """Call this in a process of its own, which it leaves without sight."""
    _state_file().write_text("loading")
    _clear_away_an_interrupted_load()
    items = tomllib.loads(files(__name__).joinpath("items.toml").read_text("utf-8"))["item"]
    with Foreground(processes=1, quiet=True) as foreground, TemporaryDirectory() as scratch:
        listing = Path(scratch, "tour.jsonl")
        listing.write_text("".join(json_lines(map(_row, items))), "utf-8")
        foreground.complete(import_path(listing, TOUR, Options()))
        dataset = Dataset.named(TOUR)

        finished = Campaign(name=FINISHED_CAMPAIGN, dataset=dataset, annotators_per_item=3)
        for campaign in (finished, Campaign(name=OPEN_CAMPAIGN, dataset=dataset)):
            foreground.complete(start_campaign(campaign, foreground=True))
        answers = [(item["id"], answer) for item in items for answer in _answers(item)]
        TagImporter(finished, answers).add(answers)
        verdicts.approve(finished.assignments.values_list("pk", flat=True), reviewer=None)
        freezing.freeze(finished)

        dataset.refresh_from_db()
        for run in plan_runs(dataset, FIRST_TO_COMPARE, dataset.default_gold):
            foreground.complete(start_run(run, foreground=True))
        # The first start must not wait for a download. The gallery asks for sight when it opens.
        os.environ[siglip.SWITCH] = "off"
        if job := suggestions.configure(Suggester(dataset=dataset), foreground=True):
            foreground.complete(job)
    _state_file().write_text("loaded")


def _state_file() -> Path:
    return Path(settings.HOME, "tour")


def _clear_away_an_interrupted_load() -> None:
    for dataset in Dataset.objects.filter(name=TOUR):
        for job in dataset.jobs.active():
            lifecycle.cancel(job.pk)
        for campaign in dataset.campaigns.filter(name__in=(FINISHED_CAMPAIGN, OPEN_CAMPAIGN)):
            campaign_actions.delete(campaign)


def _row(item: dict[str, Any]) -> dict[str, Any]:
    before, _, after = item["text"].partition(PICTURE_PLACEHOLDER)
    return {name: value for name, value in item.items() if name != "tags"} | {
        "image": str(files("skimage") / "data" / item["image"]),
        "text": before + after,
        "image_offset": len(before),
    }


def _answers(item: dict[str, Any]) -> list[Answer]:
    return [
        Answer(item["id"], f"{MODEL_PREFIX}pass-{number}", [Pick(tag) for tag in tags.split(", ")])
        for number, tags in enumerate(item["tags"], start=1)
    ]
