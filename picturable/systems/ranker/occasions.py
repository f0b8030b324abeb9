"""The keywords that say when or why a picture was taken, and not what it shows.

Other pictures may look alike and still be of another day, so these never spread to them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from picturable.systems.ranker.text_features import Column

# The list is model-written, and has keys in English, German, French, Spanish and Polish.
OCCASIONS = frozenset(
    """anniversary birthday christmas conference easter excursion holiday honeymoon outing reunion
    trip vacation visit wedding weekend ausflug ferien geburtstag hochzeit ostern reise urlaub
    weihnachten wochenende anniversaire mariage noël vacance vacances voyage boda cumpleaños
    excursión navidad vacación vacaciones viaje urlop urodziny wakacje wesele wycieczka""".split()
)
MIN_PICTURES_TO_COMPARE, MAX_PICTURES_COMPARED = 4, 200
# A keyword that most pictures have may well be on the next one too, whatever that shows.
MAX_SHARE_OF_PICTURES = 0.25
MIN_COHERENCE = 0.55


def occasions_among(golds: Sequence[Mapping[str, float]], pictures: Column) -> set[str]:
    """Takes each picture's keys and its unit vector, which is empty without sight."""
    holders = defaultdict(list)
    for number, gold in enumerate(golds):
        for tag_key in gold:
            holders[tag_key].append(number)
    most = MAX_SHARE_OF_PICTURES * len(golds) if pictures.size else 0
    return {
        tag_key
        for tag_key, numbers in holders.items()
        if any(map(str.isdigit, tag_key))
        or not OCCASIONS.isdisjoint(tag_key.split())
        or (
            MIN_PICTURES_TO_COMPARE <= len(numbers) <= most
            and _coherence(numbers, pictures) < MIN_COHERENCE
        )
    }


def _coherence(numbers: list[int], pictures: Column) -> float:
    """Returns the chance that a picture with a keyword is more like its others than one without.

    That is 0.5 for a keyword such as "to print", whose pictures have nothing in common.
    """
    centred = pictures - pictures.mean(axis=0)
    total, without = centred[numbers].sum(axis=0), np.delete(centred, numbers, axis=0)
    held_out = centred[numbers[:MAX_PICTURES_COMPARED]]
    others = total - held_out
    return float(np.mean((held_out * others).sum(axis=1) > without @ others.T))
