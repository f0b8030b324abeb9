"""The rows of a leaderboard, scored on one scope, and tested against the others."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from corpus.models import Dataset
from evaluation.leaderboard.wording import REFERENCE_NAMES
from evaluation.scores import comparisons
from evaluation.scores import summaries as scoring
from evaluation.scores.jobs import wait_if_slow
from evaluation.scores.scopes import Choices, ScoreScope, find_scope
from evaluation.scores.series import Series, differing_settings
from evaluation.scores.summaries import Summary
from picturable import names
from picturable.errors import NotFound
from picturable.measures import illustration as illustration_measures
from picturable.measures.significance import PairTest
from picturable.measures.summaries import FEW_UNITS, Figure
from tagging.models import Run, Task


@dataclass(frozen=True)
class Row:
    name: str
    summary: Summary
    series: Series | None = None
    """The series is None for a reference row, which is not tested."""
    place: int | None = None
    """Only a system that has the measure that the board is sorted by has a place."""
    settings: str = ""
    """How the row differs from the other rows of its system."""

    @property
    def run(self) -> Run | None:
        return self.series.first if self.series else None

    @property
    def title(self) -> str:
        """The name that people read."""
        return self.name if self.series else REFERENCE_NAMES[self.name]

    @property
    def seeds(self) -> str:
        """Says how many seeds are behind the row, or is empty if it was run with one."""
        if self.series is None or self.series.first.seed_count == 1:
            return ""
        done, wanted = len(self.series.runs), self.series.first.seed_count
        return f"{done} seeds" if done == wanted else f"{done} of {wanted} seeds"

    def figure(self, measure: str) -> Figure | None:
        return Figure.of(self.summary, measure)

    @property
    def scores(self) -> dict[str, float]:
        return self.summary["scores"]

    @property
    def coverage(self) -> str:
        """Says how many items a run answered, or is empty if it answered them all."""
        answered, items = (round(self.summary["totals"][name]) for name in ("attempted", "items"))
        return f"answers only {answered:,} of {items:,}" if self.run and answered < items else ""


@dataclass(frozen=True)
class Leaderboard:
    scope: ScoreScope
    sorted_by: str
    rows: list[Row]
    references: list[Row]
    tests: dict[frozenset[Series], PairTest]
    """The significance tests on the measure that the board is sorted by."""

    @property
    def test_name(self) -> str:
        tested = [row.series for row in self.rows if row.series and self.sorted_by in row.scores]
        return comparisons.test_name(self.sorted_by, tested)

    @property
    def ranked(self) -> list[Row]:
        """The rows that have a place, the best first."""
        return sorted((row for row in self.rows if row.place), key=lambda row: row.place or 0)

    @property
    def measures_in_view(self) -> list[str]:
        return list(dict.fromkeys([self.sorted_by, *self.scope.main_measures]))

    @property
    def rests_on_few(self) -> bool:
        """Many words, if top K is averaged by word, may still come from few pictures."""
        return any(
            min(row.summary["sizes"][self.sorted_by], row.summary["totals"]["items"]) < FEW_UNITS
            for row in self.ranked
        )

    def is_best(self, row: Row, measure: str) -> bool:
        top = max(system.scores.get(measure, 0) for system in self.rows)
        return row.run is not None and 0 < top == row.scores.get(measure)

    def rows_with(self, measures: Sequence[str]) -> list[Row]:
        """The rows of a table: every system, and the references that have one of the measures."""
        return self.rows + [row for row in self.references if row.scores.keys() & measures]

    def test(self, one: Row, other: Row) -> PairTest | None:
        if one.series is None or other.series is None:
            return None
        return self.tests.get(frozenset({one.series, other.series}))

    def behind(self, row: Row) -> list[Row]:
        """Returns the rows that `row` is significantly ahead of."""
        return [
            other
            for other in self.rows
            if (test := self.test(row, other))
            and test.is_significant
            and row.scores[self.sorted_by] > other.scores[self.sorted_by]
        ]

    def caveats(self) -> Iterator[str]:
        """Yields what a table that stands alone must say."""
        if self.scope.gold and self.scope.gold.sampled:
            yield f"Not a random sample: it takes first the items {self.scope.gold.sampled}."
        for row in self.rows:
            if row.coverage:
                yield f"{row.name} {row.coverage} items, and the rest count against it."
        if any(row.summary["deviations"] for row in self.rows):
            yield "A row of several seeds has their mean ± their standard deviation."
        if any(judgments.is_model_labelled for judgments in self.scope.judgment_sets):
            yield "The judgments are model-labelled."

    def places_behind(self, row: Row) -> str:
        """Returns the places that `row` is significantly ahead of, as in "2, 4-6"."""
        places = sorted({other.place for other in self.behind(row) if other.place})
        stretches = groupby(enumerate(places), lambda pair: pair[1] - pair[0])
        spans = [[place for _, place in stretch] for _, stretch in stretches]
        return ", ".join(
            f"{span[0]}–{span[-1]}" if len(span) > 1 else f"{span[0]}" for span in spans
        )


def build(scope: ScoreScope, sort: str | None = None, only: Sequence[str] = ()) -> Leaderboard:
    """Builds a scope's leaderboard. With `only`, the rows are those names, in that order."""
    sorted_by = sort or scope.headline
    if sorted_by not in scope.measures:
        raise names.not_found("measure", sorted_by, scope.measures)
    entries = chosen_series(scope, only)
    summaries = scoring.summaries(scope, entries)
    # Rounding keeps the order of a sum's terms from breaking a tie.
    scores = {
        series: round(summary["scores"][sorted_by], 9)
        for series, summary in summaries.items()
        if sorted_by in summary["scores"]
    }
    places = {
        series: 1 + sum(other > score for other in scores.values())
        for series, score in scores.items()
    }
    if not only:
        entries.sort(key=lambda series: (places.get(series, math.inf), series.first.label))
    settings = differing_settings([series.first for series in entries])
    rows = [
        Row(
            series.first.label,
            summaries[series],
            series,
            places.get(series),
            settings[series.first],
        )
        for series in entries
    ]
    tests = comparisons.tests_between(scope, entries, sorted_by)
    return Leaderboard(scope, sorted_by, rows, _references(scope), tests)


def row_of(scope: ScoreScope, series: Series) -> Row:
    """The row as the leaderboard has it, without its comparison to the others."""
    return Row(series.first.label, scoring.summaries(scope, [series])[series], series)


def chosen_series(scope: ScoreScope, only: Sequence[str] = ()) -> list[Series]:
    by_name = {series.first.label: series for series in scope.newest_series()}
    for name in only:
        if name not in by_name:
            raise names.not_found("row", name, sorted(by_name))
    return [by_name[name] for name in dict.fromkeys(only or by_name)]


def build_by_worker(
    scope: ScoreScope, sort: str | None = None, only: Sequence[str] = ()
) -> Leaderboard:
    """The same as `build`, but a worker does any scoring that is too much for a web process."""
    wait_if_slow(scope, chosen_series(scope, only), sort or scope.headline, "references")
    return build(scope, sort, only)


def build_all(
    dataset: Dataset,
    choices: Choices,
    build: Callable[[ScoreScope, str | None, Sequence[str]], Leaderboard] = build,
) -> list[Leaderboard]:
    """Builds the leaderboard of the chosen task.

    If no task is named, this builds tagging's leaderboard, and illustration's if it has any rows.
    """
    if choices.task or choices.rows:
        return [build(find_scope(dataset, choices), choices.sort, choices.rows)]
    sorts_pictures = choices.sort in illustration_measures.MEASURES
    illustration = []
    with suppress(NotFound):
        scope = find_scope(dataset, Choices(Task.ILLUSTRATION, split=choices.split))
        if (board := build(scope, choices.sort if sorts_pictures else None, ())).rows:
            illustration = [board]
    if illustration and not choices.gold and not dataset.golds.exists():
        return illustration
    scope = find_scope(dataset, choices)
    return [build(scope, None if sorts_pictures else choices.sort, ()), *illustration]


def _references(scope: ScoreScope) -> list[Row]:
    return [Row(name, summary) for name, summary in scoring.reference_summaries(scope).items()]
