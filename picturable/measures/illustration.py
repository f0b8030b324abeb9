"""How high an illustrator ranks a text's own picture: top 1, top 5 and mean reciprocal rank."""

from picturable.measures.fractions import Columns, Counts, Fraction

MEASURES = ["top1", "top5", "mrr"]


def count(rank: int | None, *, attempted: bool = True) -> Counts:
    """One text's counts. `rank` starts at 1, and is None if the picture was not listed."""
    return {
        "items": 1,
        "attempted": int(attempted),
        "top1": int(rank == 1),
        "top5": int(rank is not None and rank <= 5),
        "mrr": 1 / rank if rank else 0,
    }


def fractions(columns: Columns) -> dict[str, Fraction]:
    return {name: Fraction.of(columns, name, "items") for name in MEASURES}
