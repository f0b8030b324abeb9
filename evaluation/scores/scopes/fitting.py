"""Finding the scopes on which a run can be scored."""

from collections.abc import Sequence
from dataclasses import replace

from corpus.golds.versions import usable_golds
from evaluation.scores.scopes import Choices, EmptySplit, NothingToScore, ScoreScope, find_scope
from picturable.errors import NotFound, Refusal
from tagging.models import Run


def scope_for(run: Run, choices: Choices = Choices(), *rivals: Run) -> ScoreScope | None:
    """Returns the scope that is asked for, or None if the run or a rival does not fit it.

    If no gold or no split is named, the default is used, or else the first that they fit.
    """
    golds: Sequence[str | None] = [choices.gold]
    if not choices.gold and not run.illustrates:
        golds = [
            str(gold) for gold in usable_golds(run.dataset) if run.profile in (gold.profile, "")
        ]
    for name in golds:
        try:
            scope = find_scope(run.dataset, choices._replace(task=run.task, gold=name))
        except (NothingToScore, EmptySplit):
            continue
        if _fits(scope, run, *rivals):
            return scope
        if not choices.split and (fitting := fitting_splits(scope, run, *rivals)):
            return replace(scope, split=fitting[0])
    return None


def _fits(scope: ScoreScope, *runs: Run) -> bool:
    return scope.fitting_runs().filter(pk__in=[run.pk for run in runs]).count() == len(runs)


def fitting_splits(scope: ScoreScope, *runs: Run) -> list[str]:
    """Returns the splits on which all the runs can be scored."""
    return [split for split in scope.splits if _fits(replace(scope, split=split), *runs)]


def require_scope(run: Run, choices: Choices) -> ScoreScope:
    if scope := scope_for(run, choices):
        return scope
    raise Refusal(f"{run.label} cannot be scored. {why_unscored(run, choices)}".strip())


def why_unscored(run: Run, choices: Choices) -> str:
    """Says why the run has no row on the leaderboard of these choices, or is empty if it has."""
    try:
        scope = find_scope(run.dataset, choices._replace(task=run.task))
    except NotFound as cause:
        return str(cause)
    reasons = {absent.series or absent.pk: reason for absent, reason in scope.runs_without_a_row()}
    return reasons.get(run.series or run.pk, "")
