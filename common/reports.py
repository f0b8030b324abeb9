"""A file's rejected rows, as a page shows them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from common import wording

MAX_PLACES_SHOWN = 10


@dataclass
class Fault:
    """One reason for rejecting rows, with the first few rows that it applies to."""

    reason: str
    places: list[str] = field(default_factory=list)
    more: int = 0


def faults_of(rejections: Iterable[tuple[str, str]]) -> list[Fault]:
    faults: dict[str, Fault] = {}
    for where, reason in rejections:
        if reason not in faults:
            faults[reason] = Fault(wording.for_page(reason))
        if len(faults[reason].places) < MAX_PLACES_SHOWN:
            faults[reason].places.append(where)
        else:
            faults[reason].more += 1
    return list(faults.values())
