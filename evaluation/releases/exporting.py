"""The files of a release. Nothing in them names a person, or describes a hidden item's picture."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from corpus.datasets.groups import group_field
from corpus.golds import secrecy
from corpus.golds.contents import Entry
from corpus.golds.versions import find_gold, marked_votes
from corpus.golds.vote_facts import vote_facts
from corpus.models import Dataset, Item, Split
from corpus.pictures import files as picture_files
from evaluation.leaderboard.board import chosen_series
from evaluation.scores import summaries as scoring
from evaluation.scores.jobs import wait_if_slow
from evaluation.scores.scopes import Choices, ScoreScope, find_scope
from evaluation.scores.series import Series
from picturable.errors import Refusal
from picturable.formats.releases import card, croissant, tables
from picturable.formats.releases.manifest import (
    MANIFEST,
    GoldFacts,
    JudgmentFacts,
    Manifest,
    RunFacts,
)
from picturable.formats.releases.study import Method, method_in
from picturable.measures.judged import coverage_of
from picturable.measures.tagging import Scoring
from picturable.text.keys import KEY_VERSION
from tagging.runs.tasks import TAGGING

Rows = Iterator[dict[str, Any]]
Files = Iterator[tuple[str, Iterable[bytes]]]

# These fields of a hidden item say nothing of what its picture shows.
ALWAYS_SHOWN = ("id", "title", "text", "image_offset", "language", "split", "license")


class ReleaseExport:
    """The choices decide the gold, the runs, the judgments and the card's table of scores."""

    def __init__(self, dataset: Dataset, choices: Choices, *, with_pictures: bool) -> None:
        self._dataset, self._gold = dataset, find_gold(dataset, choices.gold)
        hides = dataset.hides_test
        self._included = dataset.items_for(self._gold)
        is_included = (
            Q(item__in=self._included) if dataset.retirements else Q(item__is_excluded=False)
        )
        self._shown = is_included & (
            Q(item__split__in=secrecy.OPEN_SPLITS) if hides else secrecy.EVERYTHING
        )
        self._scope = self._scope_of_table(choices)
        self._series = chosen_series(self._scope, choices.rows) if self._scope else []
        self._judgment_sets = [
            judgments
            for judgments in (self._scope.judgment_sets if self._scope else ())
            if judgments.entries.filter(self._shown).exists()
        ]
        self._digests: dict[str, str] = {}
        if with_pictures:
            picture_files.check_stored(self._included, "display")
        self.manifest = self._manifest(with_pictures=with_pictures)

    def score_by_worker(self) -> None:
        """Spares a web process the scoring for the card."""
        if self._scope:
            wait_if_slow(self._scope, self._series, self._scope.headline)

    def files(self) -> Files:
        """Yields each file's path with its content, which must be read before the next file."""
        yield from self.data_files()
        licences = Counter(self._included.values_list("license", flat=True).iterator())
        stated = filter(None, licences)
        metadata = croissant.metadata(self.manifest, self._digests, stated, timezone.now().date())
        yield croissant.CROISSANT, [json.dumps(metadata, indent=1).encode()]
        summaries = scoring.summaries(self._scope, self._series) if self._scope else {}
        scores = {series.first.label: summary for series, summary in summaries.items()}
        findings = card.Findings(self._dataset.languages, licences, self._method(), scores)
        yield card.CARD, [card.card(self.manifest, findings).encode()]

    def data_files(self) -> Files:
        yield MANIFEST, [self.manifest.model_dump_json(indent=1).encode()]
        items, *others = tables.tables_of(self.manifest)
        for split, path in items.paths.items():
            yield path, self._parquet(path, items, self._items(split))
        rows = {"votes": self._votes, "runs": self._answers, "judgments": self._judgments}
        for table in others:
            [path] = table.paths.values()
            yield path, self._parquet(path, table, rows[table.name]())

    def summary(self) -> str:
        manifest = self.manifest
        gold = f"the gold {self._gold}" if manifest.gold else "no gold"
        runs = ", ".join(run.name for run in manifest.runs) or "none"
        lines = [
            f"The release has {sum(manifest.splits.values()):,} items and {gold}. Runs: {runs}."
        ]
        items = self._included
        if manifest.has_pictures and (count := items.filter(license="").count()):
            lines.append(f"{count:,} pictures state no licence. Check that you may publish them.")
        if not manifest.has_pictures and (count := items.filter(picture_url="").count()):
            lines.append(f"{count:,} pictures have no known address, so nobody can fetch them.")
        uncredited = secrecy.hidden_items(self._dataset).exclude(credit="")
        if manifest.has_pictures and (count := uncredited.count()):
            lines.append(
                f"{count:,} hidden pictures lack their credit, which could give the gold away. "
                "If their licence asks for one, release no pictures."
            )
        return "\n".join(lines)

    def _scope_of_table(self, choices: Choices) -> ScoreScope | None:
        """Returns None if none of the gold may be shown."""
        if self._gold is None or not self._gold.entries.filter(self._shown).exists():
            return None
        scope = find_scope(self._dataset, choices._replace(task=None, gold=str(self._gold)))
        if not self._dataset.hides_test or scope.split in secrecy.OPEN_SPLITS:
            return scope
        if choices.split:
            raise Refusal("The test gold is hidden, so a release has scores for train or dev.")
        shown = next(name for name in scope.splits if name in secrecy.OPEN_SPLITS)
        return find_scope(self._dataset, scope.choices._replace(split=shown))

    def _manifest(self, *, with_pictures: bool) -> Manifest:
        sizes = dict(self._included.order_by().values_list("split").annotate(Count("pk")))
        if not sizes:
            raise Refusal(f"{self._dataset} has no items.")
        scope = self._scope
        rules = scope.scoring if scope else Scoring()
        measures = [
            shown
            for name in (scope.main_measures if scope else ())
            for shown in (name, coverage_of(name))
            if shown and (self._judgment_sets or not coverage_of(name))
        ]
        return Manifest(
            dataset=self._dataset.name,
            version=version("picturable"),
            splits={
                split or tables.NO_SPLIT: sizes[split]
                for split in (*Split.values, "")
                if split in sizes
            },
            has_pictures=with_pictures,
            has_hidden_items=secrecy.hidden_items(self._dataset).exists(),
            gold=self._gold_facts() if scope else None,
            runs=list(map(_facts_of, self._series)),
            judgments=[
                JudgmentFacts.model_validate(one, from_attributes=True)
                for one in self._judgment_sets
            ],
            split=scope.split if scope else "all",
            key=KEY_VERSION,
            match=rules.match,
            averaging=rules.averaging,
            mark=scope.mark if scope else "",
            measures=measures,
        )

    def _parquet(self, path: str, table: tables.Table, rows: Rows) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for part in tables.parquet_parts(table, rows):
            digest.update(part)
            yield part
        self._digests[path] = digest.hexdigest()

    def _items(self, split: str) -> Rows:
        items = self._included.filter(split="" if split == tables.NO_SPLIT else split)
        for item in items.select_related("picture").iterator(200):
            own = {
                "id": item.external_id,
                "image": item.picture_url,
                "group": group_field(item.extra),
            }
            row = {name: own.get(name, getattr(item, name, None)) for name in tables.ITEM_COLUMNS}
            if secrecy.is_hidden(item, self._dataset):
                row = {name: row[name] if name in ALWAYS_SHOWN else "" for name in row}
            yield row | {"image": _picture_of(item)} if self.manifest.has_pictures else row

    def _gold_facts(self) -> GoldFacts:
        facts = GoldFacts.model_validate(self._gold, from_attributes=True)
        if self._dataset.hides_test:
            # The synonyms are tags of pictures, some of which may be hidden.
            facts.protocol.pop("synonyms", None)
        return facts

    def _votes(self) -> Rows:
        assert self._gold is not None
        entries = self._dataset.in_order(self._gold.entries.filter(self._shown))
        numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers) + 1)
        for item, votes, voters in entries.values_list(
            "item__external_id", "votes", "voters"
        ).iterator():
            for place, picks in enumerate(marked_votes(votes, voters)):
                voter = voters[place] if voters else None
                spans = voter["spans"] if voter else [(None, None)] * len(picks)
                yield {
                    "id": item,
                    "voter": f"{tables.VOTER_PREFIX}{numbers[voter['id']]}" if voter else None,
                    "tags": [pick.text for pick in picks],
                    "raw_tags": (voter or {}).get("raw", votes[place]),
                    "marks": [pick.mark for pick in picks],
                    "starts": [-1 if start is None else start for start, _ in spans],
                    "ends": [-1 if end is None else end for _, end in spans],
                }

    def _answers(self) -> Rows:
        for series, facts in zip(self._series, self.manifest.runs, strict=True):
            for run, seed in zip(series.runs, facts.seeds, strict=True):
                for item, tags in TAGGING.guesses(run):
                    yield {"name": facts.name, "seed": seed, "id": item, "tags": tags}

    def _judgments(self) -> Rows:
        for judged in self._judgment_sets:
            entries = judged.entries.filter(self._shown).order_by("item__position")
            for item, judgments in entries.values_list("item__external_id", "judgments"):
                for tag, right, wrong in judgments:
                    yield {
                        "campaign": judged.name,
                        "id": item,
                        "tag": tag,
                        "right": right,
                        "wrong": wrong,
                    }

    def _method(self) -> Method | None:
        """A gold that recorded no figures when it was made has its votes counted now."""
        if self._gold is None or self._scope is None:
            return None
        if recorded := method_in(self._gold.protocol):
            return recorded
        rows = self._gold.entries.filter(self._shown).values_list("item", "votes", "voters")
        votes = vote_facts(map(Entry._make, rows.order_by("item").iterator()))
        return method_in(self._gold.protocol | {"votes": votes}) or Method(votes=votes)


def _facts_of(series: Series) -> RunFacts:
    run = series.first
    return RunFacts(
        name=run.label,
        system=run.system,
        seeds=[seed.parameters.get("seed", 0) for seed in series.runs],
        parameters=run.parameters,
        setup={kind: source["name"] for kind, source in run.knowledge.items()}
        | ({"strict": True} if run.is_strict else {}),
        training=run.get_training_display(),
        version=run.version,
        plugin_version=run.plugin_version,
    )


def _picture_of(item: Item) -> dict[str, Any]:
    """The display rendition has no metadata, which could name a person or give a caption away."""
    with picture_files.open_rendition(item.picture, "display") as file:
        return {"bytes": file.read(), "path": None}
