from django import template
from django.template.defaultfilters import linebreaks_filter
from django.utils.translation import gettext

from annotation.campaigns import markdown
from annotation.campaigns.instructions import BUILT_IN_INSTRUCTIONS
from annotation.campaigns.progress import Progress, progress_of
from annotation.models import Campaign
from corpus.models import Dataset

register = template.Library()


@register.filter
def instructions(campaign: Campaign) -> str:
    text = campaign.instructions
    text = gettext(text) if text in BUILT_IN_INSTRUCTIONS else text
    return (
        markdown.render(text, campaign.dataset) if campaign.is_markdown else linebreaks_filter(text)
    )


@register.filter
def consent_form(campaign: Campaign) -> str:
    return markdown.render(campaign.consent_text)


@register.simple_tag
def study_progress(dataset: Dataset, campaign: Campaign | None = None) -> Progress:
    """With no campaign named, this is the progress of the dataset's newest."""
    return progress_of(
        dataset, campaign or dataset.campaigns.filter(is_ready=True).order_by("pk").last()
    )
