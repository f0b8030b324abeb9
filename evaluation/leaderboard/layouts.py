"""The headings and columns of each task's leaderboard."""

from typing import NamedTuple

from evaluation.scores.scopes import ScoreScope
from tagging.models import Task

BEST_AND_OOT = {
    "Best": {"best_p": "P", "best_r": "R"},
    "Best, mode": {"best_mode_p": "P", "best_mode_r": "R"},
    "Out of ten": {"oot_p": "P", "oot_r": "R"},
    "Out of ten, mode": {"oot_mode_p": "P", "oot_mode_r": "R"},
}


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


ILLUSTRATION = Layout(
    tables={"All measures": {"Own picture": {"top1": "Top 1", "top5": "Top 5", "mrr": "MRR"}}},
    curve_caption="Right picture among the first K",
    curve_axis="Pictures taken (K)",
    shows_pool=True,
    shows_modes=False,
)


def layout_of(scope: ScoreScope) -> Layout:
    if scope.task == Task.ILLUSTRATION:
        return ILLUSTRATION

    def by_cutoff(title: str, **headings: str) -> dict[str, dict[str, str]]:
        return {
            f"{title} {k}": {f"{name}@{k}": heading for name, heading in headings.items()}
            for k in scope.scoring.cutoffs
        }

    tables = {
        "Top K": by_cutoff("Top", p="P", r="R", f1="F1"),
        "Best and out of ten": BEST_AND_OOT,
        "Recall by where a gold tag is": by_cutoff(
            "Recall, top", r_in_text="In the text", r_not_in_text="Not in it"
        ),
    }
    if scope.judgment_sets:
        tables["Judged"] = by_cutoff("Judged, top", judged_p="P", judged_coverage="Coverage")
    return Layout(
        tables,
        curve_caption="Pooled {curve} over K",
        curve_axis="Tags taken (K)",
        shows_pool=False,
        shows_modes=True,
    )
