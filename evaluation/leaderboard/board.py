"""Each system's newest run, scored on one scope, and tested against the others."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from corpus.models import Dataset
from evaluation.scores import comparisons
from evaluation.scores import summaries as scoring
from evaluation.scores.scopes import ScoreScope, find_scope
from evaluation.scores.summaries import Summary
from picturable import names
from picturable.errors import NotFound
from picturable.measures import illustration as illustration_measures
from tagging.models import Run, Task


@dataclass(frozen=True)
class Row:
    name: str
    summary: Summary
    run: Run | None = None
    """The run is None for a reference row, which has no place and is not tested."""
    place: int | None = None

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
    tests: dict[frozenset[int], comparisons.PairTest]
    """The significance tests on the measure that the board is sorted by."""

    @property
    def test_name(self) -> str:
        return comparisons.test_name(self.sorted_by, len(self.rows))

    def test(self, one: Row, other: Row) -> comparisons.PairTest | None:
        if one.run is None or other.run is None:
            return None
        return self.tests.get(frozenset({one.run.pk, other.run.pk}))

    def behind(self, row: Row) -> list[Row]:
        """Returns the rows that `row` is significantly ahead of."""
        return [
            other
            for other in self.rows
            if (test := self.test(row, other))
            and test.is_significant
            and row.scores[self.sorted_by] > other.scores[self.sorted_by]
        ]

    def places_behind(self, row: Row) -> str:
        """Returns the places that `row` is significantly ahead of, as in "2, 4-6"."""
        places = sorted({other.place for other in self.behind(row) if other.place})
        stretches = groupby(enumerate(places), lambda pair: pair[1] - pair[0])
        spans = [[place for _, place in stretch] for _, stretch in stretches]
        return ", ".join(
            f"{span[0]}–{span[-1]}" if len(span) > 1 else f"{span[0]}" for span in spans
        )


def build(scope: ScoreScope, sort: str | None = None, only: Sequence[str] = ()) -> Leaderboard:
    """Builds a scope's leaderboard. With `only`, the rows are those systems, in that order."""
    sorted_by = sort or scope.headline
    if sorted_by not in scope.measures:
        raise names.not_found("measure", sorted_by, scope.measures)
    runs = [run for run in scope.newest_runs() if not only or run.system in only]
    if not runs:
        return Leaderboard(scope, sorted_by, [], _references(scope), {})
    summaries = scoring.summaries(scope, runs)
    # Rounding keeps the order of a sum's terms from breaking a tie.
    score = {run: round(summaries[run.pk]["scores"].get(sorted_by, 0), 9) for run in runs}
    place = {run: 1 + sum(score[other] > score[run] for other in runs) for run in runs}
    runs.sort(key=lambda run: (place[run], run.system))
    if only:
        runs.sort(key=lambda run: only.index(run.system))
    rows = [Row(run.system, summaries[run.pk], run, place[run]) for run in runs]
    applies = sorted_by in rows[0].scores
    tests = comparisons.tests_between(scope, runs, sorted_by) if applies else {}
    return Leaderboard(scope, sorted_by, rows, _references(scope), tests)


def build_all(
    dataset: Dataset,
    task: str | None = None,
    gold: str | None = None,
    split: str | None = None,
    averaging: str | None = None,
    sort: str | None = None,
    key: str | int | None = None,
) -> list[Leaderboard]:
    """Builds the leaderboard of `task`.

    If no task is named, this builds tagging's leaderboard, and illustration's if it has any rows.
    """
    if task:
        return [build(find_scope(dataset, task, gold, split, averaging, key), sort)]
    sorts_pictures = sort in illustration_measures.MEASURES
    illustration = []
    with suppress(NotFound):
        scope = find_scope(dataset, Task.ILLUSTRATION, split=split)
        if (board := build(scope, sort if sorts_pictures else None)).rows:
            illustration = [board]
    if illustration and not gold and not dataset.golds.exists():
        return illustration
    scope = find_scope(dataset, Task.TAGGING, gold, split, averaging, key)
    return [build(scope, None if sorts_pictures else sort), *illustration]


def _references(scope: ScoreScope) -> list[Row]:
    return [Row(name, summary) for name, summary in scoring.reference_summaries(scope).items()]
