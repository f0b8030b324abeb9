"""The runs behind one row of a leaderboard: one run, or several that differ only in their seed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tagging.models import Run

MAX_VALUE_LENGTH = 40


class Series(NamedTuple):
    runs: tuple[Run, ...]

    @classmethod
    def of(cls, run: Run) -> "Series":
        return cls((run,))

    @property
    def first(self) -> Run:
        return self.runs[0]

    @property
    def subject(self) -> str:
        """Names the series in the table of stored scores."""
        first, size = self.first.pk, len(self.runs)
        return f"run {first}" if size == 1 else f"{size} runs {first}-{self.runs[-1].pk}"


def in_series(runs: Iterable[Run]) -> list[Series]:
    """Groups runs into their series, oldest first."""
    groups = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.pk):
        groups[run.series or run.pk].append(run)
    return [Series(tuple(group)) for group in groups.values()]


def differing_settings(runs: Sequence[Run]) -> dict[Run, str]:
    """Says, for each run, how it differs from the other runs of its system."""
    described = {}
    for run in runs:
        peers = [other for other in runs if other.system == run.system]
        has_seeds = any(peer.series for peer in peers)
        described[run] = ", ".join(
            f"{name}={str(value)[:MAX_VALUE_LENGTH]}"
            for name, value in run.settings.items()
            if value != ""
            and any(peer.settings.get(name) != value for peer in peers)
            and not (name == "seed" and has_seeds)
        )
    return described
