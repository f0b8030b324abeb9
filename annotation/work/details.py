"""A picture to tag, with everything that its annotator may see."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple, Self

from annotation.models import Campaign, State, Task
from corpus.models import Picture

# Each candidate is [start, end, group]. Candidates that are the same tag share a group.
Candidates = Sequence[Sequence[int]]

RULES = ("min_tags", "spans", "own_words", "asks_marks", "allows_fewer")


class WorkDetails(NamedTuple):
    state: str
    claimed_at: datetime | None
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
            lease=campaign.lease.total_seconds(),
            picture=item.picture_id,
            **{name: getattr(campaign, name) for name in RULES},
            **{name: getattr(item, name) for name in ("title", "text", "language")},
            **{name: getattr(offer, name) for name in ("words", "phrases", "pool")},
        )

    @property
    def takes_any_span(self) -> bool:
        return self.spans == Campaign.Spans.ANY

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
