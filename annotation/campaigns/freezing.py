"""Turning a campaign's answers into a gold, or into judgments. The campaign stays open."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from django.db import transaction

from annotation.models import Annotator, Campaign, Tag
from corpus.golds.contents import Contents, Entry, contents_of, voter_with
from corpus.golds.judgments import make_judgment_set
from corpus.golds.versions import marked_votes, store_gold
from corpus.models import Gold, JudgmentSet
from picturable.errors import Refusal
from picturable.formats.tag_files.answer import RIGHT, WRONG
from picturable.measures.judged import Judgment
from picturable.text.profiles import Profile


def freeze(campaign: Campaign) -> Gold | JudgmentSet:
    withdrawals = campaign.enrolments.withdrawn()
    withdrawn_before, origin = withdrawals.count(), _origin_of(campaign)
    with contents_of(_entries(campaign), origin, Profile.NOUNS_AND_PHRASES) as contents:
        if not contents.size:
            raise Refusal(
                f"Nobody has tagged anything in {campaign} yet, so there is nothing to freeze."
            )
        protocol = campaign.protocol
        with transaction.atomic():
            campaign.dataset.lock()
            # While the answers were read, someone may have withdrawn, or a model's may have come.
            if (withdrawals.count(), _origin_of(campaign)) == (withdrawn_before, origin):
                if campaign.is_judging:
                    return _store_judgments(campaign, contents)
                dataset, name = campaign.dataset, campaign.name
                return store_gold(dataset, name, contents, campaign.sampled, protocol)
    return freeze(campaign)


def voter_id(annotator: int) -> str:
    return f"annotator:{annotator}"


def _origin_of(campaign: Campaign) -> Gold.Origin:
    by_models = campaign.assignments.counted().filter(annotator__kind=Annotator.Kind.MODEL)
    return Gold.Origin.MODEL if by_models.exists() else Gold.Origin.PEOPLE


def _entries(campaign: Campaign) -> Iterator[Entry]:
    """One query reads the tags, so an answer that arrives meanwhile is wholly in or wholly out."""
    item, annotator = "assignment__task__item_id", "assignment__annotator_id"
    tags = Tag.objects.filter(assignment__in=campaign.assignments.counted())
    tags = tags.order_by(item, "assignment_id", "rank")
    rows = tags.values_list(item, annotator, "text", "start", "end", "mark").iterator()
    for item_id, of_item in groupby(rows, itemgetter(0)):
        votes, voters = [], []
        for annotator_id, of_voter in groupby(of_item, itemgetter(1)):
            _, _, texts, starts, ends, marks = map(list, zip(*of_voter, strict=True))
            spans = list(zip(starts, ends, strict=True))
            votes.append(texts)
            voters.append(voter_with(voter_id(annotator_id), spans, marks))
        yield Entry(item_id, votes, voters)


def _store_judgments(campaign: Campaign, contents: Contents) -> JudgmentSet:
    judgments = {entry.item: _judgments(entry) for entry in contents}
    by_model = contents.origin == Gold.Origin.MODEL
    return make_judgment_set(campaign.dataset, campaign.name, judgments, by_model=by_model)


def _judgments(entry: Entry) -> list[Judgment]:
    votes = marked_votes(entry.votes, entry.voters)
    marks = Counter((pick.text, pick.mark) for picks in votes for pick in picks)
    tags = sorted({tag for tag, _ in marks})
    return [Judgment(tag, marks[tag, RIGHT], marks[tag, WRONG]) for tag in tags]
