"""Finding and choosing trained models. A model tags only where someone has named or chosen it."""

from collections.abc import Sequence

from django.db import transaction

from corpus.models import Dataset
from picturable.errors import NotFound, Refusal
from picturable.systems.catalogue import catalogue
from tagging.models import Run, Task, TrainedModel
from tagging.runs.rows import newest_of_rows, numbered, only_run, runs_of_row, suiting
from tagging.runs.training import check_usable


def chosen_model() -> TrainedModel | None:
    return TrainedModel.objects.filter(is_chosen=True).first()


def models_of_rows(task: Task, dataset: Dataset | None = None) -> list[TrainedModel]:
    """Returns the model of each leaderboard's row. The chosen model stands for its own row."""
    models = TrainedModel.objects.filter(run__task=task, run__system__in=catalogue())
    runs = [model.run for model in (models.filter(run__dataset=dataset) if dataset else models)]
    chosen = [run for run in runs if run.is_chosen]
    displaced = {run for its_run in chosen for run in runs_of_row(its_run)}
    return [run.model for run in chosen + newest_of_rows(set(runs) - displaced)]


def find_model(name: str, dataset: Dataset | None, task: Task = Task.TAGGING) -> TrainedModel:
    """Finds a model by the name of its row, or else by its system or its run's number."""
    runs = [model.run for model in models_of_rows(task, dataset)]
    of_system = [run for run in runs if run.system == name]
    named = [run for run in runs if run.label == name or (run.is_chosen and run in of_system)]
    trained = (dataset.runs if dataset else Run.objects).finished().filter(task=task)
    if fitting := named or of_system or numbered(trained.exclude(model=None), name):
        return only_model(fitting)
    if name in catalogue():
        raise Refusal(f"{name} must first be run on {dataset or 'a dataset'}, and learn from it.")
    known = ", ".join(sorted({run.label for run in runs})) or "none"
    raise NotFound(f"There is no system or trained model named “{name}”. Models: {known}.")


def only_model(runs: Sequence[Run]) -> TrainedModel:
    return only_run([run for run in runs if run.is_chosen] or suiting(runs)).model


def model_of(run: Run) -> TrainedModel:
    model = TrainedModel.objects.filter(run=run, run__task=Task.TAGGING).first()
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
    replaced = f", in place of {earlier}" if earlier not in (None, model) else ""
    return f"{model} now tags for everyone who names no system{replaced}."
