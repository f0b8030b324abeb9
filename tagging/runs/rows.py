"""The rows of a leaderboard: their names, their owners, and which run may join one.

A row is the runs of one name, task and profile. It shows its newest run, so a run joins a row only
if the row's owner repeats the row's experiment or asks to replace it.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

from django.db.models import Q

from accounts.models import Role, User
from corpus.models import Dataset, Gold
from jobs.models import Job
from picturable import names
from picturable.errors import Conflict, Refusal
from picturable.measures.references import MEAN_ANNOTATOR, TEXT_CEILING, UPPER_BOUND
from picturable.systems.catalogue import catalogue
from tagging.models import Run
from tagging.models.runs import RunQuerySet

RESERVED = ("all", "best annotator", UPPER_BOUND, MEAN_ANNOTATOR, TEXT_CEILING)
MAX_DIGITS = 10
# These are digits, and Cyrillic and Greek letters, that look like Latin letters.
_LOOK_ALIKES = str.maketrans(
    "01i" + "аевкмнорстухіјѕԁ" + "αβεικνορτυχ",
    "oll" + "aebkmhopctyxljsd" + "abelkvoptux",
)


def labelled(dataset: Dataset, label: str) -> RunQuerySet:
    return Run.objects.filter(Q(name=label) | Q(name="", system=label), dataset=dataset)


def runs_of_row(run: Run) -> RunQuerySet:
    runs = labelled(run.dataset, run.label).filter(task=run.task)
    # An upload is scored against any gold, and an illustrator against none.
    return runs if run.is_upload or run.illustrates else runs.filter(profile__in=(run.profile, ""))


def newest_of_rows(runs: Iterable[Run]) -> list[Run]:
    """Returns the run that each row shows or, if it has several seeds, the first of them."""
    by_name: dict[tuple[int, str, str], dict[str, Run]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: run.pk):
        by_profile = by_name[run.dataset_id, run.label, run.task]
        profile = "" if run.illustrates else run.profile
        if not (run.series and profile in by_profile and by_profile[profile].series == run.series):
            # An upload has no profile, so it shares its row with the runs of every profile.
            for displaced in [""] if profile else list(by_profile):
                by_profile.pop(displaced, None)
            by_profile[profile] = run
    return [run for by_profile in by_name.values() for run in by_profile.values()]


def find_run(dataset: Dataset, reference: str, gold: Gold | None = None) -> Run:
    """If several rows fit, the one that suits the gold, or the default gold, counts."""
    runs = dataset.runs.finished()
    if fitting := runs_meant_by(reference, newest_of_rows(runs), runs):
        return only_run(suiting(fitting, gold))
    raise names.not_found(
        f"finished run on {dataset}", reference, sorted({run.label for run in runs})
    )


def runs_meant_by(reference: str, rows: Sequence[Run], runs: RunQuerySet) -> list[Run]:
    """Returns the rows of this name, or else of this system, or else the run of this number."""
    named = [run for run in rows if run.label == reference]
    return named or [run for run in rows if run.system == reference] or numbered(runs, reference)


def numbered(runs: RunQuerySet, reference: str) -> list[Run]:
    is_number = reference.isdecimal() and len(reference) < MAX_DIGITS
    return list(runs.filter(pk=int(reference))) if is_number else []


def suiting(runs: Sequence[Run], gold: Gold | None = None) -> Sequence[Run]:
    """Of one dataset's runs, returns those with the profile of the gold or of the default gold."""
    [dataset, *others] = {run.dataset for run in runs}
    if others or not (gold := gold or dataset.default_gold):
        return runs
    return [run for run in runs if run.profile == gold.profile] or runs


def only_run(runs: Sequence[Run]) -> Run:
    if len(runs) > 1:
        listed = "; ".join(
            f"run {run.pk}, {run.label} of {run.dataset} ({run.get_profile_display() or run.task})"
            for run in runs
        )
        raise Refusal(f"Several runs fit: {listed}. Name the dataset, or give one run's number.")
    return runs[0]


def check_label(dataset: Dataset, label: str, user: User | None, field: str = "name") -> None:
    """Refuses a name that is taken. A name belongs to the researcher who first used it."""
    names.checked_name(label, field)
    if label.isdecimal():
        raise Refusal(f"“{label}” would pass for a run's number. Add a letter.", field=field)
    for taken in (*catalogue(), *RESERVED):
        if _skeleton(label) == _skeleton(taken):
            relation = "is" if label == taken else f"looks like “{taken}”, which is"
            raise Refusal(
                f"“{label}” {relation} the name of a built-in system. Choose another.", field=field
            )
    if not _owns(user, labelled(dataset, label)):
        raise Conflict(
            f"Someone else's system is called “{label}”. Choose another name.", field=field
        )


def row_is_taken(label: str) -> Conflict:
    return Conflict(
        f"There is a row “{label}” already. Choose another name, or replace that row.",
        field="replace",
    )


def give_row(run: Run, *, replace: bool = False, is_tuned: bool = False) -> None:
    """Checks a new run's name. A run without one is named so that it displaces no row."""
    if run.series and (first_seed := run.seeds.first()):
        run.name = first_seed.name
        return
    if run.name:
        check_label(run.dataset, run.name, run.owner)
        if not (replace or _is_welcome(run, is_tuned)):
            raise row_is_taken(run.name)
        return
    stem = f"{run.system}-tuned" if is_tuned else run.system
    for label in numbered_labels(stem):
        run.name = "" if label == run.system else label
        # A system's own name is everyone's, so only the runs of that one row count.
        is_own = _owns(run.owner, labelled(run.dataset, label) if run.name else runs_of_row(run))
        if replace and not is_own:
            raise Conflict(
                f"The row “{label}” is someone else's. Name the row of yours to replace.",
                field="name",
            )
        if is_own and (replace or _is_welcome(run, is_tuned)):
            return


def numbered_labels(stem: str) -> Iterable[str]:
    yield stem
    yield from (f"{stem[: names.MAX_LENGTH - MAX_DIGITS]}-{number}" for number in count(2))


def _owns(user: User | None, runs: RunQuerySet) -> bool:
    """Commands, which have no user, and admins share their rows."""
    if user and not user.is_admin:
        return not runs.exclude(owner=user).exists()
    return not runs.exclude(owner=None).exclude(owner__role=Role.ADMIN).exists()


def _is_welcome(run: Run, is_tuned: bool) -> bool:
    """Whether the run's row is empty, or shows the very experiment that the run repeats."""
    stopped = Q(job__state__in=(Job.State.FAILED, Job.State.CANCELLED))
    shown = runs_of_row(run).exclude(pk=run.pk).exclude(stopped).first()
    if shown is None:
        return True
    shown = shown.seeds[0]
    # New splits leave the older run without a row, however it was trained.
    has_old_splits = (
        shown.training in Run.LEARNT_HERE and shown.revision < run.dataset.split_revision
    )
    return (
        not is_tuned
        and shown.parameters.items() <= run.parameters.items()
        and (has_old_splits or shown.training == run.training)
        and _design_of(shown) == _design_of(run)
    )


def _design_of(run: Run) -> tuple[object, ...]:
    gold = run.gold.name if run.gold and run.training != Run.Training.NONE else ""
    inputs = gold, run.trained_on_id, sorted(run.knowledge_ids), run.is_strict
    return run.system, run.seed_count, run.split, run.limit, inputs


def _skeleton(label: str) -> str:
    plain = unicodedata.normalize("NFKD", label).casefold()
    return "".join(filter(str.isalnum, plain)).translate(_LOOK_ALIKES).replace("rn", "m")
