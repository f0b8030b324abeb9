"""Turning a campaign's answers into a gold, or into judgments. The campaign stays open."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from django.db import transaction

from annotation.campaigns.kinds import Frozen
from annotation.models import Annotator, Campaign, Tag
from corpus.golds.contents import Entry, contents_of, voter_with
from corpus.models import Gold
from picturable.errors import Refusal
from picturable.text.profiles import Profile

PROFILE = Profile.NOUNS_AND_PHRASES


def freeze(campaign: Campaign, *, as_default: bool | None = None) -> Frozen:
    """If nobody has said whether the result becomes the default, `becomes_default` decides."""
    withdrawals = campaign.enrolments.withdrawn()
    withdrawn_before, origin = withdrawals.count(), _origin_of(campaign)
    with contents_of(_entries(campaign), origin, PROFILE) as contents:
        if not contents.size:
            raise Refusal(
                f"Nobody has tagged anything in {campaign} yet, so there is nothing to freeze."
            )
        protocol = campaign.protocol
        with transaction.atomic():
            campaign.dataset.lock()
            # While the answers were read, someone may have withdrawn, or a model's may have come.
            if (withdrawals.count(), _origin_of(campaign)) == (withdrawn_before, origin):
                is_default = becomes_default(campaign) if as_default is None else as_default
                version = campaign.kind.store(contents, protocol)
                if is_default:
                    campaign.kind.set_default(version)
                return version
    return freeze(campaign, as_default=as_default)


def becomes_default(campaign: Campaign) -> bool:
    """The default follows its name's newest version. An older one was chosen on purpose."""
    kind = campaign.kind
    if default := kind.default_version:
        return default.holds_withdrawn or default == kind.versions.last()
    return kind.displaces_nothing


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
