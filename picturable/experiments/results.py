"""The scores of one system, and tests between systems."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from picturable import names
from picturable.errors import Refusal
from picturable.measures.fractions import Fraction
from picturable.measures.significance import PairTest, pair_tests


@dataclass(frozen=True)
class Evaluation:
    """Scores are percentages. A measure that applies to no item is left out."""

    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    sizes: dict[str, int]
    deviations: dict[str, float]
    per_item: dict[Any, dict[str, float]] = field(repr=False)
    _fractions: dict[str, Fraction] = field(repr=False, compare=False)
    _basis: Hashable = field(repr=False, compare=False)
    """The gold and the way of scoring, which two systems must share to be tested."""

    def against(self, other: "Evaluation", measure: str | None = None) -> PairTest:
        return compare({"this": self, "other": other}, measure).tests[0]

    def to_pandas(self, *, per_item: bool = False) -> Any:
        """Returns a table with a row for each measure, or for each item."""
        if per_item:
            return _table([{"id": item, **own} for item, own in self.per_item.items()], "id")
        return _table([{"measure": name, **self.figures(name)} for name in self.scores], "measure")

    def figures(self, measure: str) -> dict[str, float]:
        low, high = self.intervals[measure]
        spread = {"deviation": self.deviations[measure]} if measure in self.deviations else {}
        return {
            "score": self.scores[measure],
            **spread,
            "low": low,
            "high": high,
            "n": self.sizes[measure],
        }


@dataclass(frozen=True)
class Comparison:
    measure: str
    systems: dict[str, Evaluation]
    """The systems, best first."""
    tests: list[PairTest]

    def to_pandas(self, *, pairs: bool = False) -> Any:
        """Returns a table with a row for each system, or for each pair of systems."""
        if pairs:
            rows = [test._asdict() | {"significant": test.is_significant} for test in self.tests]
            return _table(rows, ["one", "other"]).drop(columns="p_chi_squared")
        rows = [
            {"system": name, **result.figures(self.measure), "ahead_of": self.behind(name)}
            for name, result in self.systems.items()
        ]
        return _table(rows, "system")

    def behind(self, name: str) -> list[str]:
        """Returns the systems that the named one is significantly ahead of."""
        return [
            test.other if test.one == name else test.one
            for test in self.tests
            if test.is_significant and name == (test.one if test.difference > 0 else test.other)
        ]


def compare(systems: Mapping[str, Evaluation], measure: str | None = None) -> Comparison:
    """Tests every pair of systems by paired randomisation, as the leaderboard does."""
    results = list(systems.values())
    if len(results) < 2:
        raise Refusal("Give at least two systems to compare.")
    if len({result._basis for result in results}) > 1:
        raise Refusal("The systems were scored on different golds, or in different ways.")
    shared = [name for name in results[0].scores if all(name in one.scores for one in results)]
    measure = measure or next(iter(shared), "")
    if measure not in shared:
        raise names.not_found("measure that all were scored by", measure, shared)
    tests = pair_tests({name: result._fractions[measure] for name, result in systems.items()})
    ranked = sorted(systems.items(), key=lambda system: -system[1].scores[measure])
    return Comparison(measure, dict(ranked), tests)


def _table(rows: Sequence[Mapping[str, Any]], index: str | list[str]) -> Any:
    try:
        import pandas
    except ImportError:
        raise Refusal("Tables need pandas. Install it with: pip install pandas") from None
    return pandas.DataFrame(rows).set_index(index) if rows else pandas.DataFrame()
