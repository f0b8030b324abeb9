"""Finding and choosing trained models. A model tags only where someone has named or chosen it."""

from django.db import transaction

from corpus.models import Dataset
from picturable import names
from picturable.errors import Refusal
from picturable.systems.catalogue import catalogue
from tagging.models import Run, Task, TrainedModel
from tagging.runs.rows import newest_of_rows, only_run, runs_meant_by, runs_of_row, suiting
from tagging.runs.tasks import TASKS
from tagging.runs.training import check_usable


def chosen_model() -> TrainedModel | None:
    return TrainedModel.objects.filter(is_chosen=True).first()


def trained_rows(task: Task, dataset: Dataset | None = None) -> list[Run]:
    """Returns the run that each leaderboard's row shows, if that run has a model."""
    runs = (dataset.runs if dataset else Run.objects).finished().filter(task=task)
    with_model = set(runs.filter(model__isnull=False, system__in=catalogue()))
    return [run for run in newest_of_rows(runs.select_related("dataset")) if run in with_model]


def find_model(name: str, dataset: Dataset | None, task: Task = Task.TAGGING) -> TrainedModel:
    rows = trained_rows(task, dataset)
    trained = (dataset.runs if dataset else Run.objects).filter(task=task, model__isnull=False)
    if fitting := runs_meant_by(name, rows, trained):
        return model_of(only_run(suiting(fitting)), task)
    if name in catalogue():
        raise Refusal(f"{name} must first be run on {dataset or 'a dataset'}, and learn from it.")
    known = [*TASKS[task].systems(), *(run.label for run in rows)]
    raise names.not_found(
        "tagger" if task == Task.TAGGING else "illustrator", name, dict.fromkeys(known)
    )


def model_of(run: Run, task: Task = Task.TAGGING) -> TrainedModel:
    model = TrainedModel.objects.filter(run=run, run__task=task).first()
    if model is None:
        raise Refusal(
            f"{run.label} is not a finished run of a tagger that learnt from its dataset."
        )
    return model


@transaction.atomic
def set_chosen(run: Run, *, is_chosen: bool) -> str:
    """Makes the run's model the one that tags on request, or no longer. Returns a sentence."""
    model, earlier = model_of(run), chosen_model()
    if not is_chosen:
        if earlier is None or not runs_of_row(run).contains(earlier.run):
            return f"{model} was not chosen, so nothing has changed."
        TrainedModel.objects.filter(pk=earlier.pk).update(is_chosen=False)
        return f"{model} is no longer chosen, so no trained model tags unless it is named."
    check_usable(model)
    TrainedModel.objects.filter(is_chosen=True).update(is_chosen=False)
    TrainedModel.objects.filter(pk=model.pk).update(is_chosen=True)
    replaced = f", in place of run {earlier.pk}, {earlier}" if earlier not in (None, model) else ""
    return f"{model} now tags for everyone who names no system{replaced}."
