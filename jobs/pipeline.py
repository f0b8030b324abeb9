"""How a kind of job is declared: stages in order, each split into steps that run side by side."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jobs.models import Job


SHORT_QUEUE = "picturable.short"
LONG_QUEUE = "picturable.long"
QUEUES = {"short": SHORT_QUEUE, "long": LONG_QUEUE}


def _one_step(job: "Job") -> list[None]:
    return [None]


@dataclass(frozen=True)
class Stage:
    """`chunks` gives one small JSON value per step, and `work` is called with each.

    `chunks` runs while the job is locked, so it only asks the database. `work` may be called again
    with the same chunk after a crash, so it must be safe to repeat.
    """

    label: str
    work: Callable[["Job", Any], None]
    chunks: Callable[["Job"], Iterable[Any]] = _one_step
    weight: int = 1
    """This stage's share of the progress bar."""


PIPELINES: dict[str, tuple[Stage, ...]] = {}
READ_FILES: set[str] = set()


def register(kind: str, *stages: Stage, reads_files: bool = False) -> str:
    """Call from an app's `pipelines` module.

    Stored jobs refer to `kind`, so it must not change, and to stages by their places, so a new one
    needs a migration.
    """
    PIPELINES[kind] = stages
    if reads_files:
        READ_FILES.add(kind)
    return kind
