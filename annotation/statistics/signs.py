"""Screening a campaign's answers for signs that their authors need a look."""

from collections.abc import Mapping, Sequence

from annotation.models import Annotator, Campaign, State
from annotation.statistics.answers import ScoredAnswer, by_task
from corpus.tag_sources import RUNS, TAG_SOURCES
from picturable.measures.screening import Finding, Response, Screening

UNSCREENED = (Annotator.Kind.COUNTS, Annotator.Kind.MODEL)


def stored_runs(campaign: Campaign) -> dict[str, int]:
    """Returns the id of a run for each row that people's tags may have been taken from."""
    rows = TAG_SOURCES[RUNS].choices(campaign.dataset) if campaign.kind.gives_tags else {}
    return {name: run_ids[0] for name, run_ids in rows.items() if run_ids}


class CampaignScreening:
    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self._runs = campaign, stored_runs(campaign)
        self._screening = Screening(is_judging=not campaign.kind.gives_tags)
        self._people, self._unrejected = set[int](), set[int]()

    def add(self, batch: Sequence[ScoredAnswer]) -> None:
        answers = by_task(answer for answer in batch if answer.kind not in UNSCREENED)
        tasks = self._campaign.tasks.filter(pk__in=answers)
        items = list(tasks.values_list("pk", "item", "item__text"))
        is_compared = self._screening.wants_runs_for([answer.annotator for answer in batch])
        rankings = self._rankings([item for _, item, _ in items]) if is_compared else {}
        for task, item, text in items:
            runs = {
                name: by_item[item][0] for name, by_item in rankings.items() if by_item.get(item)
            }
            self._screening.add(
                text, answers[task][0].key, list(map(_response, answers[task])), runs
            )
            for answer in answers[task]:
                self._people.add(answer.annotator)
                if answer.state != State.REJECTED:
                    self._unrejected.add(answer.annotator)
                if answer.passes_check is not None:
                    self._screening.add_check(answer.annotator, has_passed=answer.passes_check)

    def findings(self) -> dict[int, Finding]:
        campaign = self._campaign
        for annotator in campaign.assignments.skipped_checks().values_list("annotator", flat=True):
            self._screening.add_check(annotator, has_passed=False)
        excluded = campaign.enrolments.excluded().values_list("annotator", flat=True)
        return self._screening.findings({*excluded, *(self._people - self._unrejected)})

    def _rankings(self, item_ids: Sequence[int]) -> Mapping[str, Mapping[int, list[list[str]]]]:
        return {
            name: TAG_SOURCES[RUNS].rankings([run], item_ids) for name, run in self._runs.items()
        }


def _response(answer: ScoredAnswer) -> Response:
    return Response(
        answer.annotator,
        answer.tags,
        answer.wrong_tags,
        answer.seconds,
        has_pasted=answer.has_pasted,
        is_short=answer.nothing_more_fits,
    )
