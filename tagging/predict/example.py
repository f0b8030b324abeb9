"""What the front page shows of stored data: an example, and the stops of the tour."""

from typing import Any

from accounts.models import User
from corpus.models import Dataset
from tagging.corrections.results import rows_shown_to
from tagging.models import ItemTags, Suggester

TOUR = "tour"
FINISHED_CAMPAIGN, OPEN_CAMPAIGN = "tour-model-labelled", "tour-practice"


def example_for(user: User, after: int | None) -> ItemTags | None:
    """Returns the tour's first tagged picture, or the one after `after`.

    With no tour, the pictures are those of the first dataset that has tags.
    """
    datasets = Dataset.objects.filter(pk__in=Suggester.objects.values("dataset"))
    dataset = datasets.filter(name=TOUR).first() or datasets.first()
    if dataset is None:
        return None
    rows = rows_shown_to(user, dataset).select_related("item__picture", "item__analysis")
    following = rows.filter(item__position__gt=after).first() if after is not None else None
    return following or rows.first()


def tour_stops() -> dict[str, Any]:
    """A path is offered only while all that it leads to is there."""
    tour = Dataset.objects.filter(name=TOUR).first()
    if tour is None:
        return {}
    campaigns = tour.campaigns.filter(name__in=(FINISHED_CAMPAIGN, OPEN_CAMPAIGN))
    runs = tour.runs.filter(gold=tour.default_gold_id).exclude(finished_at=None).order_by("pk")
    return {
        "tour": tour,
        "tour_gold": tour.golds.filter(name=FINISHED_CAMPAIGN).first(),
        "has_tour_campaigns": campaigns.count() == 2,
        "tour_runs": list(runs.values_list("pk", flat=True)[:2]),
    }
