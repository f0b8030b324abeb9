"""A leaderboard laid out for its page."""

from collections.abc import Iterator
from typing import NamedTuple

from evaluation.leaderboard.board import Leaderboard, Row
from evaluation.leaderboard.layouts import layout_of
from picturable.measures.significance import PairTest
from picturable.measures.summaries import Figure


class Cell(NamedTuple):
    figure: Figure | None
    is_top: bool
    is_sorted: bool


class ScoreTable(NamedTuple):
    title: str
    groups: dict[str, dict[str, str]]
    rows: list[tuple[Row, list[Cell]]]


class Standing(NamedTuple):
    row: Row
    figure: Figure | None
    drawn: list[float]
    """The score and its interval's ends, as percentages of the chart's width."""
    others: list[Figure | None]
    group: str
    """The name of the first of the systems that are too close to tell apart, or else empty."""


def tables(board: Leaderboard) -> list[ScoreTable]:
    """Returns the board's tables. The table with the measure that it is sorted by comes first."""

    def cell(row: Row, name: str) -> Cell:
        return Cell(row.figure(name), board.is_best(row, name), name == board.sorted_by)

    score_tables: list[ScoreTable] = []
    applying = {name for row in board.rows for name in row.scores}
    for title, all_groups in layout_of(board.scope).tables.items():
        groups = {
            heading: group for heading, group in all_groups.items() if group.keys() & applying
        }
        names = [name for group in groups.values() for name in group]
        rows = [(row, [cell(row, name) for name in names]) for row in board.rows_with(names)]
        if groups:
            place = 0 if board.sorted_by in names else len(score_tables)
            score_tables.insert(place, ScoreTable(title, groups, rows))
    return score_tables


def standings(board: Leaderboard) -> Iterator[Standing]:
    """Yields the systems, and the first reference that has the measure."""
    rows, group_of = board.rows_with([board.sorted_by])[: len(board.rows) + 1], _groups(board)
    figures = [(row, row.figure(board.sorted_by)) for row in rows]
    # Only systems set the scale, because a reference row far above them would squeeze their
    # intervals out of sight.
    ends = (figure.high for row, figure in figures if figure and row.run)
    widest = max(ends, default=0) * 1.05 or 1
    for row, figure in figures:
        values = (
            (figure.score, figure.low, figure.high) if figure and figure.score <= widest else ()
        )
        drawn = [round(100 * value / widest, 1) for value in values]
        others = list(map(row.figure, board.measures_in_view[1:]))
        yield Standing(row, figure, drawn, others, group_of.get(row.name, "") if row.run else "")


def _groups(board: Leaderboard) -> dict[str, str]:
    """A group ends before the first system that its own first is significantly ahead of."""
    groups: list[list[Row]] = []
    for row in board.ranked:
        if groups and row not in board.behind(groups[-1][0]):
            groups[-1].append(row)
        else:
            groups.append([row])
    return {row.name: group[0].name for group in groups if len(group) > 1 for row in group}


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
