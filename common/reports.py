"""A file's rejected rows, as a page shows them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from common.labels import with_label
from picturable.errors import Rejection

MAX_PLACES_SHOWN = 10


@dataclass
class Fault:
    """One reason for rejecting rows, with the first few rows that it applies to."""

    reason: str
    places: list[str] = field(default_factory=list)
    more: int = 0


def faults_of(rejections: Iterable[Rejection]) -> list[Fault]:
    faults: dict[str, Fault] = {}
    for rejection in rejections:
        reason = with_label(rejection.reason, rejection.field)
        fault = faults.setdefault(reason, Fault(reason))
        if len(fault.places) < MAX_PLACES_SHOWN:
            fault.places.append(rejection.where)
        else:
            fault.more += 1
    return list(faults.values())
