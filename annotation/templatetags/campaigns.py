from django import template
from django.template.defaultfilters import linebreaks_filter
from django.utils.translation import gettext

from annotation.campaigns import markdown
from annotation.campaigns.instructions import BUILT_IN_INSTRUCTIONS
from annotation.models import Campaign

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
