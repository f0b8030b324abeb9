"""The file with everyone's work and pay."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from django.db.models import Count, QuerySet

from annotation.models import Annotator, Assignment, Campaign, Participation, State
from annotation.people import admission
from annotation.people.payment import paid_so_far
from annotation.statistics.annotators import Summary
from annotation.statistics.answers import answers_in_batches
from annotation.statistics.costs import PaidWork, amount_for, paid_work
from picturable.formats.csv_files import Cell

FIGURES = [
    *("unreviewed", "approved", "rejected", "skipped", "minutes", "median_seconds"),
    *("agreement", "checks_passed", "checks_seen", "approval_rate"),
]
COMPLETION = ["completed", "completed_at", "study_id", "session_id"]


def payment_rows(campaign: Campaign) -> Iterator[list[Cell]]:
    """Yields a row for each participation, and for each annotator who has none.

    People are paid by this file, so it never uses the cached statistics.
    """
    yield [
        "annotator",
        "participant_id",
        *FIGURES,
        *COMPLETION,
        "withdrawn",
        "amount",
        "steps",
        "paid",
    ]
    answers: defaultdict[tuple[int, int | None], Summary] = defaultdict(Summary)
    for answer in chain.from_iterable(answers_in_batches(campaign)):
        answers[answer.annotator, answer.participation].add(answer)
    skipped = _counts_by_author(campaign.assignments.skipped())
    skipped_checks = _counts_by_author(campaign.assignments.skipped_checks())
    withdrawn = _counts_by_author(campaign.assignments.filter(state=State.WITHDRAWN))
    work, paid = paid_work(campaign), paid_so_far(campaign)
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
            amount = amount_for(campaign, work.get(author, PaidWork()))
            yield [
                str(annotator),
                annotator.label if annotator.kind == Annotator.Kind.CROWD else "",
                *(figure and round(figure, 1) for figure in map(figures.get, FIGURES)),
                *(_completion_cells(visit) if visit else [""] * len(COMPLETION)),
                withdrawn.get(author, 0),
                "" if amount is None else str(amount),
                work.get(author, PaidWork()).steps,
                f"{paid.get(author, 0):.2f}",
            ]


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
