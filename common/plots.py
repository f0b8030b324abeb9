"""The geometry of a chart of points and lines. Templates draw it as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

# The chart's size and the edges of its plotting area are in SVG units.
LEFT, RIGHT, TOP, BOTTOM = 44, 504, 14, 256
TARGET_TICK_COUNT = 5

Ticks = Mapping[float, str]


class Point(NamedTuple):
    x: float
    y: float
    title: str
    label: str = ""


class Series(NamedTuple):
    name: str
    points: Sequence[Point]
    is_joined: bool = True


@dataclass(frozen=True)
class Plot:
    caption: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    x_ticks: Ticks
    """The ticks of the x axis, which also set its range."""
    from_zero: bool = True

    @property
    def y_ticks(self) -> Ticks:
        values = [point.y for series in self.series for point in series.points]
        return round_ticks(0 if self.from_zero else min(values), max(values))

    @property
    def across(self) -> list[tuple[float, str]]:
        """The SVG coordinate and the label of each tick on the x axis."""
        return [
            (_svg_coordinate(x, self.x_ticks, LEFT, RIGHT), label)
            for x, label in self.x_ticks.items()
        ]

    @property
    def up(self) -> list[tuple[float, str]]:
        """The SVG coordinate and the label of each tick on the y axis."""
        ticks = self.y_ticks
        return [(_svg_coordinate(y, ticks, BOTTOM, TOP), label) for y, label in ticks.items()]

    @property
    def drawn(self) -> list[Series]:
        """The series, with their points converted to SVG coordinates."""
        y_ticks = self.y_ticks

        def moved(point: Point) -> Point:
            x, y = (
                _svg_coordinate(point.x, self.x_ticks, LEFT, RIGHT),
                _svg_coordinate(point.y, y_ticks, BOTTOM, TOP),
            )
            return point._replace(x=x, y=y)

        return [series._replace(points=list(map(moved, series.points))) for series in self.series]


def round_ticks(low: float, high: float) -> Ticks:
    """Returns about five ticks at round numbers, which together cover `low` to `high`."""
    rough_step = (high - low) / TARGET_TICK_COUNT or 1
    power = 10 ** math.floor(math.log10(rough_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough_step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return {n * step: f"{n * step:g}" for n in range(first, last + 1)}


def power_ticks(low: float, high: float) -> Ticks:
    """Returns ticks at powers of ten, for an axis whose values are logarithms to base ten."""
    first = math.floor(low)
    return {n: f"{10.0**n:,g}" for n in range(first, max(math.ceil(high), first + 1) + 1)}


def _svg_coordinate(value: float, ticks: Ticks, start: int, end: int) -> float:
    low, high = min(ticks), max(ticks)
    return round(start + (end - start) * (value - low) / (high - low), 1)
