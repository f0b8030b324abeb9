"""Reading a row of an archived Mechanical Turk batch, whose headings are in `loose_name` form."""

import json
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from picturable.errors import Refusal
from picturable.formats.csv_files import loose_name
from picturable.formats.tag_files.answer import Answer, Pick

WORKER = "workerid"
JSON_ANSWERS = "answer.taskanswers"


def to_answer(row: Mapping[str, str], mapping: Mapping[str, str]) -> Answer:
    cells = {**row, **dict(_json_answers(row.get(JSON_ANSWERS, "")))}
    cells.pop(JSON_ANSWERS, None)
    id_column = loose_name(mapping.get("id", "input.id"))
    if id_column not in cells:
        inputs = ", ".join(name for name in cells if name.startswith("input."))
        raise Refusal(
            f"There is no column {id_column}. Say which of {inputs or 'the columns'} holds the "
            "item's id, as in id=COLUMN.",
            field="map",
        )
    seconds = cells.get("worktimeinseconds", "").strip()
    verdict, reason = _verdict(cells)
    return Answer(
        id=cells[id_column].strip(),
        annotator=cells.get(loose_name(mapping.get("annotator", WORKER)), "").strip(),
        tags=[
            Pick(tag.strip())
            for column in _tag_columns(cells, mapping.get("tags"))
            # "|" joins the values of one form field. Workers type the other separators.
            for tag in re.split(r"[|;\n]|(?<!\d),|,(?!\d)", cells[column])
            if tag.strip() not in ("", "{}")
        ],
        seconds=int(seconds) if re.fullmatch("[0-9]{1,9}", seconds) else None,
        verdict=verdict,
        reason=reason,
    )


def _verdict(cells: Mapping[str, str]) -> tuple[str, str]:
    """Returns the verdict and its reason.

    A requester reviews a batch by writing an x under Approve, or a reason under Reject.
    """
    approval, rejection, status, feedback = (
        cells.get(name, "").strip()
        for name in ("approve", "reject", "assignmentstatus", "requesterfeedback")
    )
    if approval and rejection:
        raise Refusal("Both Approve and Reject are filled in.")
    if rejection:
        return "rejected", feedback if rejection.casefold() == "x" else rejection
    verdict = "approved" if approval else status.casefold()
    return verdict, feedback if verdict == "rejected" else ""


def _tag_columns(cells: Mapping[str, str], pattern: str | None) -> list[str]:
    answers = [name for name in cells if name.startswith("answer.")]
    if pattern:
        columns = [name for name in cells if fnmatchcase(name, loose_name(pattern))]
    else:
        # Columns such as tag1 to tag5 clearly all hold tags. If the form has other fields too, such
        # as a comment box, the user must name the tag columns.
        columns = answers if len({re.sub(r"\d+", "", name) for name in answers}) == 1 else []
    if not columns:
        raise Refusal(
            f"Say which of {', '.join(answers) or 'the columns'} hold the tags, as in "
            "tags=Answer.tag*.",
            field="map",
        )
    # Batches sort their columns as text, which puts tag10 before tag2.
    return sorted(columns, key=lambda name: [int(number) for number in re.findall(r"\d+", name)])


def _json_answers(cell: str) -> Iterator[tuple[str, str]]:
    """Yields the form's fields as columns. Newer batches hold the whole form in one JSON cell."""
    if cell.strip() in ("", "{}"):
        return
    try:
        for form in json.loads(cell):
            for name, value in form.items():
                yield loose_name(f"answer.{name}"), "|".join(_strings(value))
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise Refusal("Answer.taskAnswers is not a JSON list of forms.") from None


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        # Tick boxes come as {"dog": true, "cat": false}, and a classifier as {"label": "dog"}.
        value = [name if part is True else part for name, part in value.items()]
    if isinstance(value, list):
        return [text for part in value for text in _strings(part)]
    return [value] if isinstance(value, str) else []
