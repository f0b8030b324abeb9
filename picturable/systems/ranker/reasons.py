"""Short explanations of why the ranker gave a tag."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

MAX_REASONS = 3
MIN_LOG_ODDS = 0.05

Values = Mapping[str, float]

# For each group of features: the reason's text, and a test that the reason is plainly true.
REASONS: dict[str, tuple[str, Callable[[Values], bool]]] = {
    "near": (
        "near the picture",
        lambda values: values["near:in paragraph before"] + values["near:in paragraph after"] > 0,
    ),
    "title": ("in the title", lambda values: values["title:is in"] > 0),
    "frequency": ("frequent in the text", lambda values: values["frequency:count"] > 1),
    "position": ("early in the text", lambda values: values["position:first"] < 0.25),
    "names": ("a name", lambda values: values["names:name"] >= 0.5),
    "rarity": ("a rare word", lambda values: values["rarity:general"] > 4),
    "memory": ("picturable", lambda values: values["memory:in golds"] > 0),
    "similar": ("a tag of similar texts", lambda values: values["similar:in 40 golds"] > 0),
    "picture": ("a tag of similar pictures", lambda values: values["picture:in 40 golds"] > 0),
}


def reasons_for(
    names: Sequence[str], row: Iterable[float], contributions: Iterable[float]
) -> list[str]:
    """Returns a tag's reasons, starting with the group of features that raised its score most."""
    values = dict(zip(names, row, strict=True))
    raised: defaultdict[str, float] = defaultdict(float)
    for name, contribution in zip(names, contributions, strict=True):
        raised[name.partition(":")[0]] += contribution
    groups = sorted(raised.keys() & REASONS.keys(), key=lambda group: (-raised[group], group))
    reasons = [
        REASONS[group][0]
        for group in groups
        if raised[group] >= MIN_LOG_ODDS and REASONS[group][1](values)
    ]
    return reasons[:MAX_REASONS] or ["the best of the rest"]
