"""The five steps of a study, and which of them comes next."""

from typing import NamedTuple

from django.urls import reverse

from annotation.models import Campaign, State
from corpus.models import Dataset


class Step(NamedTuple):
    name: str
    address: str
    """It is empty if the step cannot be taken yet."""
    advice: str = ""


class Progress(NamedTuple):
    steps: list[Step]
    done: int

    @property
    def next(self) -> Step:
        return self.steps[self.done]


def progress_of(dataset: Dataset, campaign: Campaign | None) -> Progress:
    imported = Step("Import", dataset.get_absolute_url())
    if campaign is None:
        address = reverse("new-campaign", args=[dataset.name])
        invite = Step("Invite", address, "Start a campaign, in which people tag these pictures")
        later = [Step(name, "") for name in ("Review", "Freeze", "Compare")]
        return Progress([imported, invite, *later], done=1)

    def page(name: str) -> str:
        return reverse(name, args=[campaign.name])

    frozen = campaign.frozen_versions.filter(holds_withdrawn=False).last()
    gold = {"gold": str(frozen)} if frozen and campaign.kind.gives_tags else None
    board = reverse("leaderboard", args=[dataset.name], query=gold) if frozen else ""
    steps = [
        imported,
        Step("Invite", page("campaign-people"), "Make a link, and send it to people"),
        Step("Review", page("review"), "Look at the answers so far"),
        Step("Freeze", page("freeze-campaign"), "Freeze the answers, to score taggers against"),
        Step("Compare", board, "See which tagger does best"),
    ]
    answers = campaign.assignments
    if frozen:
        return Progress(steps, done=4)
    if answers.filter(state=State.SUBMITTED).exists():
        return Progress(steps, done=2)
    return Progress(steps, done=3 if answers.counted().exists() else 1)
