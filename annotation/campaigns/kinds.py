"""The kinds of campaign: people either give tags, or judge the tags of runs."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotation.campaigns import pools
from annotation.campaigns.instructions import JUDGING_INSTRUCTIONS
from annotation.campaigns.settings import TAG_RULES
from annotation.models import Campaign, Offer
from annotation.models.fields import CandidatesField
from annotation.work.spans import group_spans, locate
from corpus.analyses import phrases_of
from corpus.golds.contents import Contents, Entry, voter_with
from corpus.golds.defaults import choose_judgments, set_default_gold
from corpus.golds.judgments import make_judgment_set
from corpus.golds.versions import marked_votes, store_gold
from corpus.models import Gold, Item, JudgedItem, JudgmentSet
from corpus.tag_sources import RUNS, TAG_SOURCES
from picturable.errors import Refusal
from picturable.formats.tag_files.answer import JUDGES_MARKS, MAX_TAGS, RIGHT, WRONG, Pick
from picturable.measures import checks
from picturable.measures.judged import Judgment
from picturable.text.keys import Key

Frozen = Gold | JudgmentSet


class FrozenAnswers(NamedTuple):
    entries: Iterable[Entry]
    origin: Gold.Origin
    protocol: Mapping[str, Any]


class CampaignKind(ABC):
    """What differs between the kinds, for one campaign. `Campaign.kind` gives it."""

    name: ClassVar[str]
    verb: ClassVar[str]
    result: ClassVar[str]
    """What freezing makes, as the API names it."""
    freeze_label: ClassVar[str]
    default_label: ClassVar[str]
    default_settings: ClassVar[Mapping[str, Any]] = {}
    unused_settings: ClassVar[Sequence[str]] = ()
    gives_tags: ClassVar[bool]
    """Only then is there practice, and a gold with votes to count and merge."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign, self.dataset = campaign, campaign.dataset

    @property
    @abstractmethod
    def task(self) -> str:
        """A sentence on what people are asked to do, in their language."""

    @property
    @abstractmethod
    def source(self) -> str:
        """A sentence on where the words on offer come from."""

    @property
    @abstractmethod
    def has_marks(self) -> bool: ...

    @property
    def eligible_items(self) -> QuerySet[Item]:
        return self.dataset.items.all()

    @abstractmethod
    def run_ids(self, split: str) -> list[int]:
        """Returns the runs that the offers are made from."""

    @abstractmethod
    def offers(self, items: Sequence[Item], run_ids: Sequence[int] = ()) -> dict[Item, Offer]:
        """Returns unsaved offers. An item with nothing to offer may be left out."""

    @abstractmethod
    def imported_picks(self, tags: Sequence[Pick], task_id: int, item: Item) -> list[Pick]: ...

    @abstractmethod
    def passes_check(
        self, tags: Sequence[str], wrong_tags: Sequence[str], known_tags: Sequence[str], key: Key
    ) -> bool:
        """A judge's `tags` are those that they marked right."""

    @property
    @abstractmethod
    def versions(self) -> QuerySet[Any]:
        """The frozen versions of the campaign's name, oldest first."""

    @abstractmethod
    def store(self, contents: Contents, protocol: Mapping[str, Any]) -> Frozen: ...

    @abstractmethod
    def read(self, version: Any, items: Q) -> FrozenAnswers:
        """Returns what `store` was given, for some of the items."""

    @property
    @abstractmethod
    def default_version(self) -> Frozen | None:
        """The version that scores use when none is named, if it is one of `versions`."""

    @abstractmethod
    def set_default(self, version: Any) -> None:
        """With None, scores no longer use `default_version`."""

    @property
    @abstractmethod
    def displaces_nothing(self) -> bool:
        """Whether a first version can become the default without overriding anybody's choice."""

    @abstractmethod
    def default_note(self, version: Frozen) -> str:
        """A sentence on whether scores use the version."""


class Tagging(CampaignKind):
    name, verb, result = "tagging", "Tag", "gold"
    freeze_label, default_label = "Freeze as a gold", "Make it the default gold"
    gives_tags = True

    @property
    def task(self) -> str:
        count = self.campaign.min_tags
        if self.campaign.own_words:
            aim = _("Describe each picture with words or phrases, from its text or of your own.")
        else:
            aim = _("Pick the words or phrases of the text that describe each picture.")
        if self.campaign.allows_fewer:
            number = _("Give about %(count)s.")
        else:
            number = _("Give at least %(count)s.")
        return f"{aim} {number % {'count': count}}"

    @property
    def source(self) -> str:
        count = self.dataset.size - self.dataset.count(self.eligible_items)
        pictures = "picture that has" if count == 1 else "pictures that have"
        passed_over = f" It passes over {count:,} {pictures} no text." if count else ""
        return f"Its phrases come from {self.campaign.phrases_label}.{passed_over}"

    @property
    def eligible_items(self) -> QuerySet[Item]:
        items = self.dataset.items.all()
        return items if self.campaign.own_words else items.exclude(text="")

    @property
    def has_marks(self) -> bool:
        return self.campaign.asks_marks or "asks_marks" in self.campaign.earlier_rules

    def run_ids(self, split: str) -> list[int]:
        return []

    def offers(self, items: Sequence[Item], run_ids: Sequence[int] = ()) -> dict[Item, Offer]:
        phrases = phrases_of(items, self.campaign.phrases)
        grouped = {item: group_spans(item.analysis.text, phrases[item.pk]) for item in items}
        return {
            item: Offer(words=CandidatesField.pack(words), phrases=CandidatesField.pack(spans))
            for item, (words, spans) in grouped.items()
        }

    def imported_picks(self, tags: Sequence[Pick], task_id: int, item: Item) -> list[Pick]:
        if any(tag.mark in JUDGES_MARKS for tag in tags):
            raise Refusal("These tags are marked right or wrong, which is for a judging campaign.")
        picks = locate(item.text, tags, item.key)
        fewest = 0 if self.campaign.allows_fewer else 1
        if not fewest <= len(picks) <= MAX_TAGS:
            raise Refusal(
                f"An answer needs from {fewest} to {MAX_TAGS} tags, and this has {len(picks)}."
            )
        return picks

    def passes_check(
        self, tags: Sequence[str], wrong_tags: Sequence[str], known_tags: Sequence[str], key: Key
    ) -> bool:
        return checks.tags_pass(tags, known_tags, key, self.campaign.min_tags)

    @property
    def versions(self) -> QuerySet[Gold]:
        return self.dataset.golds.filter(name=self.campaign.name).order_by("pk")

    def store(self, contents: Contents, protocol: Mapping[str, Any]) -> Gold:
        name, sampled = self.campaign.name, self.campaign.sampled
        return store_gold(self.dataset, name, contents, sampled, protocol)

    def read(self, version: Gold, items: Q) -> FrozenAnswers:
        rows = version.entries.filter(items).order_by("item_id")
        entries = map(Entry._make, rows.values_list("item", "votes", "voters").iterator())
        return FrozenAnswers(entries, Gold.Origin(version.origin), version.protocol)

    @property
    def default_version(self) -> Gold | None:
        default = self.dataset.default_gold
        return default if default and default.name == self.campaign.name else None

    def set_default(self, version: Gold | None) -> None:
        if version:
            set_default_gold(version)
        else:
            self.dataset.default_gold = None
            self.dataset.save(update_fields=["default_gold"])

    @property
    def displaces_nothing(self) -> bool:
        default = self.dataset.default_gold
        frozen_before = self.dataset.golds.filter(origin__in=Gold.FROZEN).exists()
        return default is None or (default.origin in Gold.IMPORTED and not frozen_before)

    def default_note(self, version: Frozen) -> str:
        default = self.dataset.default_gold
        if default == version:
            return f"It is the default gold of {self.dataset}."
        if default is None:
            return f"{self.dataset} has no default gold."
        return f"The default gold of {self.dataset} stays {default}."


class Judging(CampaignKind):
    name, verb, result = "judging", "Judge", "judgments"
    freeze_label, default_label = "Freeze the judgments", "Count them in judged precision"
    default_settings = {"instructions": JUDGING_INSTRUCTIONS, "annotators_per_item": 3}
    unused_settings = (*TAG_RULES, "pass_mark", "phrases")
    gives_tags = False

    @property
    def task(self) -> str:
        return _("Mark each picture’s tags right or wrong.")

    @property
    def source(self) -> str:
        depth, runs = self.campaign.pool_depth, ", ".join(self.campaign.judges)
        return f"People judge the first {depth} tags of {runs}. Agreement is on those marked right."

    @property
    def has_marks(self) -> bool:
        return True

    def run_ids(self, split: str) -> list[int]:
        runs = pools.run_ids_of(self.dataset, self.campaign.judges, self.campaign.pool_depth)
        items = self.dataset.items.filter(split=split) if split else self.dataset.items.all()
        if not TAG_SOURCES[RUNS].tagged_by_all(items, runs).exists():
            among = f" of {split}" if split else ""
            raise Refusal(f"No item{among} was tagged by all of these runs.", field="judges")
        return runs

    def offers(self, items: Sequence[Item], run_ids: Sequence[int] = ()) -> dict[Item, Offer]:
        rankings = TAG_SOURCES[RUNS].rankings(list(run_ids), [item.pk for item in items])
        return {
            item: Offer(words=[], phrases=[], pool=pool)
            for item in items
            if (pool := pools.pooled(rankings[item.pk], self.campaign.pool_depth, item.key))
        }

    def imported_picks(self, tags: Sequence[Pick], task_id: int, item: Item) -> list[Pick]:
        return pools.marked(Offer.objects.get(task=task_id).pool, tags)

    def passes_check(
        self, tags: Sequence[str], wrong_tags: Sequence[str], known_tags: Sequence[str], key: Key
    ) -> bool:
        return checks.marks_pass(tags, wrong_tags, known_tags, key)

    @property
    def versions(self) -> QuerySet[JudgmentSet]:
        return self.dataset.judgment_sets.filter(name=self.campaign.name)

    def store(self, contents: Contents, protocol: Mapping[str, Any]) -> JudgmentSet:
        return make_judgment_set(
            self.dataset,
            self.campaign.name,
            {entry.item: _judgments_in(entry) for entry in contents},
            by_model=contents.origin == Gold.Origin.MODEL,
            judges={entry.item: _right_tags_by_judge(entry) for entry in contents},
        )

    def read(self, version: JudgmentSet, items: Q) -> FrozenAnswers:
        entries = map(_entry_of, version.entries.filter(items).order_by("item_id").iterator())
        origin = Gold.Origin.MODEL if version.is_model_labelled else Gold.Origin.PEOPLE
        return FrozenAnswers(entries, origin, {})

    @property
    def default_version(self) -> JudgmentSet | None:
        return self.versions.filter(is_chosen=True).first()

    def set_default(self, version: JudgmentSet | None) -> None:
        if version:
            choose_judgments(version)
        else:
            self.versions.update(is_chosen=False)

    @property
    def displaces_nothing(self) -> bool:
        return not self.dataset.judgment_sets.exists()

    def default_note(self, version: Frozen) -> str:
        if version == self.default_version:
            return f"They count in the judged precision of {self.dataset}."
        return f"They do not count in the judged precision of {self.dataset} until they are chosen."


def _judgments_in(entry: Entry) -> list[Judgment]:
    votes = marked_votes(entry.votes, entry.voters)
    marks = Counter((pick.text, pick.mark) for picks in votes for pick in picks)
    tags = sorted({tag for tag, _ in marks})
    return [Judgment(tag, marks[tag, RIGHT], marks[tag, WRONG]) for tag in tags]


def _right_tags_by_judge(entry: Entry) -> dict[str, list[str]]:
    votes = marked_votes(entry.votes, entry.voters)
    return {
        voter["id"]: [pick.text for pick in picks if pick.mark == RIGHT]
        for voter, picks in zip(entry.voters or (), votes, strict=True)
    }


def _entry_of(judged: JudgedItem) -> Entry:
    if judged.judges is None:
        return Entry(judged.item_id, [], None)
    tags = [tag for tag, _, _ in judged.judgments]
    voters = [
        voter_with(judge, [], [RIGHT if tag in right_tags else WRONG for tag in tags])
        for judge, right_tags in judged.judges.items()
    ]
    return Entry(judged.item_id, [tags] * len(voters), voters)
