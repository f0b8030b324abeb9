"""What an admin must know about texts that are imported, or are about to be."""

from collections import Counter
from collections.abc import Iterable, Sequence

from picturable.formats.datasets.markup import MARKUPS, markup_in
from picturable.text.languages import note_on_missing_models


def warnings_about(
    texts: Iterable[Sequence[str]], languages: Iterable[str], advice: str
) -> dict[str, str]:
    """Returns each warning with the field that mends it, or with "".

    `texts` has each item's title, text and caption. `advice` may name the `{markup}` found.
    """
    markups = Counter(filter(None, (markup_in(*parts) for parts in texts)))
    warnings = {}
    if note := note_on_missing_models(sorted(set(languages))):
        warnings[note] = ""
    for markup, count in markups.most_common(1):
        subject = "1 text looks" if count == 1 else f"{count:,} texts look"
        warnings[f"{subject} like {MARKUPS[markup]}. {advice.format(markup=markup)}"] = "markup"
    return warnings
