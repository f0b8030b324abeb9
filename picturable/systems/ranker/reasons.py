"""Short explanations of why the ranker gave a tag."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

MAX_REASONS = 3
MIN_LOG_ODDS = 0.05
PLAIN_FACTS = ("near", "title", "frequency", "names")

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
    "memory": ("a tag in training", lambda values: values["memory:in golds"] > 0),
    "similar": ("a tag of similar texts", lambda values: values["similar:in 40 golds"] > 0),
    "picture": ("a tag of similar pictures", lambda values: values["picture:in 40 golds"] > 0),
}


def reasons_for(
    names: Sequence[str], row: Iterable[float], contributions: Iterable[float]
) -> list[str]:
    """Returns what is true of a tag, starting with what raised its score most in the trees."""
    values = dict(zip(names, row, strict=True))
    raised: defaultdict[str, float] = defaultdict(float)
    for name, contribution in zip(names, contributions, strict=True):
        raised[name.partition(":")[0]] += contribution
    # The prior has already paid for the plain facts, so those count even if the trees add nothing.
    groups = [
        group
        for group in REASONS
        if group in raised and (group in PLAIN_FACTS or raised[group] >= MIN_LOG_ODDS)
    ]
    groups.sort(key=lambda group: -raised[group])
    reasons = [REASONS[group][0] for group in groups if REASONS[group][1](values)]
    is_in_text = values["frequency:count"] > 0
    return reasons[:MAX_REASONS] or ["once in the text" if is_in_text else "a tag in training"]
