"""What a leaderboard found, in one sentence: who leads, by how much, and how surely."""

from evaluation.leaderboard.board import Leaderboard, Row
from evaluation.leaderboard.wording import name_of_measure
from picturable.measures import top_k
from picturable.measures.top_k import Averaging

MAX_NAMED = 3


def finding_of(board: Leaderboard) -> str:
    """It is empty if no row has the measure that the board is sorted by."""
    if not board.ranked:
        return ""
    leader, *others = board.ranked
    measure, score = name_of_measure(board.sorted_by).plain, leader.scores[board.sorted_by]
    sample, is_one = _sample_of(board, leader)
    if others and not score:
        return f"No system scores anything in “{measure}” on {sample}."
    if not others:
        return f"{leader.name} scores {score:.1f} in “{measure}” on {sample}."
    behind, second = board.behind(leader), others[0]
    if tied := [row for row in others if row.place == leader.place]:
        names = _listed([leader, *tied], "and")
        return f"{names} share the lead in “{measure}”, with {score:.1f} on {sample}."
    gap = score - second.scores[board.sorted_by]
    margin = f"{gap:.1f} points" if gap >= 0.05 else "under 0.1 points"
    lead = f"{leader.name} leads {second.name} by {margin} in “{measure}”"
    verb = "is" if is_one else "are"
    close = [row for row in others if row not in behind]
    if not close:
        return f"{lead}, and {sample} {verb} enough to tell."
    rivals = "them apart" if close == [second] else f"it from {_listed(close, 'or')}"
    return f"{lead}, but {sample} {verb} not enough to tell {rivals}."


def _sample_of(board: Leaderboard, row: Row) -> tuple[str, bool]:
    """Also returns whether it is a single picture or word."""
    scoring, size = board.scope.scoring, row.summary["sizes"][board.sorted_by]
    is_by_word = scoring.averaging is Averaging.WORD and board.sorted_by in top_k.measures(
        scoring.cutoffs
    )
    return f"{size:,} {'word' if is_by_word else 'picture'}{'' if size == 1 else 's'}", size == 1


def _listed(rows: list[Row], conjunction: str) -> str:
    names = [row.name for row in rows]
    if len(names) > MAX_NAMED:
        names[MAX_NAMED - 1 :] = [f"{len(names) - MAX_NAMED + 1} others"]
    *first, last = names
    return f"{', '.join(first)} {conjunction} {last}" if first else last
