from django import template

from jobs.kinds import stage_of
from jobs.models import Job
from jobs.status import progress_of

register = template.Library()
register.filter("progress", progress_of)


@register.filter
def stage_label(job: Job) -> str:
    return stage_of(job).label
