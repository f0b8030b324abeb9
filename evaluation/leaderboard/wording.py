"""The names that people read for measures and reference rows. Files keep the short ones."""

from typing import NamedTuple

from picturable.measures.references import MEAN_ANNOTATOR, TEXT_CEILING, UPPER_BOUND


class MeasureName(NamedTuple):
    plain: str
    in_papers: str


# A measure that has a K is listed by what comes before its @.
_MEASURES = {
    "p": ("Precision at {k}", "P@{k}"),
    "r": ("Recall at {k}", "R@{k}"),
    "f1": ("F1 at {k}", "F1@{k}"),
    "best_p": ("First tag, where given", "best P"),
    "best_r": ("First tag", "best R"),
    "best_mode_p": ("First tag is the favourite, where given", "best mode P"),
    "best_mode_r": ("First tag is the favourite", "best mode R"),
    "oot_p": ("Out of ten, where given", "oot P"),
    "oot_r": ("Out of ten", "oot R"),
    "oot_mode_p": ("Favourite among ten, where given", "oot mode P"),
    "oot_mode_r": ("Favourite among ten", "oot mode R"),
    "r_in_text": ("Recall at {k} of tags in the text", "R@{k} in text"),
    "r_not_in_text": ("Recall at {k} of other tags", "R@{k} not in text"),
    "judged_p": ("Judged right at {k}", "judged P@{k}"),
    "judged_coverage": ("Share judged at {k}", "coverage@{k}"),
    "top1": ("Own picture first", "top-1"),
    "top5": ("Own picture among five", "top-5"),
    "mrr": ("Mean reciprocal rank", "MRR"),
}
REFERENCE_NAMES = {
    UPPER_BOUND: "best annotator",
    MEAN_ANNOTATOR: "mean annotator",
    TEXT_CEILING: "text ceiling",
}


def name_of_measure(measure: str) -> MeasureName:
    family, _, k = measure.partition("@")
    return MeasureName(*(name.format(k=k) for name in _MEASURES[family]))
