"""A search of parameters on the dev split, ahead of a run with the best of them."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from django.db import transaction

from corpus.models import Dataset, Gold, Split
from evaluation.models import Search, Trial
from evaluation.scores.scopes import Choices, ScoreScope, find_scope
from jobs.execution import stop_if_ended
from jobs.kinds import JobKind, Stage
from jobs.models import Job
from picturable import names
from picturable.errors import Refusal
from picturable.measures.fractions import add_up, as_columns
from tagging.models import Run
from tagging.runs.jobs import ANSWERING, PREPARING, start_run
from tagging.runs.plan import Design, plan_runs
from tagging.runs.steps import run_of
from tagging.runs.tasks import TASKS
from tagging.runs.training import Trainer

MAX_TRIALS, MAX_PARAMETERS = 200, 50


def values_of(text: str) -> list[str]:
    return [value.strip() for value in text.split(",") if value.strip()]


def has_dev_items(gold: Gold) -> bool:
    return gold.entries.filter(item__split=Split.DEV).exists()


@transaction.atomic
def start_search(
    dataset: Dataset,
    system: str,
    gold: Gold | None,
    grid: Mapping[str, Sequence[Any]],
    settings: Mapping[str, Any] | None = None,
    *,
    measure: str | None = None,
    sources: Mapping[str, str] | None = None,
    design: Design = Design(),
    **job_fields: Any,
) -> Job:
    """Starts a trial for every combination of the grid's values, after checking them all."""
    if design.seeds > 1:
        raise Refusal("Tune with one seed, and then run the best values with several.")
    if not grid or not all(grid.values()):
        raise Refusal("Give values to try for at least one parameter, such as 100, 300, 1000.")
    if len(grid) > MAX_PARAMETERS:
        raise Refusal(f"A search takes at most {MAX_PARAMETERS} parameters.")
    if (trials := math.prod(map(len, grid.values()))) > MAX_TRIALS:
        raise Refusal(f"That makes {trials:,} combinations, and a search takes {MAX_TRIALS}.")
    for split in (Split.TRAIN, Split.DEV):
        if not dataset.items.filter(split=split).exists():
            raise Refusal(f"Tuning needs a train and a dev split, and {dataset} has no {split}.")

    # The first parameter changes fastest. It is often the model's size, so parallel steps then
    # train different models instead of waiting for the same model.
    combinations = (
        dict(zip(grid, row[::-1], strict=True)) for row in product(*reversed([*grid.values()]))
    )
    runs = [
        plan_runs(
            dataset,
            [system],
            gold,
            {**(settings or {}), **combination},
            sources=sources,
            design=design,
        )[0]
        for combination in combinations
    ]
    run = runs[0]
    if any(
        (planned.training, planned.knowledge) != (run.training, run.knowledge) for planned in runs
    ):
        raise Refusal("These values change what the system learns from. Run them one by one.")
    if gold and not run.illustrates and not has_dev_items(gold):
        raise Refusal(
            f"Trials are scored on dev, and {gold} has no dev items. Choose another gold.",
            field="gold",
        )
    scope = _dev_scope(run, measure)
    measure = measure or scope.headline
    if measure not in scope.measures:
        raise names.not_found("measure", measure, scope.measures)

    run.save()
    search = Search.objects.create(run=run, measure=measure)
    distinct = dict.fromkeys(
        tuple((name, planned.parameters[name]) for name in grid) for planned in runs
    )
    Trial.objects.bulk_create(Trial(search=search, settings=values) for values in distinct)
    title, result_url = f"Tune {system} on {dataset}", search.get_absolute_url()
    return start_run(run, SEARCH, title=title, result_url=result_url, **job_fields)


def untried(job: Job) -> list[int]:
    return list(run_of(job).search.trials.filter(score=None).values_list("pk", flat=True))


def try_out(job: Job, trial_id: int) -> None:
    """Trains on the train split and scores the trial on dev. No test item is ever loaded."""
    trial = Trial.objects.get(pk=trial_id)
    run = trial.search.run
    run.parameters |= dict(trial.settings)
    scope, trainer = (
        _dev_scope(run, trial.search.measure),
        Trainer(run, partial(stop_if_ended, job)),
    )
    system = trainer.first_system()
    dev = list(scope.items.exclude(analysis=None).values_list("pk", flat=True))
    answers = TASKS[run.task].answers(run, system, trainer.loader, dev)
    totals = add_up(scope.count_answers(answers))
    fraction = scope.fractions(as_columns([totals])).get(trial.search.measure)
    if fraction is None:
        raise Refusal(f"{trial.search.measure} applies to no dev item, so it cannot be tuned for.")
    Trial.objects.filter(pk=trial_id).update(score=fraction.score)


def best_trial(search: Search) -> Trial | None:
    """Returns the trial with the highest score. A tie goes to the trial that was listed first."""
    return search.trials.exclude(score=None).order_by("-score", "pk").first()


def choose(job: Job, chunk: None) -> None:
    run = run_of(job)
    best = best_trial(run.search)
    assert best is not None
    run.parameters |= dict(best.settings)
    run.save(update_fields=["parameters"])


def _dev_scope(run: Run, measure: str | None) -> ScoreScope:
    gold = str(run.test_gold or run.gold or "")
    return find_scope(run.dataset, Choices(run.task, gold, Split.DEV, sort=measure))


SEARCH = JobKind(
    "search",
    (
        *PREPARING,
        Stage("trials", "Trying parameters", try_out, untried, weight=400),
        Stage("choose", "Choosing", choose),
        *ANSWERING,
    ),
)
