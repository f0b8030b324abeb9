"""What differs between an upload of tags and an upload of pictures."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import Any, ClassVar, NamedTuple

from picturable.formats.answer_files import Entry
from picturable.text.keys import Key
from tagging.models import Illustration, Output, Run, Task

MAX_GUESSES_KEPT = 1000


class KnownItem(NamedTuple):
    pk: int
    split: str
    picture: str
    language: str


class UploadTask(ABC):
    """The parts of an upload that depend on its task.

    In every method, `known` is the dataset's items by their external ids.
    """

    has_pool: ClassVar[bool]

    def without_excluded(self, entry: Entry, excluded: Set[str]) -> Entry:
        return entry

    def problem_with(self, entry: Entry, known: Mapping[str, KnownItem]) -> str | None:
        return None

    @abstractmethod
    def distinct_guesses(self, entry: Entry, item: KnownItem) -> list[str]: ...

    @abstractmethod
    def answers(
        self, run: Run, entries: Sequence[Entry], known: Mapping[str, KnownItem]
    ) -> Sequence[Any]:
        """Returns unsaved rows. Making them takes seconds, and needs no lock."""


class TagUpload(UploadTask):
    has_pool = False

    def distinct_guesses(self, entry: Entry, item: KnownItem) -> list[str]:
        return list(Key(item.language).distinct(entry.guesses, MAX_GUESSES_KEPT).values())

    def answers(
        self, run: Run, entries: Sequence[Entry], known: Mapping[str, KnownItem]
    ) -> list[Output]:
        pairs = ((entry, known[entry.id]) for entry in entries)
        return [
            Output.of(run, item.pk, self.distinct_guesses(entry, item), Key(item.language))
            for entry, item in pairs
        ]


class PictureUpload(UploadTask):
    has_pool = True

    def without_excluded(self, entry: Entry, excluded: Set[str]) -> Entry:
        return entry._replace(guesses=[guess for guess in entry.guesses if guess not in excluded])

    def problem_with(self, entry: Entry, known: Mapping[str, KnownItem]) -> str | None:
        for guess in entry.guesses:
            if guess not in known or known[guess].split != known[entry.id].split:
                return f"“{guess[:80]}” is not a picture of this text's split."
        return None

    def distinct_guesses(self, entry: Entry, item: KnownItem) -> list[str]:
        return list(dict.fromkeys(entry.guesses))

    def answers(
        self, run: Run, entries: Sequence[Entry], known: Mapping[str, KnownItem]
    ) -> list[Illustration]:
        pool_sizes = Counter(item.split for item in known.values())
        illustrations = []
        for entry in entries:
            item = known[entry.id]
            chosen = [known[guess] for guess in self.distinct_guesses(entry, item)]
            ranks = (rank for rank, guess in enumerate(chosen, 1) if guess.picture == item.picture)
            illustrations.append(
                Illustration(
                    run=run,
                    item_id=item.pk,
                    pictures=[guess.pk for guess in chosen[:MAX_GUESSES_KEPT]],
                    rank=next(ranks, None),
                    pool=pool_sizes[item.split],
                )
            )
        return illustrations


UPLOAD_TASKS: dict[str, UploadTask] = {
    Task.TAGGING: TagUpload(),
    Task.ILLUSTRATION: PictureUpload(),
}
