"""Turning a campaign's answers into a gold, or into judgments. The campaign stays open."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotation.campaigns.kinds import Frozen
from annotation.campaigns.votes import VoteRules, tidied
from annotation.models import Annotator, Campaign, Tag
from annotation.statistics.study_facts import study_facts
from corpus.golds.contents import Contents, Entry, contents_of, voter_with
from corpus.golds.vote_facts import vote_facts
from corpus.models import Gold
from picturable.errors import Refusal
from picturable.text.profiles import Profile

PROFILE = Profile.NOUNS_AND_PHRASES


def freeze(
    campaign: Campaign, *, as_default: bool | None = None, rules: VoteRules = VoteRules()
) -> Frozen:
    """If nobody has said whether the result becomes the default, `becomes_default` decides."""
    check_ready(campaign, rules)
    withdrawals = campaign.enrolments.withdrawn()
    withdrawn_before, origin = withdrawals.count(), _origin_of(campaign)
    with ExitStack() as stack:
        contents = stack.enter_context(contents_of(_entries(campaign), origin, PROFILE))
        protocol = campaign.protocol
        if campaign.kind.gives_tags:
            protocol |= rules.protocol | {"study": study_facts(campaign).model_dump()}
            contents, protocol = stack.enter_context(as_gold(contents, protocol))
        if not contents.size:
            raise Refusal(_why_empty(rules), field="min_votes" if rules.min_votes > 1 else "")
        with transaction.atomic():
            campaign.dataset.lock()
            # While the answers were read, someone may have withdrawn, or a model's may have come.
            if (withdrawals.count(), _origin_of(campaign)) == (withdrawn_before, origin):
                is_default = becomes_default(campaign) if as_default is None else as_default
                version = campaign.kind.store(contents, protocol)
                if is_default:
                    campaign.kind.set_default(version)
                return version
    return freeze(campaign, as_default=as_default, rules=rules)


@contextmanager
def as_gold(
    answers: Contents, protocol: Mapping[str, Any]
) -> Iterator[tuple[Contents, dict[str, Any]]]:
    """Applies the protocol's rules on votes, and adds the figures of the answers to it."""
    with contents_of(tidied(answers, VoteRules.of(protocol)), answers.origin, PROFILE) as kept:
        facts = {"votes": vote_facts(answers).model_dump(mode="json"), "items_kept": kept.size}
        yield kept, {**protocol, **facts}


def check_ready(campaign: Campaign, rules: VoteRules) -> None:
    if rules != VoteRules() and not campaign.kind.gives_tags:
        raise Refusal("Judgments keep every mark, so they have no votes to merge or drop.")
    if not _tags_of(campaign).exists():
        raise Refusal(
            f"Nobody has tagged anything in {campaign} yet, so there is nothing to freeze."
        )


def last_rules(campaign: Campaign) -> VoteRules:
    newest = campaign.frozen_versions.last() if campaign.kind.gives_tags else None
    return VoteRules.of(newest.protocol) if newest else VoteRules()


def _why_empty(rules: VoteRules) -> str:
    if rules.min_votes > 1:
        return f"No tag has {rules.min_votes} votes yet, so the gold would be empty."
    return "Every tag is a function word, so the gold would be empty."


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


def _tags_of(campaign: Campaign) -> QuerySet[Tag]:
    return Tag.objects.filter(assignment__in=campaign.assignments.counted())


def _entries(campaign: Campaign) -> Iterator[Entry]:
    """One query reads the tags, so an answer that arrives meanwhile is wholly in or wholly out."""
    item, annotator = "assignment__task__item_id", "assignment__annotator_id"
    tags = _tags_of(campaign).order_by(item, "assignment_id", "rank")
    rows = tags.values_list(item, annotator, "text", "start", "end", "mark").iterator()
    for item_id, of_item in groupby(rows, itemgetter(0)):
        votes, voters = [], []
        for annotator_id, of_voter in groupby(of_item, itemgetter(1)):
            _, _, texts, starts, ends, marks = map(list, zip(*of_voter, strict=True))
            spans = list(zip(starts, ends, strict=True))
            votes.append(texts)
            voters.append(voter_with(voter_id(annotator_id), spans, marks))
        yield Entry(item_id, votes, voters)
