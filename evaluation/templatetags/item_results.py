from django import template

from corpus.models import Item
from evaluation.scores.galleries import Answer, answers_for

register = template.Library()


@register.simple_tag
def item_results(item: Item, is_masked: bool) -> list[tuple[str, list[Answer]]]:
    return answers_for(item, with_gold=not is_masked)
