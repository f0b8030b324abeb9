"""A picture to tag, with everything that its annotator may see."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple, Self

from annotation.models import Campaign, State, Task
from corpus.models import Picture

# Each candidate is [start, end, group]. Candidates that are the same tag share a group. The group
# of a function word, such as "with", is negative.
Candidates = Sequence[Sequence[int]]

RULES = ("min_tags", "spans", "own_words", "asks_marks", "allows_fewer")


class WorkDetails(NamedTuple):
    state: str
    claimed_at: datetime | None
    expires_at: datetime | None
    lease: float
    """The time allowed for an answer, in seconds."""
    min_tags: int
    spans: str
    own_words: bool
    asks_marks: bool
    allows_fewer: bool
    title: str
    text: str
    language: str
    picture: str
    words: Candidates
    phrases: Candidates
    pool: list[str]

    @classmethod
    def without_assignment(cls, task: Task) -> Self:
        """Describes a task for practice or a preview, which take no seat."""
        campaign, item, offer = task.campaign, task.item, task.offer
        return cls(
            state=State.OPEN,
            claimed_at=None,
            expires_at=None,
            lease=campaign.lease.total_seconds(),
            picture=item.picture_id,
            **{name: getattr(campaign, name) for name in RULES},
            **{name: getattr(item, name) for name in ("title", "text", "language")},
            **{name: getattr(offer, name) for name in ("words", "phrases", "pool")},
        )

    @property
    def takes_any_span(self) -> bool:
        return self.spans == Campaign.Spans.ANY

    def seconds_until(self, now: datetime, reported: float | None) -> float | None:
        """Returns the time spent on the picture. `reported` is what the page's clock says.

        A time beyond the lease was mostly spent elsewhere, so it is not known.
        """
        if self.claimed_at is None or self.expires_at is None:
            return None
        since_claim = (now - self.claimed_at).total_seconds()
        since_last_shown = (now - self.expires_at).total_seconds() + self.lease
        times = (
            (since_claim, since_last_shown) if reported is None else (min(reported, since_claim),)
        )
        return next((seconds for seconds in times if 0 <= seconds <= self.lease), None)

    def as_json(self, assignment: int | str, done: int, cap: int | None) -> dict[str, Any]:
        return {
            "assignment": assignment,
            "title": self.title,
            "text": self.text,
            "language": self.language,
            "picture": Picture(digest=self.picture).display_url,
            "words": _candidates_as_json(self.words),
            "phrases": _candidates_as_json(self.phrases),
            **{name: getattr(self, name) for name in RULES},
            "done": done,
            "cap": cap,
        }


def _candidates_as_json(candidates: Candidates) -> list[dict[str, int]]:
    return [{"start": start, "end": end, "group": group} for start, end, group in candidates]
