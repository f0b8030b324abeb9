from django import template
from django.template.defaultfilters import linebreaks_filter

from annotation.campaigns import markdown
from annotation.models import Campaign

register = template.Library()


@register.filter
def instructions(campaign: Campaign) -> str:
    if campaign.is_markdown:
        return markdown.render(campaign.instructions, campaign.dataset)
    return linebreaks_filter(campaign.instructions)


@register.filter
def consent_form(campaign: Campaign) -> str:
    return markdown.render(campaign.consent_text)
