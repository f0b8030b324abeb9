"""The charts of a parameter search."""

from collections.abc import Iterator, Sequence

from common.plots import Plot, Point, Series
from evaluation.models import Trial


def trial_charts(trials: Sequence[Trial], measure: str) -> Iterator[Plot]:
    """One chart for each parameter that has several values."""
    scored = [(dict(trial.settings), trial.score) for trial in trials if trial.score is not None]
    if not scored:
        return
    for name, _ in trials[0].settings:
        values = list(dict.fromkeys(dict(trial.settings)[name] for trial in trials))
        if len(values) < 2:
            continue
        if all(isinstance(value, int | float) for value in values):
            values.sort()
        points = [
            Point(values.index(settings[name]), score, f"{_as_text(settings)}: {score:.2f}")
            for settings, score in scored
        ]
        best = {point.x: point for point in sorted(points, key=lambda point: point[:2])}
        series = [Series("the best for each value", list(best.values()))]
        if others := [point for point in points if point not in best.values()]:
            series.append(Series("other trials", others, is_joined=False))
        ticks = {-0.5: "", len(values) - 0.5: ""} | dict(enumerate(map(str, values)))
        yield Plot(f"{measure} on dev, by {name}", name, measure, series, ticks, from_zero=False)


def _as_text(settings: dict[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items())
