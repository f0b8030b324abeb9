"""Pages of rows, and counts that take no longer as a table grows."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from common.web import ids_in

M = TypeVar("M", bound=Model)
T = TypeVar("T")

MAX_COUNTED = 5_000


class RoughCount(NamedTuple):
    at_least: int
    is_exact: bool

    def __str__(self) -> str:
        return f"{self.at_least:,}{'' if self.is_exact else '+'}"


class OpenEndedPaginator(Paginator):  # type: ignore[type-arg]
    def __init__(self, rows: QuerySet[Any, Any] | list[int], size: int, total: RoughCount) -> None:
        super().__init__(rows, size)
        self.total, self.count = total, total.at_least

    @property
    def has_unknown_end(self) -> bool:
        return not self.total.is_exact


def rough_count(rows: QuerySet[Any, Any], beyond: int = 0) -> RoughCount:
    """Counts at most `MAX_COUNTED` rows after the first `beyond`."""
    limit = beyond + MAX_COUNTED
    count = rows.order_by().values("pk")[: limit + 1].count()
    return RoughCount(min(count, limit), is_exact=count <= limit)


def page_of(
    request: HttpRequest, rows: QuerySet[Any, T] | Sequence[T], size: int, total: int | None = None
) -> Page[T]:
    """Returns the page that is asked for. With `total`, the rows are not counted."""
    paginator = Paginator(rows, size)
    if total is not None:
        paginator.count = total
    return paginator.get_page(request.GET.get("page"))


def open_ended_page_of(request: HttpRequest, rows: QuerySet[M, Any], size: int) -> Page[M]:
    """Returns a page of rows that may be too many to count."""
    number = _number_asked_for(request)
    total = rough_count(rows, beyond=number * size)
    return OpenEndedPaginator(rows, size, total).get_page(number)


def page_of_best(request: HttpRequest, best: Callable[[int], list[int]], size: int) -> Page[int]:
    """Returns a page of ids. `best` finds the first so many."""
    number = _number_asked_for(request)
    ids = best(number * size + 1)
    total = RoughCount(len(ids), is_exact=len(ids) <= number * size)
    return OpenEndedPaginator(ids, size, total).get_page(number)


def _number_asked_for(request: HttpRequest) -> int:
    return min(max(ids_in([request.GET.get("page", "")]), default=1), 10**9)
