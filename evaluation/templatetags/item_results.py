from django import template

from corpus.models import Item
from evaluation.scores.galleries import Answer, answers_for

register = template.Library()


@register.simple_tag
def item_results(item: Item, is_masked: bool) -> list[tuple[str, list[Answer], list[Answer]]]:
    """Returns each gold's heading, the systems' answers, and apart from those the baselines'."""
    return [
        (
            heading,
            [answer for answer in answers if not answer.is_baseline],
            [answer for answer in answers if answer.is_baseline],
        )
        for heading, answers in answers_for(item, with_gold=not is_masked)
    ]
