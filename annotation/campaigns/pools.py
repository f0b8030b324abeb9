"""The tags that a judging campaign shows, with no trace of which run gave which."""

import random
from collections.abc import Sequence

from django.utils.translation import gettext as _

from corpus.models import Dataset
from corpus.tag_sources import RUNS, TAG_SOURCES
from picturable import names
from picturable.errors import Refusal
from picturable.formats.tag_files.answer import RIGHT, WRONG, Pick
from picturable.text.keys import Key

MAX_POOL_SIZE = 400


def run_ids_of(dataset: Dataset, labels: Sequence[str], depth: int) -> list[int]:
    if not labels:
        raise Refusal("Name the runs to judge.", field="judges")
    choices = TAG_SOURCES[RUNS].choices(dataset)
    for label in labels:
        if label not in choices:
            raise names.not_found(f"finished run of a tagger on {dataset}", label, choices)
    ids = [pk for label in dict.fromkeys(labels) for pk in choices[label]]
    if len(ids) * depth > MAX_POOL_SIZE:
        raise Refusal(
            f"That could put over {MAX_POOL_SIZE} tags on a picture. Take fewer runs.",
            field="judges",
        )
    return ids


def pooled(rankings: Sequence[Sequence[str]], depth: int, key: Key) -> list[str]:
    firsts = (tag for tags in rankings for tag in key.distinct(tags, depth).values())
    # Of a tag's spellings, the shortest is usually its base form.
    return sorted(key.distinct(sorted(firsts, key=lambda tag: (len(tag), tag))).values())


def shuffled(pool: Sequence[str], assignment_id: int) -> list[str]:
    """Each judge gets another order, which stays the same when the page is loaded again."""
    return random.Random(assignment_id).sample(pool, len(pool))


def marked(pool: Sequence[str], picked: Sequence[Pick]) -> list[Pick]:
    """Returns the pool with a judge's marks, which must cover all of it."""
    marks = {pick.text: pick.mark for pick in picked}
    if unknown := marks.keys() - set(pool):
        raise Refusal(_("“%(tag)s” is not one of the tags to judge.") % {"tag": min(unknown)[:80]})
    if unmarked := [tag for tag in pool if marks.get(tag) not in (RIGHT, WRONG)]:
        raise Refusal(
            _("Mark every tag right or wrong. “%(tag)s” has no mark.") % {"tag": unmarked[0]}
        )
    return [Pick(tag, mark=marks[tag]) for tag in pool]
