"""A leaderboard laid out for its page."""

from collections.abc import Iterator
from typing import NamedTuple

from evaluation.leaderboard.board import Leaderboard, Row
from evaluation.leaderboard.layouts import layout_of
from evaluation.scores.comparisons import PairTest
from picturable.measures.summaries import FEW_UNITS


class Cell(NamedTuple):
    score: float
    low: float
    high: float
    size: int
    deviation: float | None = None
    coverage: float | None = None
    """For judged precision, the share of the tags that were judged."""
    is_top: bool = False
    is_sorted: bool = False

    @property
    def rests_on_few(self) -> bool:
        return self.size < FEW_UNITS


class ScoreTable(NamedTuple):
    title: str
    groups: dict[str, dict[str, str]]
    rows: list[tuple[Row, list[Cell | None]]]


class Standing(NamedTuple):
    row: Row
    cell: Cell
    drawn: list[float]
    """The score and its interval's ends, as percentages of the chart's width."""
    others: list[Cell | None]
    ahead_of: str


def tables(board: Leaderboard) -> list[ScoreTable]:
    """Returns the board's tables. The table with the measure that it is sorted by comes first."""
    top = {
        name: max(row.scores.get(name, 0) for row in board.rows) for name in board.scope.measures
    }

    def cell(row: Row, name: str) -> Cell | None:
        is_top = row.run is not None and 0 < top[name] == row.scores.get(name)
        found = cell_of(row, name)
        return found and found._replace(is_top=is_top, is_sorted=name == board.sorted_by)

    score_tables: list[ScoreTable] = []
    for title, all_groups in layout_of(board.scope).tables.items():
        applying = board.rows[0].scores.keys()
        groups = {heading: group for heading, group in all_groups.items() if applying & group}
        names = [name for group in groups.values() for name in group]
        rows = [(row, [cell(row, name) for name in names]) for row in board.rows + board.references]
        table = ScoreTable(title, groups, [(row, cells) for row, cells in rows if any(cells)])
        if groups:
            score_tables.insert(0 if board.sorted_by in names else len(score_tables), table)
    return score_tables


def standings(board: Leaderboard) -> Iterator[Standing]:
    cells = [(row, cell_of(row, board.sorted_by)) for row in board.rows + board.references]
    # Only systems set the scale, because a reference row far above them would squeeze their
    # intervals out of sight.
    widest = max((cell.high for row, cell in cells if cell and row.run), default=0) * 1.05 or 1
    for row, cell in cells:
        if cell:
            drawn = [round(100 * value / widest, 1) for value in (cell.score, cell.low, cell.high)]
            others = [cell_of(row, name) for name in other_measures(board)]
            drawn = drawn if drawn[0] <= 100 else []
            yield Standing(row, cell, drawn, others, board.places_behind(row))


def other_measures(board: Leaderboard) -> list[str]:
    return [name for name in board.scope.main_measures if name != board.sorted_by]


def grid(board: Leaderboard) -> list[tuple[Row, list[tuple[Row, PairTest | None, bool]]]]:
    """Returns, for every pair of rows, the test and whether the first row's system is ahead."""
    score = {row.name: row.scores.get(board.sorted_by, 0) for row in board.rows}
    return [
        (
            row,
            [
                (other, board.test(row, other), score[row.name] > score[other.name])
                for other in board.rows
            ],
        )
        for row in board.rows
    ]


def cell_of(row: Row, measure: str) -> Cell | None:
    if measure not in row.scores:
        return None
    low, high = row.summary["intervals"][measure]
    is_judged = measure.startswith("judged_p@")
    coverage = row.scores[measure.replace("_p@", "_coverage@")] if is_judged else None
    size, deviation = row.summary["sizes"][measure], row.deviations.get(measure)
    return Cell(row.scores[measure], low, high, size, deviation, coverage)
