"""The names of runs and uploads, which label the rows of a leaderboard."""

import unicodedata

from django.db.models import Q

from accounts.models import User
from corpus.models import Dataset
from picturable import names
from picturable.errors import Conflict, Refusal
from picturable.measures.references import MEAN_ANNOTATOR, TEXT_CEILING, UPPER_BOUND
from picturable.systems.catalogue import catalogue
from tagging.models import Run
from tagging.models.runs import RunQuerySet

RESERVED = ("all", UPPER_BOUND, MEAN_ANNOTATOR, TEXT_CEILING)
# These are digits, and Cyrillic and Greek letters, that look like Latin letters.
_LOOK_ALIKES = str.maketrans(
    "01i" + "аевкмнорстухіјѕԁ" + "αβεικνορτυχ",
    "oll" + "aebkmhopctyxljsd" + "abelkvoptux",
)


def labelled(dataset: Dataset, label: str) -> RunQuerySet:
    return Run.objects.filter(Q(name=label) | Q(name="", system=label), dataset=dataset)


def check_label(dataset: Dataset, label: str, user: User | None) -> None:
    """Refuses a name that is taken. A name belongs to the researcher who first used it."""
    names.checked_name(label)
    first = labelled(dataset, label).last()
    for taken in (*catalogue(), *RESERVED):
        # An upload of an earlier release may have a look-alike name, and can still be repeated.
        if label == taken or (_skeleton(label) == _skeleton(taken) and not first):
            relation = "is" if label == taken else f"looks like “{taken}”, which is"
            raise Refusal(f"“{label}” {relation} the name of a built-in system. Choose another.")
    if user and not user.is_admin and first and first.owner != user:
        raise Conflict(f"Someone else's system is called “{label}”. Choose another name.")


def newest_run(dataset: Dataset, label: str) -> Run:
    """Finds the run that a name stands for, or else a named run of the system with that name."""
    runs = Run.objects.finished().filter(dataset=dataset)
    of_system = runs.filter(system=label)
    run = (
        of_system.filter(model__is_chosen=True).first()
        or labelled(dataset, label).finished().first()
        or of_system.first()
    )
    if run is None:
        known = sorted({run.label for run in runs})
        raise names.not_found(f"finished run on {dataset}", label, known)
    return run if run.is_chosen else run.seeds.finished()[0]


def _skeleton(label: str) -> str:
    plain = unicodedata.normalize("NFKD", label).casefold()
    return "".join(filter(str.isalnum, plain)).translate(_LOOK_ALIKES).replace("rn", "m")
