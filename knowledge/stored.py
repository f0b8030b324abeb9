"""Choosing, opening and deleting the knowledge that has been added."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import RestrictedError

from common import locks, storage
from jobs import usage
from jobs.models import Job
from knowledge.flickr_cache import LiveFlickr
from knowledge.models import Knowledge
from picturable import names
from picturable.errors import Conflict
from picturable.text.analysis import Analysis, Span
from picturable.text.indexes.frequencies import DocumentCounts
from picturable.text.indexes.related_tags import TagAssociations
from picturable.text.indexes.vocabulary import Vocabulary
from picturable.text.keys import Key
from picturable.text.languages import ENGLISH
from picturable.text.phrases import noun_phrases

if TYPE_CHECKING:
    from picturable.systems.base import KnowledgeSource
    from picturable.systems.tag_filter import TagFilter

STARTER = "starter"


def open_knowledge(knowledge: Knowledge, checkpoint: Callable[[], None] = lambda: None) -> Any:
    """Opens the knowledge as the index of its kind, from `picturable.text.indexes`."""
    if knowledge.is_flickr:
        return LiveFlickr(checkpoint)
    return _load(knowledge, knowledge.ready_at)


@lru_cache(maxsize=len(Knowledge.Kind))
def _load(knowledge: Knowledge, ready_at: datetime) -> Any:
    """Loads built knowledge once for all the steps that a process runs.

    The imports are local because NumPy and SciPy are slow to import.
    """
    from picturable.systems import key_1

    kind, folder = knowledge.kind, storage.local_copy(knowledge.folder, ready_at.timestamp())
    if knowledge.key_version == 1 and kind in key_1.STEMMED_KINDS:
        return key_1.open_knowledge(kind, folder)
    if kind == Knowledge.Kind.CONCEPTS:
        from picturable.text.indexes.concepts import Concepts

        return Concepts(folder)
    if kind == Knowledge.Kind.PHRASES:
        from picturable.text.indexes.lexicon import Lexicon

        return Lexicon.load(folder)
    if kind == Knowledge.Kind.FREQUENCIES:
        return DocumentCounts.load(folder, Key(knowledge.language))
    if kind == Knowledge.Kind.VOCABULARY:
        return Vocabulary.load(folder, knowledge.language)
    return TagAssociations.load(folder)


def source_for_systems(
    knowledge: Knowledge, checkpoint: Callable[[], None] = lambda: None
) -> "KnowledgeSource":
    from picturable.systems.base import KnowledgeSource

    return KnowledgeSource(
        knowledge.pk, partial(open_knowledge, knowledge, checkpoint), knowledge.language
    )


def phrase_finder(knowledge: Knowledge | None) -> Callable[[Analysis], list[Span]]:
    """A lexicon serves the texts of its own language, and the others get their noun phrases."""

    def find(text: Analysis) -> list[Span]:
        if knowledge is None or knowledge.language != text.language:
            return noun_phrases(text)
        return list(open_knowledge(knowledge).find(text))

    return find


def choose(chosen: Mapping[str, str], language: str = ENGLISH) -> dict[str, Knowledge]:
    """Returns the source to use for each kind of knowledge, by default the language's newest.

    `chosen` may map a kind to a source's id, or to "starter". Kinds that use their starter source
    are left out of the result.
    """
    for kind in chosen.keys() - Knowledge.Kind.values:
        raise names.not_found("kind of knowledge", kind, Knowledge.Kind.values)
    sources = {}
    for kind in Knowledge.Kind.values:
        ready, default = Knowledge.ready(kind), Knowledge.default(kind, language)
        options = {str(knowledge.pk): knowledge for knowledge in ready} | {STARTER: None}
        choice = chosen.get(kind, str(default.pk) if default else STARTER)
        if choice not in options:
            raise names.not_found(f"source of {kind}", choice, options)
        if source := options[choice]:
            sources[kind] = source
    return sources


def find_vocabulary(reference: str) -> Knowledge:
    """Finds an added vocabulary by its number, or the newest one of that name."""
    ready = list(Knowledge.ready(Knowledge.Kind.VOCABULARY))
    for vocabulary in ready:
        if reference in (str(vocabulary.pk), vocabulary.name):
            return vocabulary
    raise names.not_found("vocabulary", reference, (vocabulary.name for vocabulary in ready))


def tag_filter_of(
    vocabulary: Knowledge | None, *, is_strict: bool = False, blocked: Iterable[str] = ()
) -> "TagFilter":
    from picturable.systems.tag_filter import TagFilter

    terms = open_knowledge(vocabulary) if vocabulary else None
    return TagFilter(terms, is_strict, frozenset(blocked))


def discard_uploads(knowledge: Knowledge) -> None:
    for source in knowledge.sources:
        if "upload" in source:
            default_storage.delete(source["upload"])


@locks.stored_files_in_request()
def delete(knowledge: Knowledge) -> None:
    build = Job.objects.filter(pk=knowledge.job_id or 0)
    try:
        with transaction.atomic():
            row = Knowledge.objects.filter(pk=knowledge.pk)
            row.select_for_update().first()
            jobs = [*build.under_way(), *usage.jobs_using(knowledge.job_subject)]
            usage.refuse_if_any(jobs, knowledge)
            row.delete()
            # One job may build several kinds from the same uploads.
            has_siblings = Knowledge.objects.filter(job__in=build).exists()
            if not has_siblings:
                build.delete()
    except RestrictedError:
        raise Conflict(
            f"A campaign or a dataset's suggestions use {knowledge}, so it stays."
        ) from None
    if not has_siblings:
        discard_uploads(knowledge)
    storage.delete_folder(knowledge.folder)
