"""The charts of a leaderboard."""

import math
from collections.abc import Iterator

from common.plots import Plot, Point, Series, power_ticks
from evaluation.leaderboard.board import Leaderboard
from evaluation.leaderboard.layouts import layout_of
from evaluation.leaderboard.wording import name_of_measure

MAX_CURVES_SHOWN = 6
MIN_SECONDS = 0.1


def of_leaderboard(board: Leaderboard) -> Iterator[Plot]:
    layout = layout_of(board.scope)
    leaders = board.rows[:MAX_CURVES_SHOWN]
    for curve in sorted(leaders[0].summary["curves"]):
        series = [
            Series(
                row.name,
                [
                    Point(k, value, f"{row.name} at {k}: {value:.1f}")
                    for k, value in enumerate(row.summary["curves"][curve], start=1)
                ],
            )
            for row in leaders
        ]
        caption = layout.curve_caption.format(curve=curve)
        ticks = {float(k): str(k) for k in (1, 5, 10, 15, 20)}
        yield Plot(caption, layout.curve_axis, f"{curve} (%)", series, ticks)

    measure = board.sorted_by
    points = [
        Point(
            math.log10(max(row.run.seconds, MIN_SECONDS)),
            row.scores[measure],
            f"{row.name}: {row.scores[measure]:.2f} in {row.run.seconds:,.1f} s",
            str(row.place),
        )
        for row in reversed(board.rows)
        if row.run and not row.run.is_upload and measure in row.scores
    ]
    if points:
        times = power_ticks(min(point.x for point in points), max(point.x for point in points))
        caption = "Quality against time, by place in the table"
        series = [Series("systems", points, is_joined=False)]
        yield Plot(
            caption, "Seconds to train and to answer", name_of_measure(measure).plain, series, times
        )
