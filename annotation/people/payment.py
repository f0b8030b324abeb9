"""The payment file: a row for each participation, and for each annotator who has none."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Count

from annotation.models import Annotator, Campaign, Participation, State
from annotation.people import admission
from annotation.statistics.annotators import summarise
from annotation.statistics.answers import load_answers
from picturable.formats.csv_files import Cell

FIGURES = [
    *("unreviewed", "approved", "rejected", "skipped", "minutes", "median_seconds"),
    *("agreement", "checks_passed", "checks_seen", "approval_rate"),
]
COMPLETION = ["completed", "completed_at", "study_id", "session_id"]


def payment_rows(campaign: Campaign) -> Iterator[list[Cell]]:
    """People are paid by this file, so it never uses the cached statistics."""
    answers = defaultdict(list)
    for answer in load_answers(campaign):
        answers[answer.annotator, answer.participation].append(answer)
    skips = campaign.assignments.filter(state__in=(State.SKIPPED, State.FLAGGED))
    skip_counts = skips.values_list("annotator", "participation").annotate(Count("pk"))
    skipped = {(annotator, visit): count for annotator, visit, count in skip_counts}
    participations: defaultdict[int, list[Participation | None]] = defaultdict(list)
    for participation in campaign.participations.order_by("pk"):
        participations[participation.annotator_id].append(participation)
    annotators = list(campaign.annotators())
    records = admission.records_of(annotators)

    yield ["annotator", "participant_id", *FIGURES, *COMPLETION]
    for annotator in annotators:
        visits = participations[annotator.pk]
        # A participant's answers that were imported from a file belong to no participation.
        if not visits or (annotator.pk, None) in answers:
            visits.append(None)
        for visit in visits:
            author = annotator.pk, visit.pk if visit else None
            figures = vars(summarise(answers[author])) | {
                "skipped": skipped.get(author, 0),
                "approval_rate": records[annotator.pk].rate,
            }
            yield [
                str(annotator),
                annotator.label if annotator.kind == Annotator.Kind.CROWD else "",
                *(figure and round(figure, 1) for figure in map(figures.get, FIGURES)),
                *(_completion_cells(visit) if visit else [""] * len(COMPLETION)),
            ]


def _completion_cells(participation: Participation) -> list[Cell]:
    moment = participation.completed_at
    return [
        "yes" if moment else "no",
        moment.isoformat(timespec="seconds") if moment else "",
        participation.study_id,
        participation.session_id,
    ]
