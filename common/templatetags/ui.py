from datetime import datetime

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.timesince import timesince

from common.panels import PANELS
from picturable.text.languages import name_of

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(
    context: template.RequestContext,
    label: str,
    route: str,
    *args: str,
    exact: bool = False,
    also: str = "",
) -> str:
    """Renders a navigation link, which is marked as current on its own page.

    Unless `exact` is set, the link is also current on pages below its path, and below any of the
    space-separated paths in `also`.
    """
    address, current_path = reverse(route, args=args), context.request.path
    is_current = (
        current_path == address if exact else current_path.startswith((address, *also.split()))
    )
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', address, "page" if is_current else "false", label
    )


@register.simple_tag(takes_context=True)
def panels(context: template.RequestContext, slot: str) -> str:
    """Renders the panels that other apps have registered for this slot."""
    assert context.template is not None
    engine = context.template.engine
    names = [panel.name for panel in PANELS.values() if panel.slot == slot]
    return format_html_join(
        "", "{}", ([engine.get_template(name).render(context)] for name in names)
    )


@register.filter
def figure(value: float | None, decimals: int = 1) -> str:
    """Formats a number for a table. None becomes a dash."""
    return "–" if value is None else f"{value:,.{decimals}f}"


@register.filter
def p_value(value: float) -> str:
    return f"{value:.2g}"


@register.filter
def ago(moment: datetime) -> str:
    elapsed = timesince(moment, depth=1)
    return format_html(
        '<time datetime="{}" title="{}">{}</time>',
        moment.isoformat(timespec="seconds"),
        f"{moment:%Y-%m-%d %H:%M %Z}",
        "just now" if elapsed.startswith("0") else f"{elapsed} ago",
    )


@register.filter
def language(code: str) -> str:
    return name_of(code)
