"""A leaderboard as one table for a paper. It needs no package."""

import re
from collections.abc import Iterator, Sequence

from evaluation.leaderboard.board import Leaderboard, Row
from evaluation.leaderboard.wording import name_of_measure
from picturable.measures.significance import LEVEL
from picturable.measures.summaries import FEW_UNITS

BEHIND_MARK = r"$^{\ast}$"
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "–": "--"}
    | {"±": r"$\pm$", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"’": "'", "“": "``", "”": "''"}
)
# LaTeX's standard fonts cover ASCII and accented Latin letters. Most other characters stop LaTeX
# with an error.
_UNPRINTABLE = re.compile(r"[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")


def as_latex(boards: Sequence[Leaderboard]) -> str:
    return "\n".join(line for board in boards for line in _table(board))


def _table(board: Leaderboard) -> Iterator[str]:
    measures = board.measures_in_view
    has_settings = any(row.settings for row in board.rows)
    behind = board.behind(board.ranked[0]) if board.ranked else []

    def line(name: str, settings: str, cells: list[str]) -> str:
        labels = map(_escaped, [name, settings] if has_settings else [name])
        return " & ".join([*labels, *cells]) + r" \\"

    def line_of(row: Row) -> str:
        cells = [_cell(board, row, measure) for measure in measures]
        cells[0] += BEHIND_MARK if row in behind else ""
        return line(row.title, row.settings, cells)

    yield from (r"\begin{table}", r"\centering")
    yield rf"\begin{{tabular}}{{{'ll' if has_settings else 'l'}{'r' * len(measures)}}}"
    headings = [_escaped(name_of_measure(measure).in_papers) for measure in measures]
    yield from (r"\hline", line("System", "Settings", headings), r"\hline")
    yield from (*map(line_of, board.rows), r"\hline")
    if references := board.rows_with(measures)[len(board.rows) :]:
        yield from (*map(line_of, references), r"\hline")
    yield from (r"\end{tabular}", rf"\caption{{{' '.join(_caption(board))}}}", r"\end{table}", "")


def _cell(board: Leaderboard, row: Row, measure: str) -> str:
    cell = _escaped(str(row.figure(measure) or "-"))
    return rf"\textbf{{{cell}}}" if board.is_best(row, measure) else cell


def _caption(board: Leaderboard) -> Iterator[str]:
    scope = board.scope
    size = f", {board.rows[0].summary['totals']['items']:,.0f} items" if board.rows else ""
    yield _escaped(f"Scores in percent on {scope.dataset}, {scope.description}{size}.")
    yield "The best score of each column is in bold."
    if board.tests:
        leader, measure = board.ranked[0], name_of_measure(board.sorted_by).in_papers
        who = (
            f"{BEHIND_MARK}Significantly" if board.behind(leader) else "No system is significantly"
        )
        yield who + _escaped(f" behind {leader.name} in {measure}, by {board.test_name}")
        units = leader.summary["sizes"][board.sorted_by]
        yield f"and Holm's correction ($n = {units}$, $p < {LEVEL}$)."
    if board.rests_on_few:
        yield f"The scores rest on fewer than {FEW_UNITS} pictures."
    yield from map(_escaped, board.caveats())
    # A signature is longer than a line, and has no spaces.
    parts = map(_escaped, scope.signature.split("|"))
    yield r"Signature: \texttt{" + r"\textbar\allowbreak{}".join(parts) + "}."


def _escaped(cell: str) -> str:
    escaped = cell.translate(_LATEX_ESCAPES)
    return _UNPRINTABLE.sub(lambda found: f"(U+{ord(found[0]):04X})", escaped)
