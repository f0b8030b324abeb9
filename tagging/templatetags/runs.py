from django import template

from corpus.models import Dataset
from tagging.models import Run, Task
from tagging.topics import topics_of_item

register = template.Library()
register.simple_tag(topics_of_item, name="item_topics")


@register.simple_tag
def newest_tagging_run(dataset: Dataset) -> Run | None:
    return Run.objects.finished().filter(dataset=dataset, task=Task.TAGGING).first()
