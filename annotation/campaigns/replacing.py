"""Taking frozen versions out of use after a withdrawal, and making the next ones."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack

from django.db import transaction
from django.db.models import Q

from annotation.campaigns.freezing import PROFILE, as_gold, voter_id
from annotation.campaigns.kinds import Frozen
from annotation.models import ANSWERED, Annotator, Campaign, Ending
from corpus.golds.contents import Entry, contents_of
from corpus.golds.secrecy import EVERYTHING


def retire_versions(campaign: Campaign, annotator: Annotator) -> list[Frozen]:
    """Marks and returns the versions that hold the person's answers, or may hold them."""
    answers = campaign.assignments.filter(annotator=annotator, state__in=ANSWERED)
    items, person = Q(item__in=answers.values("task__item")), voter_id(annotator.pk)
    retired = [
        version
        for version in campaign.frozen_versions
        if any(
            entry.voters is None or any(voter["id"] == person for voter in entry.voters)
            for entry in campaign.kind.read(version, items).entries
        )
    ]
    campaign.frozen_versions.filter(pk__in=[version.pk for version in retired]).update(
        holds_withdrawn=True
    )
    return retired


def replace_retired(campaign: Campaign) -> None:
    """Makes the next versions from what was frozen, so that no later answer slips in."""
    kind, withdrawn, outdated = campaign.kind, _withdrawn_voters(campaign), _outdated(campaign)
    with ExitStack() as stack:
        successors = []
        for version in outdated:
            entries, origin, protocol = kind.read(version, EVERYTHING)
            rest = stack.enter_context(contents_of(_without(entries, withdrawn), origin, PROFILE))
            if "study" in protocol:
                # A tag may have owed its place to the person's vote.
                endings = protocol["study"]["endings"] | {Ending.WITHDRAWN.label: len(withdrawn)}
                protocol = {**protocol, "study": protocol["study"] | {"endings": endings}}
                rest, protocol = stack.enter_context(as_gold(rest, protocol))
            successors.append((version, rest, protocol))
        with transaction.atomic():
            campaign.dataset.lock()
            # While the versions were read, someone may have withdrawn or frozen the campaign.
            if (withdrawn, outdated) == (_withdrawn_voters(campaign), _outdated(campaign)):
                default = kind.default_version
                for version, remaining, protocol in successors:
                    successor = kind.store(remaining, protocol) if remaining.size else None
                    if version == default:
                        kind.set_default(successor)
                return
    replace_retired(campaign)


def _outdated(campaign: Campaign) -> list[Frozen]:
    """Returns the versions to make again, which are at most the default and the newest."""
    default, newest = campaign.kind.default_version, campaign.frozen_versions.last()
    if default and newest and default != newest and default.holds_withdrawn:
        # The newest comes last, so that the name alone goes on meaning the latest answers.
        return [default, newest]
    return [newest] if newest and newest.holds_withdrawn else []


def _withdrawn_voters(campaign: Campaign) -> set[str]:
    return set(map(voter_id, campaign.enrolments.withdrawn().values_list("annotator", flat=True)))


def _without(entries: Iterable[Entry], withdrawn: Collection[str]) -> Iterator[Entry]:
    """An entry whose voters are not known is left out, because it may be a withdrawn person's."""
    for item, votes, voters in entries:
        kept = [place for place, voter in enumerate(voters or ()) if voter["id"] not in withdrawn]
        if voters and kept:
            yield Entry(item, [votes[place] for place in kept], [voters[place] for place in kept])
