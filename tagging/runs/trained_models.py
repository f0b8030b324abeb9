"""Finding and choosing trained models. A model tags only where someone has named or chosen it."""

from collections.abc import Sequence

from django.db import transaction

from corpus.models import Dataset
from picturable.errors import NotFound, Refusal
from picturable.systems.catalogue import catalogue
from tagging.models import Run, Task, TrainedModel
from tagging.runs.training import check_usable


def chosen_model() -> TrainedModel | None:
    return TrainedModel.objects.filter(is_chosen=True).first()


def models_of_rows(task: Task, dataset: Dataset | None = None) -> list[TrainedModel]:
    """Returns the chosen model, and the model of each other row of a leaderboard.

    A row of several seeds has that of its first seed.
    """
    models = TrainedModel.objects.filter(run__task=task, run__system__in=catalogue())
    by_row: dict[tuple[int, str, str], TrainedModel] = {}
    for model in (models.filter(run__dataset=dataset) if dataset else models).order_by("pk"):
        run = model.run
        earlier = by_row.setdefault((run.dataset_id, run.label, run.profile), model)
        is_later_seed = bool(run.series) and run.series == earlier.run.series
        if model.is_chosen or not (earlier.is_chosen or is_later_seed):
            by_row[run.dataset_id, run.label, run.profile] = model
    return list(by_row.values())


def find_model(name: str, dataset: Dataset | None, task: Task = Task.TAGGING) -> TrainedModel:
    """Finds a model by the name of its row, or else by its system or its run's number."""
    models = models_of_rows(task, dataset)
    of_system = [model for model in models if model.run.system == name]
    chosen = [model for model in of_system if model.is_chosen]
    if named := chosen or [model for model in models if model.run.label == name] or of_system:
        return only_model(named)
    if name.isdecimal() and len(name) < 10:
        numbered = TrainedModel.objects.filter(pk=int(name), run__task=task).first()
        if numbered and dataset in (None, numbered.run.dataset):
            return numbered
    if name in catalogue():
        raise Refusal(f"{name} must first be run on {dataset or 'a dataset'}, and learn from it.")
    known = ", ".join(sorted({model.run.label for model in models}))
    raise NotFound(
        f"There is no system or trained model named “{name}”. Models: {known or 'none'}."
    )


def only_model(models: Sequence[TrainedModel]) -> TrainedModel:
    """Of one dataset's models, those that suit its default gold count. A tie is refused."""
    models = [model for model in models if model.is_chosen] or models
    [dataset, *others] = {model.run.dataset for model in models}
    if not others and (gold := dataset.default_gold):
        models = [model for model in models if model.run.profile == gold.profile] or models
    if len(models) > 1:
        listed = ", ".join(f"{model} (run {model.pk})" for model in models)
        raise Refusal(
            f"Several trained models fit: {listed}. Name the dataset, or give the run's name or "
            "number as the system."
        )
    return models[0]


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
        if model != earlier:
            return f"{model} was not chosen, so nothing has changed."
        TrainedModel.objects.filter(pk=model.pk).update(is_chosen=False)
        return f"{model} is no longer chosen, so no trained model tags unless it is named."
    check_usable(model)
    TrainedModel.objects.filter(is_chosen=True).update(is_chosen=False)
    TrainedModel.objects.filter(pk=model.pk).update(is_chosen=True)
    replaced = f", in place of {earlier}" if earlier not in (None, model) else ""
    return f"{model} now tags for everyone who names no system{replaced}."
