"""Sets Django up, and loads a dataset from PICTURABLE_HOME in the form that systems take."""

import os
from collections.abc import Collection, Iterator
from functools import partial

os.environ["DJANGO_SETTINGS_MODULE"] = "picturable.settings"

import django

django.setup()

from corpus.golds.versions import CAPTIONS, require_gold
from corpus.models import Dataset
from corpus.pictures import files as picture_files
from corpus.pictures.features import features_of
from knowledge import stored as stored_knowledge
from picturable.images.features import Feature
from picturable.systems.base import Document, Example, Setup, Training
from picturable.text.profiles import Profile


def examples(dataset: str, split: str, kinds: Collection[Feature] = ()) -> Iterator[Example]:
    items = Dataset.named(dataset).items.filter(split=split).select_related("analysis")
    votes = dict(
        require_gold(Dataset.named(dataset), CAPTIONS).entries.values_list("item", "votes")
    )
    for item in items.iterator():
        picture = partial(picture_files.load, item.picture)
        stored = features_of([item.picture_id], kinds)[item.picture_id]
        title, text = item.analysis.title, item.analysis.text
        document = Document(title, text, item.image_offset, picture, stored_features=stored)
        yield Example(document, item.analysis.caption, votes.get(item.pk, []))


def training(dataset: str, kinds: Collection[Feature] = ()) -> Training:
    return Training(partial(examples, dataset, "train", kinds), items="train", gold="")


def fresh_setup(profile: Profile = Profile.CONTENT_WORDS) -> Setup:
    """Returns a setup with the newest knowledge and an empty store, so that nothing is reused."""
    sources = {
        kind: stored_knowledge.source_for_systems(knowledge)
        for kind, knowledge in stored_knowledge.choose({}).items()
    }
    return Setup(profile, sources)
