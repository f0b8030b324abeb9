"""Leaderboards as JSON, CSV or plain text."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from evaluation.leaderboard.board import Leaderboard, Row
from evaluation.leaderboard.finding import finding_of
from evaluation.leaderboard.latex import as_latex
from evaluation.leaderboard.layouts import layout_of
from picturable.formats.csv_files import csv_lines
from picturable.formats.text_tables import text_table
from picturable.measures.references import UPPER_BOUND
from picturable.measures.significance import LEVEL
from picturable.measures.summaries import FEW_UNITS
from picturable.measures.top_k import recalls_by_place
from picturable.text.keys import KEY_VERSION

Boards = Sequence[Leaderboard]

CSV_ENDINGS = ("", "_low", "_high", "_sd")


def as_data(boards: Boards) -> dict[str, Any]:
    scope, gold = boards[0].scope, boards[0].scope.gold
    references = [_row_as_data(board, row) for board in boards for row in board.references]
    upper_bound = [row["scores"] for row in references if row["system"] == UPPER_BOUND]
    return {
        "dataset": scope.dataset.name,
        "gold": gold and str(gold),
        "origin": gold and gold.origin,
        "profile": gold and gold.profile,
        "sampled": (gold and gold.sampled) or None,
        "split": scope.split,
        "key_version": KEY_VERSION,
        "averaging": scope.scoring.averaging,
        "match": scope.scoring.match,
        "upper_bound": upper_bound[0] if upper_bound else {},
        "rows": [_row_as_data(board, row) for board in boards for row in board.rows],
        "references": references,
        "comparisons": [
            {"systems": [one.name, other.name], "measure": board.sorted_by}
            | {"p": test.p, "p_holm": test.p_holm, "p_chi_squared": test.p_chi_squared}
            for board in boards
            for one, other in combinations(board.rows, 2)
            if (test := board.test(one, other))
        ],
        "without_row": [
            {"run": run.pk, "name": run.label, "system": run.system, "reason": reason}
            for board in boards
            for run, reason in board.scope.runs_without_a_row()
        ],
    }


def as_json(boards: Boards) -> str:
    return json.dumps(as_data(boards), ensure_ascii=False) + "\n"


def as_csv(boards: Boards) -> str:
    names = dict.fromkeys(name for board in boards for name in board.scope.measures)
    columns = [
        *("system", "name", "settings", "seeds", "task", "sees", "pool"),
        *("items", "attempted", "mode_items", "signature", "tested_on", "ahead_of"),
        *(name + end for name in names for end in CSV_ENDINGS),
    ]
    rows = (_row_as_cells(board, row) for board in boards for row in board.rows + board.references)
    return "".join(csv_lines([columns, *(list(map(cells.get, columns)) for cells in rows)]))


def _row_as_cells(board: Leaderboard, row: Row) -> dict[str, Any]:
    cells = _row_as_data(board, row)
    if not row.run:
        cells["system"] = cells["name"] = f"({row.name})"
    cells["tested_on"] = board.sorted_by if row.run else ""
    cells["ahead_of"] = " ".join(cells["ahead_of"])
    for name in row.scores:
        if figure := row.figure(name):
            values = (figure.score, figure.low, figure.high, figure.deviation)
            for end, value in zip(CSV_ENDINGS, values, strict=True):
                cells[name + end] = None if value is None else f"{value:.2f}"
    return cells


def as_text(boards: Boards) -> str:
    parts = []
    for board in boards:
        parts.append(_heading(board))
        if board.rows:
            parts += [*filter(None, [finding_of(board)]), *map(text_table, _tables(board))]
            parts.append(_legend(board))
        else:
            gold = f" --gold {board.scope.gold}" if board.scope.gold else ""
            command = f"picturable run all --dataset {board.scope.dataset}{gold}"
            parts.append(f"No run fits this gold and split. Try: {command}")
        if absent := board.scope.runs_without_a_row():
            reasons = dict.fromkeys(f"{run.label}: {reason}" for run, reason in absent)
            parts.append("\n".join(["Runs without a row:", *reasons]))
    return "\n\n".join(parts) + "\n"


WRITERS: dict[str, Callable[[Boards], str]] = {
    "table": as_text,
    "json": as_json,
    "csv": as_csv,
    "latex": as_latex,
}


def _row_as_data(board: Leaderboard, row: Row) -> dict[str, Any]:
    totals, run, scores = row.summary["totals"], row.run, _in_order(board, row.scores)
    by_place = recalls_by_place(board.scope.scoring.cutoffs)
    return {
        "name": row.name,
        "system": run.system if run else row.name,
        "run": run and run.pk,
        "seeds": len(row.series.runs) if row.series else None,
        "parameters": run.parameters if run else {},
        "settings": row.settings,
        "task": board.scope.task,
        "signature": board.scope.signature,
        **{name: round(totals.get(name, 0)) for name in ("items", "attempted", "mode_items")},
        "starter_sources": run.starter_sources if run else [],
        "sees": (run and run.sees) or None,
        "pool": row.summary["pool"],
        "seconds": run.seconds if run and not run.is_upload else None,
        # Programs compare rows on every entry of "scores", and not all rows have these recalls.
        "scores": {name: scores[name] for name in scores if name not in by_place},
        "recall_by_place": {name: scores[name] for name in scores if name in by_place},
        "intervals": _in_order(board, row.summary["intervals"]),
        "deviations": _in_order(board, row.summary["deviations"]),
        "sizes": _in_order(board, row.summary["sizes"]),
        "ahead_of": [other.name for other in board.behind(row)],
    }


def _in_order(board: Leaderboard, by_measure: Mapping[str, Any]) -> dict[str, Any]:
    """Puts measures in their usual order, as PostgreSQL does not keep the order of JSON keys."""
    return {name: by_measure[name] for name in board.scope.measures if name in by_measure}


def _heading(board: Leaderboard) -> str:
    scope = board.scope
    heading = f"{scope.dataset}, {scope.description}, split {scope.split}"
    if board.rows:
        totals = board.rows[0].summary["totals"]
        heading += f": {totals['items']:,.0f} items"
        if layout_of(scope).shows_modes:
            heading += f", {totals['mode_items']:,.0f} with a mode"
    return f"{heading}\n{scope.signature}"


def _legend(board: Leaderboard) -> str:
    lines = [
        f"The interval is a 95% bootstrap. “ahead of” lists places, on {board.sorted_by}, by",
        f"{board.test_name} and Holm’s correction, at p < {LEVEL}.",
    ]
    lines += board.caveats()
    sizes = {name: row.summary["sizes"][name] for row in board.rows for name in row.scores}
    if few := [name for name in board.scope.measures if sizes.get(name, FEW_UNITS) < FEW_UNITS]:
        which = "Every score rests" if len(few) == len(sizes) else f"{', '.join(few)} rest"
        lines.append(f"{which} on fewer than {FEW_UNITS} pictures.")
    return "\n".join(lines)


def _tables(board: Leaderboard) -> Iterator[list[list[str]]]:
    rows, measure = board.rows + board.references, board.sorted_by
    layout = layout_of(board.scope)
    has_settings = any(row.settings for row in rows)

    def heading(label: str, settings: str) -> list[str]:
        return [label, settings] if has_settings else [label]

    for group in layout.measures_by_table():
        lines = [
            [*heading(_label(row), row.settings), *(_score(row, name) for name in group)]
            for row in board.rows_with(group)
        ]
        if any(row.scores.keys() & group for row in rows):
            yield [[*heading("system", "settings"), *group], *lines]
    significance_table = [["system", "place", measure, "interval", "n", "ahead of"]]
    if layout.shows_pool:
        significance_table[0] += ["pool", "sees"]
    for row in board.rows_with([measure]):
        figure = row.figure(measure)
        cells = [_label(row), str(row.place or "-"), _score(row, measure)]
        cells += [figure.interval, str(figure.size)] if figure else ["-", "0"]
        cells.append(board.places_behind(row) or "-")
        if row.run and layout.shows_pool:
            cells += [str(row.summary["pool"]), row.run.sees or "not stated"]
        significance_table.append(cells)
    yield significance_table


def _label(row: Row) -> str:
    return row.name if row.run else f"({row.title})"


def _score(row: Row, measure: str) -> str:
    return str(row.figure(measure) or "-")
