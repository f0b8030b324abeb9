"""Answers of an outside system, stored as a run. A file is taken whole or not at all."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from corpus.golds import secrecy
from corpus.models import Dataset
from evaluation.models import Submission
from evaluation.submissions.tasks import MAX_GUESSES_KEPT, UPLOAD_TASKS, KnownItem, UploadTask
from picturable import names
from picturable.errors import Refusal, Rejection
from picturable.formats.answer_files import MAX_BYTES, BadFile, Entry, read_entries
from picturable.formats.csv_files import place
from picturable.formats.lines import DEFAULT_ENCODING
from tagging.models import Run, Task
from tagging.runs import hidden_test
from tagging.runs.rows import check_label, row_is_taken, runs_of_row

SEES = ("captions", "pixels", "captions and pixels")
MAX_IDS_LISTED = 10
MAX_WARNINGS = 100


def submit(
    dataset: Dataset,
    name: str,
    file: IO[bytes],
    file_name: str,
    *,
    owner: User | None = None,
    task: str | None = None,
    sees: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    replace: bool = False,
) -> Submission:
    """Answers for further splits join the owner's row of this name. Others need `replace`."""
    check_label(dataset, name, owner, "system")
    if sees and sees not in SEES:
        raise names.not_found("view of the pool", sees, SEES)
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise Refusal(f"{file_name} is over {MAX_BYTES // 1_000_000} MB.")
    entries, problems = read_entries(io.BytesIO(content), file_name, encoding)
    task = task or next((entry.task for entry in entries if entry.task), Task.TAGGING)
    upload = UPLOAD_TASKS[task]
    items = dataset.items_for(*dataset.golds.all()) if task == Task.TAGGING else dataset.items
    rows = items.values_list("external_id", "pk", "split", "picture_id", "language")
    known = {row[0]: KnownItem(*row[1:]) for row in rows}
    # A file may have been written before an admin excluded some items.
    left_out = dataset.all_items.filter(Q(is_excluded=True) | Q(is_retired=True))
    excluded = set(left_out.values_list("external_id", flat=True)) - known.keys()
    entries = [
        upload.without_excluded(entry, excluded) for entry in entries if entry.id not in excluded
    ]
    if not entries and not problems:
        raise Refusal(f"All the items of {file_name} have been excluded.")
    problems += [
        Rejection(place(file_name, entry.line), reason)
        for entry in entries
        if (reason := _problem_with(entry, task, known))
    ]
    if problems:
        raise BadFile(sorted(problems, key=lambda problem: int(problem.where.rpartition(" ")[2])))

    splits = {known[entry.id].split for entry in entries}
    hidden = [entry for entry in entries if known[entry.id].split not in secrecy.OPEN_SPLITS]
    warnings = [*_missing(entries, known, file_name), *_repeats(entries, known, upload, file_name)]
    run = Run(
        dataset=dataset,
        system=name,
        owner=owner,
        task=task,
        sees=(sees or "") if upload.has_pool else "",
        parameters={},
        training=Run.Training.UPLOAD,
    )
    answers = upload.answers(run, entries, known)
    with transaction.atomic():
        dataset.lock()
        check_label(dataset, name, owner, "system")
        if not replace and any(
            not earlier.is_upload or earlier.answers.filter(item__split__in=splits).exists()
            for earlier in runs_of_row(run)
        ):
            raise row_is_taken(name)
        if hidden:
            hidden_test.count_attempt(run)
            hidden_test.check_coverage(run, sum(bool(entry.guesses) for entry in hidden))
        run.revision, run.finished_at = dataset.revision, timezone.now()
        run.save()
        run.answers.bulk_create(answers, batch_size=200)
        return Submission.objects.create(
            run=run,
            owner=owner,
            file_name=file_name,
            warnings=[warning.as_json() for warning in warnings[:MAX_WARNINGS]],
        )


def report(submission: Submission) -> dict[str, Any]:
    run = submission.run
    return {
        "run": run.pk,
        "system": run.system,
        "task": run.task,
        "items": run.answers.count(),
        "warnings": submission.warnings,
    }


def _problem_with(entry: Entry, task: str, known: Mapping[str, KnownItem]) -> str | None:
    if entry.task not in (None, task):
        return f"This row is for {entry.task}, and the submission for {task}."
    if entry.id not in known:
        return f"The dataset has no item “{entry.id[:80]}”."
    return UPLOAD_TASKS[task].problem_with(entry, known)


def _missing(
    entries: Sequence[Entry], known: Mapping[str, KnownItem], name: str
) -> Iterator[Rejection]:
    """Yields a warning about missing items for each split that the file has answers for."""
    given = {entry.id for entry in entries}
    splits = {known[external_id].split for external_id in given}
    lacking = defaultdict(list)
    for external_id, item in known.items():
        if item.split in splits and external_id not in given:
            lacking[item.split].append(external_id)
    for split, ids in lacking.items():
        listed = ", ".join(ids[:MAX_IDS_LISTED]) + (", …" if ids[MAX_IDS_LISTED:] else "")
        whose = f" of {split}" if split else ""
        yield Rejection(name, f"Missing items{whose}, which cost recall: {len(ids):,} ({listed}).")


def _repeats(
    entries: Sequence[Entry], known: Mapping[str, KnownItem], upload: UploadTask, name: str
) -> Iterator[Rejection]:
    for entry in entries:
        kept = upload.distinct_guesses(entry, known[entry.id])
        if len(kept) < min(len(entry.guesses), MAX_GUESSES_KEPT):
            yield Rejection(place(name, entry.line), "A repeated guess counts once.")
