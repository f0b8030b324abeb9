"""Label Studio's JSON export, which has a task for each item and an annotation for each answer."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from picturable.errors import Refusal
from picturable.formats.tag_lists import list_inside

TASK_NUMBER = "task.id"

Rows = Sequence[tuple[int, dict[str, Any] | Refusal]]


def is_export(rows: Rows) -> bool:
    return any(isinstance(row, dict) and row.keys() >= {"data", "annotations"} for _, row in rows)


def answers_in(
    rows: Rows, mapping: Mapping[str, str]
) -> Iterator[tuple[int, dict[str, Any] | Refusal]]:
    """Yields a row with `id`, `annotator` and `tags` for each annotation that was not skipped."""
    controls = _controls(rows, mapping.get("tags"))
    id_field = mapping.get("id", "id").removeprefix("data.")
    for number, task in rows:
        if isinstance(task, Refusal):
            yield number, task
            continue
        fields = task["data"] if isinstance(task.get("data"), dict) else {}
        # The task's own number could pass for another item's id, so it counts only if asked for.
        fields = fields | {TASK_NUMBER: task.get("id")}
        if id_field not in fields:
            yield (
                number,
                Refusal(
                    f"The task's data has no “{id_field}”. Name the id, as in id=FIELD, "
                    f"or id={TASK_NUMBER} for the task's number.",
                    field="map",
                ),
            )
            continue
        for annotation in _objects(task.get("annotations")):
            if annotation.get("was_cancelled"):
                continue
            author = annotation.get("completed_by")
            if isinstance(author, dict):
                author = author.get("email") or author.get("id")
            tags = [value for name, value in _values(annotation) if name in controls]
            yield number, {"id": fields[id_field], "annotator": author, "tags": tags}


def _controls(rows: Rows, pattern: str | None) -> set[str]:
    """A project may also ask questions whose answers are no tags, so several are not guessed at."""
    names = {
        name
        for _, task in rows
        if isinstance(task, dict)
        for annotation in _objects(task.get("annotations"))
        for name, _ in _values(annotation)
    }
    chosen = {name for name in names if fnmatchcase(name, pattern or "*")}
    if names and (not chosen or (len(chosen) > 1 and not pattern)):
        raise Refusal(
            f"The annotations have these controls: {', '.join(sorted(names))}. Say which holds the "
            f"tags, as in tags={min(names)}, or take all with tags=*.",
            field="map",
        )
    return chosen


def _values(annotation: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each span, list of choices or list of texts, with the name of its control."""
    for result in _objects(annotation.get("result")):
        value = result.get("value")
        if isinstance(value, dict) and (list_inside(value) or value.keys() >= {"start", "end"}):
            yield str(result.get("from_name", "")), value


def _objects(values: Any) -> list[dict[str, Any]]:
    return [one for one in values if isinstance(one, dict)] if isinstance(values, list) else []
