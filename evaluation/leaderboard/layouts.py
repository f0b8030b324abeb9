"""The headings and columns of each task's leaderboard."""

from typing import NamedTuple

from picturable.measures.top_k import CUTOFFS
from tagging.models import Task


class Layout(NamedTuple):
    tables: dict[str, dict[str, dict[str, str]]]
    """Each table's groups of columns, and within a group each measure's heading."""
    curve_caption: str
    curve_axis: str
    shows_pool: bool
    shows_modes: bool

    def measures_by_table(self) -> list[list[str]]:
        return [
            [measure for group in groups.values() for measure in group]
            for groups in self.tables.values()
        ]


LAYOUTS = {
    Task.TAGGING: Layout(
        tables={
            "Top K": {f"Top {k}": {f"p@{k}": "P", f"r@{k}": "R", f"f1@{k}": "F1"} for k in CUTOFFS},
            "Best and out of ten": {
                "Best": {"best_p": "P", "best_r": "R"},
                "Best, mode": {"best_mode_p": "P", "best_mode_r": "R"},
                "Out of ten": {"oot_p": "P", "oot_r": "R"},
                "Out of ten, mode": {"oot_mode_p": "P", "oot_mode_r": "R"},
            },
        },
        curve_caption="Pooled {curve} over K",
        curve_axis="Tags taken (K)",
        shows_pool=False,
        shows_modes=True,
    ),
    Task.ILLUSTRATION: Layout(
        tables={"All measures": {"Own picture": {"top1": "Top 1", "top5": "Top 5", "mrr": "MRR"}}},
        curve_caption="Right picture among the first K",
        curve_axis="Pictures taken (K)",
        shows_pool=True,
        shows_modes=False,
    ),
}
