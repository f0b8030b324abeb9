"""The rule for a researcher's runs and uploads while a dataset's test gold is hidden.

Every score says a little about the gold, and a score of a few items says a lot about those items.
"""

from django.utils import timezone

from accounts.models import User
from corpus.golds import secrecy
from corpus.models import Dataset, Split
from picturable.errors import Refusal, TooMany
from tagging.models import HiddenTestAttempt, Run


def left_today(dataset: Dataset, user: User | None) -> int | None:
    """Returns how many attempts are left until midnight UTC, or None if there is no limit."""
    if user is None or not secrecy.applies(dataset, user):
        return None
    today = HiddenTestAttempt.objects.filter(created_at__date=timezone.now().date())
    return max(dataset.daily_submissions - today.filter(dataset=dataset, owner=user).count(), 0)


def count_attempt(run: Run) -> None:
    """Uses up one of the owner's attempts. The caller holds the dataset's lock."""
    dataset, left = run.dataset, left_today(run.dataset, run.owner)
    if left == 0:
        raise TooMany(
            f"You may score {dataset.daily_submissions} a day on the hidden test of {dataset}, and "
            f"{run.label} is over that. Start fewer systems, tag only dev, or wait until 0:00 UTC."
        )
    if left and run.owner:
        HiddenTestAttempt.objects.create(dataset=dataset, owner=run.owner)


def check_coverage(run: Run, answered: int) -> None:
    """Refuses a run that has tags for under half of the hidden items."""
    if run.illustrates or left_today(run.dataset, run.owner) is None:
        return
    hidden = secrecy.hidden_items(run.dataset).count()
    if 2 * answered < hidden:
        raise Refusal(
            f"While the test gold is hidden, answer at least half of its {hidden:,} items."
        )


def admit(run: Run) -> None:
    """Holds a run that is about to start to the rule. A row's seeds count as one attempt."""
    if left_today(run.dataset, run.owner) is None or run.seeds.exclude(pk=run.pk).exists():
        return
    items = run.dataset.items.filter(split=run.split) if run.split else run.dataset.items.all()
    if run.training == Run.Training.SPLIT or run.illustrates:
        items = items.exclude(split=Split.TRAIN)
    splits = items.values_list("split", flat=True)[: run.limit]
    if answered := sum(split not in secrecy.OPEN_SPLITS for split in splits):
        check_coverage(run, answered)
        count_attempt(run)


def check_answers(run: Run) -> None:
    """A threshold or a strict vocabulary may have left a run with tags for only a few items."""
    hidden = run.outputs.filter(item__in=secrecy.hidden_items(run.dataset))
    if answered := hidden.exclude(tags=[]).count():
        check_coverage(run, answered)
