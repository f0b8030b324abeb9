"""Turning a campaign's answers into a gold, or into judgments. The campaign stays open."""

from collections import Counter, defaultdict
from typing import NamedTuple

from django.db import transaction

from annotation.models import Annotator, Campaign, Tag
from corpus.golds.judgments import make_judgment_set
from corpus.golds.versions import Voter, make_gold, voter_with
from corpus.models import Gold, JudgmentSet
from picturable.errors import Refusal
from picturable.formats.tag_files.answer import RIGHT, WRONG, Pick
from picturable.measures.judged import Judgment
from picturable.text.profiles import Profile


class Vote(NamedTuple):
    annotator: int
    picks: list[Pick]


def freeze(campaign: Campaign) -> Gold | JudgmentSet:
    withdrawals = campaign.enrolments.exclude(withdrawn_at=None)
    withdrawn_before = withdrawals.count()
    votes = _counted_votes(campaign)
    if not votes:
        raise Refusal(
            f"Nobody has tagged anything in {campaign} yet, so there is nothing to freeze."
        )
    with transaction.atomic():
        campaign.dataset.lock()
        # The votes may have those of someone who withdrew while they were read.
        if withdrawals.count() == withdrawn_before:
            return _store(campaign, votes)
    return freeze(campaign)


def _store(campaign: Campaign, votes: dict[int, list[Vote]]) -> Gold | JudgmentSet:
    by_model = campaign.assignments.counted().filter(annotator__kind=Annotator.Kind.MODEL).exists()
    if campaign.is_judging:
        judgments = {item: _judgments(of_item) for item, of_item in votes.items()}
        return make_judgment_set(campaign.dataset, campaign.name, judgments, by_model=by_model)
    return make_gold(
        campaign.dataset,
        campaign.name,
        {item: [[pick.text for pick in vote.picks] for vote in votes[item]] for item in votes},
        Gold.Origin.MODEL if by_model else Gold.Origin.PEOPLE,
        Profile.NOUNS_AND_PHRASES,
        campaign.sampled,
        voters={item: list(map(_voter, of_item)) for item, of_item in votes.items()},
        protocol=campaign.protocol,
    )


def voter_id(annotator: int) -> str:
    return f"annotator:{annotator}"


def _counted_votes(campaign: Campaign) -> dict[int, list[Vote]]:
    """One query reads the tags, so an answer that arrives meanwhile is wholly in or wholly out."""
    tags = Tag.objects.filter(assignment__in=campaign.assignments.counted()).values_list(
        "assignment__task__item_id", "assignment__annotator_id", *Pick._fields
    )
    picks: defaultdict[int, defaultdict[int, list[Pick]]] = defaultdict(lambda: defaultdict(list))
    for item, annotator, *fields in tags.iterator():
        picks[item][annotator].append(Pick(*fields))
    return {
        item: list(map(Vote._make, by_annotator.items())) for item, by_annotator in picks.items()
    }


def _voter(vote: Vote) -> Voter:
    spans = [(pick.start, pick.end) for pick in vote.picks]
    return voter_with(voter_id(vote.annotator), spans, [pick.mark for pick in vote.picks])


def _judgments(votes: list[Vote]) -> list[Judgment]:
    marks = Counter((pick.text, pick.mark) for vote in votes for pick in vote.picks)
    tags = sorted({tag for tag, _ in marks})
    return [Judgment(tag, marks[tag, RIGHT], marks[tag, WRONG]) for tag in tags]
