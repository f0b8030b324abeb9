"""Small charts as SVG and tables. They need no script, and a screen reader gets the numbers."""

import math
from collections.abc import Sequence
from typing import Any

from django import template

register = template.Library()

MAX_LABELS = 6

Series = Sequence[tuple[str, float]]


@register.inclusion_tag("charts/bars.html")
def bar_chart(series: Series, caption: str, decimals: int = 2) -> dict[str, Any]:
    return {"caption": caption, "decimals": decimals, "bars": _scaled(series)}


@register.inclusion_tag("charts/columns.html")
def column_chart(series: Series, caption: str, axis: str) -> dict[str, Any]:
    all_labels_fit = len(series) <= 2 * MAX_LABELS and all(len(label) <= 3 for label, _ in series)
    label_interval = 1 if all_labels_fit else math.ceil(len(series) / MAX_LABELS)
    columns = [
        column | {"top": 100 - column["length"], "is_labelled": index % label_interval == 0}
        for index, column in enumerate(_scaled(series))
    ]
    return {"caption": caption, "axis": axis, "columns": columns, "is_roomy": len(series) <= 12}


def _scaled(series: Series) -> list[dict[str, Any]]:
    longest = max((value for _, value in series), default=0) or 1
    return [
        {"label": label, "value": value, "length": round(100 * value / longest, 1)}
        for label, value in series
    ]
