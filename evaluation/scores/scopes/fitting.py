"""Finding the scopes on which a run can be scored."""

from collections.abc import Sequence
from dataclasses import replace

from evaluation.scores.scopes import NothingToScore, ScoreScope, find_scope
from tagging.models import Run


def scope_for(
    run: Run,
    gold: str | None = None,
    split: str | None = None,
    averaging: str | None = None,
    key: str | None = None,
) -> ScoreScope | None:
    """Returns the scope that is asked for, or None if the run does not fit it.

    If no gold or no split is named, the first that the run fits is used.
    """
    golds: Sequence[str | None] = [gold]
    if not gold and not run.illustrates:
        golds = [str(own) for own in run.dataset.golds.all() if run.profile in (own.profile, "")]
    for name in golds:
        try:
            scope = find_scope(run.dataset, run.task, name, split, averaging, key)
        except NothingToScore:
            continue
        fitting = fitting_splits(scope, run)
        if scope.split in fitting:
            return scope
        if fitting and not split:
            return replace(scope, split=fitting[0])
    return None


def fitting_splits(scope: ScoreScope, *runs: Run) -> list[str]:
    """Returns the splits on which all the runs can be scored."""
    wanted = [run.pk for run in runs]
    return [
        split
        for split in scope.splits
        if replace(scope, split=split).fitting_runs().filter(pk__in=wanted).count() == len(runs)
    ]
