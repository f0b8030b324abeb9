"""The payment file, and the lists that Prolific's bulk actions take."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from annotation.models import Annotator, Assignment, Campaign, Participation, State
from annotation.people import admission
from annotation.statistics.annotators import Summary
from annotation.statistics.answers import answers_of_each_task
from annotation.statistics.costs import PaidWork, amount_for, paid_work
from picturable.formats.csv_files import Cell

FIGURES = [
    *("unreviewed", "approved", "rejected", "skipped", "minutes", "median_seconds"),
    *("agreement", "checks_passed", "checks_seen", "approval_rate"),
]
COMPLETION = ["completed", "completed_at", "study_id", "session_id"]


class ProlificLists(NamedTuple):
    study_id: str
    approvals: str
    bonuses: str


class Owed(NamedTuple):
    annotator: Annotator
    answers: int
    amount: Decimal | None
    is_listed: bool
    """Whether the visit is in the lists for Prolific."""


def payment_rows(campaign: Campaign) -> Iterator[list[Cell]]:
    """Yields a row for each participation, and for each annotator who has none.

    People are paid by this file, so it never uses the cached statistics.
    """
    yield ["annotator", "participant_id", *FIGURES, *COMPLETION, "withdrawn", "amount"]
    answers: defaultdict[tuple[int, int | None], Summary] = defaultdict(Summary)
    for answer in chain.from_iterable(answers_of_each_task(campaign)):
        answers[answer.annotator, answer.participation].add(answer)
    skipped = _counts_by_author(campaign.assignments.skipped())
    skipped_checks = _counts_by_author(campaign.assignments.skipped_checks())
    withdrawn = _counts_by_author(campaign.assignments.filter(state=State.WITHDRAWN))
    paid = paid_work(campaign)
    participations: defaultdict[int, list[Participation | None]] = defaultdict(list)
    for participation in campaign.participations.order_by("pk"):
        participations[participation.annotator_id].append(participation)
    annotators = list(campaign.annotators())
    records = admission.records_of(annotators)

    for annotator in annotators:
        visits = participations[annotator.pk]
        # A participant's answers that were imported from a file belong to no participation.
        if not visits or (annotator.pk, None) in answers:
            visits.append(None)
        for visit in visits:
            author = annotator.pk, visit.pk if visit else None
            summary = answers[author].figures()
            figures = vars(summary) | {
                "checks_seen": summary.checks_seen + skipped_checks.get(author, 0),
                "skipped": skipped.get(author, 0),
                "approval_rate": records[annotator.pk].rate,
            }
            amount = amount_for(campaign, paid.get(author, PaidWork()))
            yield [
                str(annotator),
                annotator.label if annotator.kind == Annotator.Kind.CROWD else "",
                *(figure and round(figure, 1) for figure in map(figures.get, FIGURES)),
                *(_completion_cells(visit) if visit else [""] * len(COMPLETION)),
                withdrawn.get(author, 0),
                "" if amount is None else str(amount),
            ]


def prolific_lists(campaign: Campaign, reward: Decimal) -> list[ProlificLists]:
    """Lists, for each study, those who have completed it with some work that is not rejected."""
    completed = _completed(campaign)
    paid = paid_work(campaign, Q(participation__in=completed))
    bonuses: defaultdict[str, defaultdict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for visit in completed.select_related("annotator").order_by("pk"):
        if work := paid.get((visit.annotator_id, visit.pk)):
            rest = (amount_for(campaign, work) or 0) - reward
            bonuses[visit.study_id][visit.annotator.label] += max(rest, Decimal(0))
    return [
        ProlificLists(
            study,
            approvals="\n".join(people),
            bonuses="\n".join(f"{name},{bonus:.2f}" for name, bonus in people.items() if bonus),
        )
        for study, people in bonuses.items()
    ]


def owed_to_withdrawn(campaign: Campaign) -> list[Owed]:
    """Returns each visit of those who have withdrawn."""
    withdrawn = campaign.enrolments.withdrawn().values("annotator")
    people = Annotator.objects.filter(pk__in=withdrawn).select_related("user").in_bulk()
    paid = paid_work(campaign, Q(annotator__in=people))
    listed = set(_completed(campaign).filter(annotator__in=people).values_list("pk", flat=True))
    return [
        Owed(people[pk], work.answers, amount_for(campaign, work), is_listed=visit in listed)
        for (pk, visit), work in paid.items()
    ]


def _completed(campaign: Campaign) -> QuerySet[Participation]:
    return campaign.participations.exclude(completed_at=None).exclude(annotator__label="")


def _counts_by_author(work: QuerySet[Assignment]) -> dict[tuple[int, int | None], int]:
    counts = work.values_list("annotator", "participation").annotate(Count("pk"))
    return {(annotator, visit): count for annotator, visit, count in counts}


def _completion_cells(participation: Participation) -> list[Cell]:
    moment = participation.completed_at
    return [
        "yes" if moment else "no",
        moment.isoformat(timespec="seconds") if moment else "",
        participation.study_id,
        participation.session_id,
    ]
