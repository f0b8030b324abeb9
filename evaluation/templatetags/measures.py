from django import template

from evaluation.leaderboard.wording import name_of_measure
from picturable.systems.catalogue import catalogue
from tagging.models import Run

register = template.Library()
register.filter("plain", lambda measure: name_of_measure(measure).plain)
register.filter("in_papers", lambda measure: name_of_measure(measure).in_papers)


@register.filter
def summary(run: Run) -> str:
    """Says what a built-in system does. An upload may have the name of one that came later."""
    system = None if run.is_upload else catalogue().get(run.system)
    return system.summary if system else ""
